-- One row per golden and output that bears its name. A golden with no such output has a row of its own.
create view internal.golden_pairs as
with candidates as not materialized (
    select
        *,
        -- Goldens come from the graph before fusion.
        original_op_name <> '' and (run_id, job, case_name, internal.plain_name(original_op_name)) in (
            select (run_id, job, case_name, internal.plain_name(op_name))
            from internal.stored_tensors
            where is_golden
        ) as by_original
    from internal.comparables
    where
        (internal.is_saved_array(origin) or origin in ('operator_dump', 'nano_dump') or data_name is not null)
        and coalesce(role, 'output') = 'output'
),

named as not materialized (
    select
        *,
        coalesce(internal.plain_name(if(by_original, original_op_name, op_name)), '') as pair_name,
        coalesce(if(by_original, original_slot, slot), 0) as pair_slot
    from candidates
),

output_names as not materialized (
    select run_id, job, case_name, pair_name, bool_or(role is not null) or starts_with(pair_name, 'output_')
    as is_output
    from named
    where is_golden is not true
    group by run_id, job, case_name, pair_name
),

-- The names that a golden may call an output by: its own, else that without `output_`, or none if it is the only one.
aliases as not materialized (
    select run_id, job, case_name, alias, arg_min(pair_name, alias <> pair_name) as tested_name
    from (
        select
            *,
            unnest([
                pair_name,
                internal.pair_name(pair_name),
                if(is_output and count_if(is_output) over (partition by run_id, job, case_name) = 1, '', pair_name)
            ]) as alias
        from output_names
    )
    group by all
)

select
    golden.run_id,
    golden.job,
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
left join aliases
    on (golden.run_id, golden.job, golden.case_name) = (aliases.run_id, aliases.job, aliases.case_name)
    and pair_name = alias
left join (from named where is_golden is not true) as tested
    on golden.run_id = tested.run_id
    and golden.job = tested.job
    and golden.case_name = tested.case_name
    and aliases.tested_name = tested.pair_name
    and golden.pair_slot = tested.pair_slot
qualify
    rank() over (partition by golden.run_id, golden.tensor_id order by golden.bundle is distinct from tested.bundle)
    = 1;
