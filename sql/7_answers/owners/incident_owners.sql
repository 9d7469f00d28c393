-- One row per run and incident that has an owner: the first entry of `owners.toml` that fits any of its members.
-- A kind is that of a regression or of its failure. A kernel is its base or full name, or the failure's operator.
-- `regression_rows` names the table of the members.
create macro internal.incident_owners(regression_rows) as table
with members as (
    select run_id, incident_id, kind, job, case_name, signature, detail
    from query_table(regression_rows)
    union all
    select run_id, incident_id, kind, job, case_name, signature, title
    from internal.incident_states join internal.timeline using (line, step)
),

of_failures as (
    select run_id, signature, list(distinct kind) as failure_kinds, list(distinct operator) as operators
    from failures
    group by all
),

of_faults as (select run_id, signature, list(distinct kernel_name) as kernel_names from faults group by all),

described as (
    select
        members.*,
        [kind] || coalesce(failure_kinds, []) as kinds,
        [if(kind in ('new_fault', 'fault_back'), split_part(signature, ':', 1), null)]
            || coalesce(kernel_names, []) || coalesce(operators, []) as kernels
    from members
    left join of_failures using (run_id, signature)
    left join of_faults using (run_id, signature)
)

select run_id, incident_id, arg_min(owners.name, owner_no) as owner
from described as member
cross join internal.owners as owners
where internal.fits(lower(member.job), owners.job)
    and internal.fits_case(member.case_name, owners.case_name)
    and internal.fits_signature(member.signature, owners.signature)
    and internal.fits_message(member.detail, owners.message)
    and list_bool_or([internal.fits(lower(one_kernel), owners.kernel) for one_kernel in kernels])
    and list_bool_or([internal.fits(lower(one_kind), owners.kind) for one_kind in kinds])
group by all;
