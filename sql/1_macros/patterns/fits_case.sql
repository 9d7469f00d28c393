-- `internal.fits` for the name of a case or test, whose pattern may leave out its module or class.
create macro internal.fits_case(test_name, pattern) as
case
    when coalesce(pattern, '') = '' then true
    when not coalesce(contains(test_name, split_part(trim(pattern, '*'), '*', 1)), false) then false
    else list_bool_or([internal.fits(short_name, pattern) for short_name in internal.short_names(test_name)])
end;
