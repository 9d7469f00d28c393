-- One row per tensor of either run, beside its partner in the other if it has one.
create macro internal.run_pairs(run_a, run_b) as table
with sides as materialized (
    select *, 'a' as side from internal.keyed_tensors where run_id = run_a
    union all
    select *, 'b' as side from internal.keyed_tensors where run_id = run_b
),

-- A fused operator may keep the name of its first member, so a key alone does not prove that two outputs are one.
by_both as (
    select
        side, tensor_id, case_name, tensor_key, original_stem, execution_no,
        count(*) over (partition by case_name, tensor_key, original_stem) = 2 as is_paired
    from sides
),

leftovers as (
    select
        *,
        'was ' || original_stem || '#'
        || row_number() over (partition by side, case_name, original_stem order by execution_no) as original_key
    from by_both
    where not is_paired
),

matches as (
    select side, tensor_id, tensor_key as match_key from by_both where is_paired
    union all
    select side, tensor_id, if(count(*) over (partition by case_name, original_key) = 2, original_key, tensor_key)
    from leftovers
),

matched as materialized (
    select
        side,
        case_name,
        match_key,
        internal.label(sides) as label,
        internal.comparable(sides) as facts
    from sides
    inner join matches using (side, tensor_id)
)

select
    unnest(coalesce(tested.label, reference.label)),
    reference.label.op_name as op_name_a,
    reference.facts as a,
    tested.facts as b
from (from matched where side = 'a') as reference
full join (from matched where side = 'b') as tested using (case_name, match_key);
