-- The rate of the system counter that kernel timestamps read; null for a chip whose rate Huawei does not state.
-- CANN calls the 910C (Atlas A3) `Ascend910_93..`, and at first called the 950 `Ascend910_95..`.
create macro internal.counter_mhz(soc) as
case
    when regexp_matches(soc, '(?i)(^|\D)(950|910[ _-]?95)') then 1000
    when regexp_matches(soc, '(?i)910[ _-]?(b|c|93)|(^|[^a-z0-9])a[23]($|[^a-z0-9])') then 50
end
