-- The named rows of a timeline, with those that `internal.stand_ins` (named by `lenders`) lends to a pinned run's jobs.
create macro internal.with_lent_history(steps, lenders) as table
from query_table(steps)
union all
select earlier.* replace (lent.job as job)
from query_table(steps) as earlier
join query_table(lenders) as lent
    on lent.line = earlier.line and lent.history_job = earlier.job and lent.case_name = earlier.case_name
where not is_pinned;
