-- A value beside the usual one: '12.2 s, usually 10 s'. A change that took several nights to show says so.
create macro internal.beside_usual(value, usual, unit, nights) as
concat(
    internal.amount(value, unit), ', usually ', internal.amount(usual, unit),
    case when nights > 1 then format(' (over the last {} runs)', nights) end
);
