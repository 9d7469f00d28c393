-- Whether one folder holds the other, or they are the same. What lies outside every job may be about any.
create macro internal.nested_places(one_job, one_case, other_job, other_case) as
case
    when one_job = other_job then internal.nested_cases(one_case, other_case)
    else one_job || one_case = '' or other_job || other_case = ''
        or '' in (one_job, other_job) and one_case = other_case
end;
