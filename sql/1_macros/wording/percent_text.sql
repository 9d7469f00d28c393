-- How far a value is from the usual one: '22%', '1.6%'. Null where the usual one is 0.
create macro internal.percent_text(value, usual) as
if(abs(value - usual) < 0.0995 * abs(usual), printf('%.1f%%', abs(value / usual - 1) * 100),
    printf('%.0f%%', abs(value / nullif(usual, 0) - 1) * 100));
