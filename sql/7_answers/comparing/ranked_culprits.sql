-- `culprits` from the table `diff_name`, which holds rows of `tensor_diff` for the tested run `run_b`.
create macro internal.ranked_culprits(diff_name, run_b) as table
with suspects as (
    select
        *,
        difference * (1 - 1 / excess) as added_error,
        -- Far beyond what is explained, the size of the error tells most. Near it, an operator may only magnify.
        if(excess >= 8, 8 + coalesce(added_error, 0), excess) as weight
    from query_table(diff_name)
    where
        role is distinct from 'input' and excess >= 1 and cause is distinct from 'received'
        and status in ('different', 'incomparable')
    qualify row_number() over (partition by job, case_name, op_key order by weight desc, execution_no) = 1
)

select
    suspects.job,
    suspects.case_name,
    row_number() over (partition by suspects.job, suspects.case_name order by weight desc, execution_no) as place,
    suspects.op_name,
    op_type,
    is_proven,
    cause_reason as reason,
    coalesce(cause, 'unknown') as cause,
    added_error,
    excess,
    difference,
    suspects.rank,
    suspects.step,
    module,
    source_line,
    tensor_key,
    op_key,
    tensor_id_a,
    tensor_id_b
from suspects
left join (from call_sites where run_id = run_b) as site
    on suspects.job = site.job and suspects.case_name = site.case_name and suspects.op_name = site.op_name
    and suspects.rank is not distinct from site.rank and suspects.step is not distinct from site.step
order by all;
