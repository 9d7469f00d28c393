-- The stored tensors with all columns of `internal.tensor_keys`. An entry of msprobe and the file that holds its values
-- are one row: the file's, with the entry's place in its call. `work_key` is `op_key`, but equal on all ranks of a
-- collective.
create view internal.keyed_tensors as
select stored.*, keys.* exclude (run_id, tensor_id, saved_id), coalesce(exchange_key, op_key) as work_key
from internal.stored_tensors as stored
inner join (from internal.tensor_keys where saved_id is null) as keys using (run_id, tensor_id)
union all
select
    saved.* replace (
        entry.origin as origin, entry.op_type as op_type, entry.op_name as op_name, entry.role as role,
        entry.slot as slot, entry.arg_index as arg_index, entry.argument as argument,
        entry.sequence_no as sequence_no, entry.checksum as checksum, entry.is_flagged as is_flagged,
        entry.other_arguments as other_arguments, entry.passed_as as passed_as,
        entry.group_ranks as group_ranks, entry.peer_rank as peer_rank
    ),
    keys.* exclude (run_id, tensor_id, saved_id), coalesce(exchange_key, op_key) as work_key
from (from internal.tensor_keys where saved_id is not null) as keys
inner join (from internal.stored_tensors where data_name is not null) as entry using (run_id, tensor_id)
inner join (from internal.stored_tensors where data_name is not null) as saved
    on keys.run_id = saved.run_id and keys.saved_id = saved.tensor_id;
