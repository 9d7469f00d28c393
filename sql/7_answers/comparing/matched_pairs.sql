-- Pairs the tensors of two runs by the keys in the table `sides_name`, where `is_a` marks those of the reference.
create macro internal.matched_pairs(sides_name, run_a, run_b) as table
-- A fused operator may keep the name of its first member, so a key alone does not prove that two outputs are one.
with by_both as materialized (
    select *, count(*) over (partition by job, case_name, tensor_key, original_stem) = 2 as is_paired
    from query_table(sides_name)
),

leftovers as (
    select
        *,
        'was ' || original_stem || '#'
        || row_number() over (partition by is_a, job, case_name, original_stem order by execution_no) as original_key
    from by_both
    where not is_paired
),

matches as (
    select *, tensor_key as match_key from by_both where is_paired
    union all by name
    select *, if(count(*) over (partition by job, case_name, original_key) = 2, original_key, tensor_key) as match_key
    from leftovers
),

partners as (
    select
        max(tensor_id) filter (is_a) as id_a,
        max(tensor_id) filter (not is_a) as id_b,
        arg_min(tensor_key, is_a) as tensor_key,
        arg_min(op_key, is_a) as op_key,
        arg_min(execution_no, is_a) as execution_no,
        -- Some releases of msprobe widen bfloat16 before they take its checksum. Then not even the weights agree.
        if(count(checksum) filter (dtype = 'bfloat16') = 2, min(checksum) = max(checksum), null) as bfloat16_agrees,
        count(bfloat16_agrees) over in_job >= 8 and not bool_or(bfloat16_agrees) over in_job
        and bfloat16_agrees is not null as has_other_routine
    from matches
    group by job, case_name, match_key
    window in_job as (partition by job)
)

select
    unnest(coalesce(tested.label, reference.label)),
    tensor_key,
    op_key,
    execution_no,
    reference.label.op_name as op_name_a,
    if(has_other_routine, struct_update(reference.facts, checksum := null::varchar), reference.facts) as a,
    tested.facts as b
from partners
left join (select tensor_id, label, facts from internal.comparables where run_id = run_a) as reference
    on id_a = reference.tensor_id
left join (select tensor_id, label, facts from internal.comparables where run_id = run_b) as tested
    on id_b = tested.tensor_id;
