-- One row per step, job, baseline and first run of a regression: what differs in the job between those two runs. A
-- baseline more than `settings.history_runs` runs of the job ago is too far back to tell.
--
-- @stored per step
-- @remembers internal.grouped_regressions: false
-- @remembers internal.job_facts: dense_rank() over (partition by line, job order by step desc) <= history_runs
create view internal.regression_changes as
with steps as materialized (
    select *, lag(run_id) over (partition by line order by step) as run_before from internal.timeline
),

spells as materialized (
    select distinct
        line, step, job, baseline_run_id, if(is_pinned, run_before, baseline_run_id) as from_run, since_run_id as to_run
    from internal.grouped_regressions join steps using (line, step)
),

appearances as materialized (
    select distinct line, step, job, run_id from internal.job_facts semi join spells using (job)
    join steps using (run_id)
),

recent as materialized (
    select spells.*
    from spells
    join appearances as good on good.line = spells.line and good.job = spells.job and good.run_id = from_run
    -- The baseline of a lasting slowdown is the night before, which had it too.
    join steps as bad on bad.line = spells.line and bad.run_id = to_run and bad.step > good.step
    join appearances as since
        on since.line = spells.line and since.job = spells.job
        and since.step between good.step and spells.step - 1
    cross join settings
    group by all
    having count(*) <= any_value(history_runs)
)

select line, step, job, baseline_run_id, to_run as since_run_id, changes
from recent join internal.change_summaries('recent') using (job, from_run, to_run);
