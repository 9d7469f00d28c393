-- One row per tensor in msprobe's `dump.json`. Where its `data_name` was saved too, the row is that file's, with the
-- entry's place in its call. `dump_id` is the `file_id` of the `dump.json`.
create view internal.call_entries as
with listed as materialized (from internal.attempted_tensors where origin = 'msprobe' or data_name is not null),

entries as (
    select *, file_id as dump_id, regexp_replace(source, '[^/]*$', '') as folder
    from listed
    where origin = 'msprobe'
),

saved as (
    select *, regexp_replace(source, 'dump_tensor_data.*$', '') as folder
    from listed
    where origin <> 'msprobe' and ends_with(tensor_id, '-00000000')
)

select * exclude (folder) from entries anti join saved using (run_id, part, old_attempt, folder, data_name)
union all by name
select
    saved.* exclude (folder) replace (
        entries.origin as origin, entries.op_type as op_type, entries.op_name as op_name, entries.role as role,
        entries.slot as slot, entries.arg_index as arg_index, entries.argument as argument,
        entries.sequence_no as sequence_no, entries.checksum as checksum, entries.is_flagged as is_flagged,
        entries.other_arguments as other_arguments, entries.passed_as as passed_as,
        entries.group_ranks as group_ranks, entries.peer_rank as peer_rank
    ),
    entries.dump_id
from entries
inner join saved using (run_id, part, old_attempt, folder, data_name);
