-- The rows of `task_failures` that are about kernels, numbered within each run. FFTS+ also runs the waits and copies of
-- collectives.
create view internal.kernel_failures as
select *, row_number() over (partition by run_id order by file_id, line_no, line_pos, task_id, message) as failure_no
from task_failures
where not regexp_matches(coalesce(error_text, ''), '(?i)hccl|sdma|notify');
