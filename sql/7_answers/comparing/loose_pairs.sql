-- Like `internal.run_pairs`, for files whose keys have nothing in common, such as a dump and its golden. Each tensor
-- of `run_a` pairs with those of `run_b` that suit it best; with `by_name`, only among those of the same name.
-- One with no such partner has a row of its own.
create macro internal.loose_pairs(run_a, run_b, by_name) as table
with candidates as (
    select
        *,
        -- Goldens come from the graph before fusion.
        run_id = run_b and internal.plain_name(nullif(original_op_name, '')) in (
            select internal.plain_name(op_name) from internal.stored_tensors where run_id = run_a
        ) as by_original
    from internal.comparables
    where run_id in (run_a, run_b)
),

named as (
    select
        *,
        internal.plain_name(if(by_original, original_op_name, op_name)) as own_name,
        if(by_original, coalesce(original_slot, 0), slot) as pair_slot,
        if(by_name, internal.pair_name(own_name), '') as pair_name
    from candidates
)

select
    unnest(coalesce(tested.label, reference.label)),
    coalesce(tested.tensor_key, reference.tensor_key) as tensor_key,
    coalesce(tested.op_key, reference.op_key) as op_key,
    coalesce(tested.execution_no, reference.execution_no) as execution_no,
    reference.op_name as op_name_a,
    internal.as_golden(reference.facts, tested.facts) as a,
    tested.facts as b
from (from named where run_id = run_a) as reference
left join (from named where run_id = run_b) as tested using (pair_name)
qualify
    rank() over (
        partition by reference.tensor_id
        order by
            by_name and reference.own_name is distinct from tested.own_name,
            reference.bundle is distinct from tested.bundle,
            coalesce(reference.role, 'output') <> coalesce(tested.role, 'output'),
            internal.is_saved_array(reference.origin) and reference.numel is distinct from tested.numel,
            coalesce(reference.slot <> tested.pair_slot, false),
            coalesce(reference.desc_id <> tested.desc_id, false)
    ) = 1;
