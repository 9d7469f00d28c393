-- One row per golden and output that bears its name. A golden with no such output has a row of its own.
create view internal.golden_pairs as
with named as not materialized (
    select
        *,
        coalesce(internal.plain_name(op_name), '') as pair_name,
        coalesce(slot, 0) as pair_slot
    from tensors
    inner join internal.comparables using (run_id, tensor_id)
    where origin in ('npy', 'operator_dump', 'nano_dump') and coalesce(role, 'output') = 'output'
)

select
    golden.run_id,
    golden.case_name,
    tested.tensor_key,
    tested.op_type,
    coalesce(tested.op_name, golden.op_name) as op_name,
    'output' as role,
    golden.pair_slot as slot,
    tested.source,
    golden.source as golden_source,
    internal.as_golden(golden.facts, tested.facts) as a,
    tested.facts as b
from (from named where is_golden) as golden
left join (from named where is_golden is not true) as tested using (run_id, case_name, pair_name, pair_slot);
