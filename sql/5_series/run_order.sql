-- One row per run, numbered from 1 within its series. Runs with no start time come first, by name.
create view internal.run_order as
select
    run_id,
    series,
    row_number() over (partition by series order by started_at nulls first, internal.name_order(run_id)) as run_no,
    started_at
from runs;
