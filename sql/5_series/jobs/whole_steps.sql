-- The steps of the timeline whose runs are meant to run everything. A pull request, or a run that is judged against
-- another branch, may run any part of the tests: it misses none, and makes none usual.
create view internal.whole_steps as
select line, step, run_id
from internal.timeline join runs using (run_id)
qualify not internal.is_pull_request(run_id, branch)
    and not (is_pinned and branch is distinct from lag(branch) over (partition by line order by step));
