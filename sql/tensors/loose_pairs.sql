-- Like `internal.run_pairs`, for files whose keys have nothing in common, such as a dump and its golden. Each tensor
-- of `run_a` pairs with those of `run_b` that suit it best; with `by_name`, only among those of the same name.
create macro internal.loose_pairs(run_a, run_b, by_name) as table
with named as (
    select
        *,
        if(by_name, coalesce(internal.plain_name(op_name), ''), '') as pair_name
    from tensors
    inner join internal.comparables using (run_id, tensor_id)
    where run_id in (run_a, run_b)
)

select
    unnest(tested.label),
    tested.tensor_key,
    tested.op_key,
    tested.execution_no,
    reference.op_name as op_name_a,
    internal.as_golden(reference.facts, tested.facts) as a,
    tested.facts as b
from (from named where run_id = run_a) as reference
inner join (from named where run_id = run_b) as tested using (pair_name)
qualify
    rank() over (
        partition by reference.tensor_id
        order by
            coalesce(reference.role, 'output') <> coalesce(tested.role, 'output'),
            reference.origin = 'npy' and reference.numel is distinct from tested.numel,
            coalesce(reference.slot <> tested.slot, false),
            coalesce(reference.desc_id <> tested.desc_id, false)
    ) = 1;
