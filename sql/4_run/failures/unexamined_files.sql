-- One row per file that was loaded by a release that looked for AI Core faults alone, and may hold other failures.
create view internal.unexamined_files as
select run_id, job, file_id, kind
from files
where decoder_version < 18
    and coalesce(kind in ('cann_log', 'console', 'pytest_console', 'kernel_text', 'junit'), true);
