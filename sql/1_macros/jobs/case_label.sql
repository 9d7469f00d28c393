-- A case as a list or a grid names it.
create macro internal.case_label(job, case_name) as
case when job in ('', case_name) then case_name when case_name = '' then job else job || ': ' || case_name end;
