-- For each regression in the table named `wanted`, its operator's tensors in each run. As in all the `_evidence`,
-- `regression_no` says which regression a row is for, `plotted` is the figure for its chart, and the rest is evidence.
-- A drift is plotted as the distance from the baseline in percent, estimated from the statistics. A change from zero,
-- of shape or of type counts as 100. With no finite value, it is NaN.
create macro internal.tensor_evidence(wanted) as table
with recent as materialized (
    from tensors where case_name in (select case_name from query_table(wanted))
),
subjects as (
    select regression_no, kind, w.job, w.case_name, subject, found.op_key, base
    from query_table(wanted) w
    join recent found
        on (found.run_id, found.job, found.case_name, found.tensor_key) = (w.run_id, w.job, w.case_name, w.subject)
    left join recent base
        on (base.run_id, base.job, base.case_name, base.tensor_key) = (w.baseline_run_id, w.job, w.case_name, w.subject)
)
select
    regression_no,
    case
        when tensor_key <> subject then null
        when kind = 'new_nonfinite' then coalesce(nan_count + inf_count, nan_count, inf_count, is_flagged::int)
        when min_value is null and (nan_count > 0 or inf_count > 0) then 'NaN'::double
        when shape <> base.shape or numel <> base.numel or dtype <> base.dtype then 100
        when base.min_value = 0 and base.max_value = 0 then if(min_value = 0 and max_value = 0, 0, 100)
        -- Other bits with equal statistics are a change of unknown size.
        when checksum <> base.checksum and digest is null
            and (min_value, max_value, l2_norm) = (base.min_value, base.max_value, base.l2_norm) then null
        else 100 * greatest(
            greatest(abs(l2_norm - base.l2_norm), internal.estimated_distance(position_sums, base.position_sums))
                / nullif(base.l2_norm, 0),
            greatest(
                abs(min_value - base.min_value), abs(max_value - base.max_value), abs(mean_value - base.mean_value)
            ) / nullif(greatest(abs(base.min_value), abs(base.max_value)), 0)
        )
    end as plotted,
    run_id, tensor_key, dtype, shape, min_value, max_value, mean_value, l2_norm, nan_count, inf_count, source
from recent join subjects using (job, case_name, op_key)
order by tensor_key <> subject, execution_no;
