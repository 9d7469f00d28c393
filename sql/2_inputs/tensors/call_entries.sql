-- One row per tensor in msprobe's `dump.json`, with what tells its part in its call. `dump_id` stands for that file.
-- `saved_id` is the tensor in `dump_tensor_data` that holds its values. `content` is equal for equal tensors.
create view internal.call_entries as
with entries as (
    select *, regexp_replace(source, '[^/]*$', '') as folder
    from internal.attempted_tensors
    where origin = 'msprobe'
),

saved as (
    select
        run_id, part, old_attempt, data_name, regexp_replace(source, 'dump_tensor_data.*$', '') as folder,
        min(tensor_id) as saved_id, arg_min(digest, tensor_id) as saved_digest
    from internal.attempted_tensors
    where data_name is not null and origin <> 'msprobe'
    group by all
)

select
    run_id, job, case_name, old_attempt, hash(file_id) as dump_id, tensor_id, saved_id, rank, step, sequence_no,
    op_name, op_type, role, slot, arg_index, other_arguments, is_flagged, passed_as, group_ranks, peer_rank,
    internal.is_leftover(op_type, role, arg_index, argument) as is_unfilled,
    coalesce(saved_digest, checksum) is not null as has_bits,
    if(
        has_bits,
        hash(dtype, coalesce(saved_digest, checksum)),
        hash(dtype, numel, min_value, max_value, mean_value, nan_count)
    ) as content
from entries
left join saved using (run_id, part, old_attempt, folder, data_name);
