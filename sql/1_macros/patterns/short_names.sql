-- A test's id, and the same without its module or class: `a.py::C::t[1]` is also `C::t[1]` and `t[1]`, and `m.C.t` is
-- also `C.t` and `t`.
create macro internal.short_names(test_name) as
case
    when contains(split_part(test_name, '[', 1), '::') then [
        array_to_string(string_split(test_name, '::')[first_step:], '::')
        for first_step in range(1, len(string_split(split_part(test_name, '[', 1), '::')) + 1)
    ]
    else [
        test_name,
        coalesce(nullif(regexp_extract(test_name, '^[^\[]*\.(\w+\.\w+(?:\[.*)?)$', 1), ''), test_name),
        coalesce(nullif(regexp_extract(test_name, '^[^\[]*\.(\w+(?:\[.*|/\w+)?)$', 1), ''), test_name)
    ]
end;
