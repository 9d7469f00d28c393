-- The stored tensors, with `old_attempt`: the number of a CI attempt that a rerun has replaced, else 0.
create view internal.attempted_tensors as
select stored.*, coalesce(ci_attempt, 0) as old_attempt
from internal.stored_tensors as stored
left join (select run_id, file_id, ci_attempt from internal.file_scopes where is_superseded) using (run_id, file_id);
