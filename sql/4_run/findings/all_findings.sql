-- The rows of `findings` for the named table of `internal.fault_context`. Causes come before their symptoms.
create macro internal.all_findings(context) as table
with found as (
    select 1 as precedence, 'hardware' as finding, * from internal.hardware(context)
    union all
    select 2, 'kernel_assert', * from internal.kernel_assert(context)
    union all
    select 3, 'code_overwritten', * from internal.code_overwritten(context)
    union all
    select 4, 'use_after_free', * from internal.use_after_free(context)
    union all
    select 5, 'address_out_of_range', * from internal.address_out_of_range(context)
    union all
    select 6, 'bad_tensor_address', * from internal.bad_tensor_address(context)
    union all
    select 7, 'gm_out_of_bounds', * from internal.gm_out_of_bounds(context)
    union all
    select 8, 'args_overwritten', * from internal.args_overwritten(context)
    union all
    select 9, 'atomic_overflow', * from internal.atomic_overflow(context)
    union all
    select 10, 'nonfinite_input', * from internal.nonfinite_input(context)
    union all
    select 11, 'timeout', * from internal.timeout(context)
    union all
    select 12, 'missing_memset', * from internal.missing_memset(context)
)

select
    run_id,
    case_name,
    fault_id,
    finding,
    confidence,
    row_number() over (partition by fault_id order by confidence = 'possible', precedence) as finding_no,
    detail,
    evidence,
    next_step,
    evidence[1].source as source,
    evidence[1].line_no as line_no
from found
join (select run_id, case_name, fault_id from query_table(context)) using (fault_id);
