-- A number and its unit, as short as a reader needs.
create macro internal.amount(number, unit) as
case
    when unit = 'bytes' then format_bytes(number::bigint)
    else concat_ws(' ', if(number >= 100, format('{:.0f}', number), format('{:.3g}', number)), unit)
end;
