-- An instant as a clock in `runs.tz` shows it. That is a zone's name, in any case, or an offset such as +08:00 or
-- UTC+8, which DuckDB does not take, or takes the POSIX way, as behind.
create macro internal.local_time(instant, tz) as
case
    when regexp_full_match(tz, '(?i)(UTC|GMT)?[+-]\d\d?(:?\d\d)?') then
        timezone('UTC', instant) + if(contains(tz, '-'), -1, 1) * to_minutes(
            60 * try_cast(regexp_extract(tz, '[+-](\d\d?):?(\d\d)?$', 1) as int)
            + coalesce(try_cast(regexp_extract(tz, '[+-](\d\d?):?(\d\d)?$', 2) as int), 0)
        )
    else timezone(if(upper(tz) <> 'Z', tz, 'UTC'), instant)
end;
