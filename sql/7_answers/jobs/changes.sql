-- One row per job and fact that differs between two runs, such as the CANN version. Both runs must have the job. A fact
-- that only one run shows is left out.
--
-- fact: `commit`, `commit.REPOSITORY`, `cann`, `cann_build`, `driver`, `image`, `image_digest`, `soc`, `host` or
--   `package.NAME`.
-- value_a: Its value in `run_a`; null for a package that was added.
-- value_b: Its value in `run_b`; null for a package that was removed.
create macro changes(run_a, run_b) as table
with shared_jobs as (
    select job, run_a::varchar as from_run, run_id as to_run from internal.job_facts where run_id = run_b::varchar
)
select job, fact, value_a, value_b from internal.changes_between('shared_jobs') order by job, place, fact;
