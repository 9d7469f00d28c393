-- One row of `changes` in a few words.
create macro internal.change_text(fact, value_a, value_b) as
case
    when fact = 'commit' or starts_with(fact, 'commit.')
        then regexp_replace(fact, '^commit\.', '') || ' ' || left(value_a, 10) || '..' || left(value_b, 10)
    when fact = 'image_digest' then 'image rebuilt'
    else concat_ws(
        ' ',
        case fact when 'cann' then 'CANN' when 'cann_build' then 'CANN build' when 'soc' then 'SoC'
            else regexp_replace(fact, '^package\.', '') end,
        replace(coalesce(value_a || ' to ' || value_b, value_b || ' added', 'removed'), ', ', '+')
    )
end;
