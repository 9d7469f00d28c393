-- The named rows of `internal.judgements`, with `changes`: what differs in the job between the baseline and the run in
-- which the regression began. It reads both runs, so a session of a few runs must have both open.
create macro internal.with_changes(judged) as table
with found as materialized (from query_table(judged)),
spells as (select job, baseline_run_id as from_run, since_run_id as to_run from found)
select found.*, changes
from found
left join internal.change_summaries('spells') as changed
    on changed.job = found.job and from_run = baseline_run_id and to_run = since_run_id;
