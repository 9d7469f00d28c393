-- One row per run and tensor, compared with the last run of the series that had the same tensor. This view does not
-- read tensor values.
--
-- series: The series of the run.
-- started_at: When the run started.
-- tensor_key: The tensor's name, which is the same in every run of its case.
-- tensor_id: Joins to `tensors`.
-- role: `input`, `output`, `workspace`, `buffer` or `tiling`. Null for a tensor from a kernel dump.
-- slot: Its position among the operator's tensors with the same `role`.
-- dtype: Its type.
-- shape: Its shape.
-- min_value: The smallest finite value.
-- max_value: The largest finite value.
-- mean_value: Mean of the finite values.
-- l2_norm: Euclidean norm of the finite values.
-- nan_count: How many elements are NaN.
-- inf_count: How many elements are +Inf or -Inf.
-- digest: A hash of the values. It is equal if the bits are equal.
-- previous_run_id: The last earlier run that had the tensor. Null if there is none.
-- is_changed: True if its bits or its shape differ from that run. Without digests or checksums, the statistics are
--   compared.
-- estimated_change: How much it changed; 0.2 means 20%. It is the norm of the difference, divided by the earlier norm.
--   It is estimated from `position_sums`, usually within a factor of two. Without those, it is the change of the norm,
--   and the true change can be larger. It is 1 for a change of shape, and infinite for a change from zero. It is null
--   if the statistics do not show the change.
-- checksum: msprobe's checksum.
-- is_result: True for a real input or output. See `tensors.is_result`.
--
-- @stored per step
-- @remembers internal.tensor_figures: last(1 per job, case_name, tensor_key)
create view tensor_history as
with paired as (
    select
        tensor.*,
        run_order.series,
        run_order.started_at,
        [min_value, max_value, mean_value, l2_norm, nan_count, inf_count] as figures,
        {
            run_id: run_id, dtype: dtype, shape: shape, digest: digest, checksum: checksum, min_value: min_value,
            max_value: max_value, l2_norm: l2_norm, position_sums: position_sums, figures: figures
        } as now,
        lag(now) over (
            partition by series, job, case_name, tensor_key order by run_no
        ) as previous
    from internal.tensor_figures as tensor
    inner join internal.run_order as run_order using (run_id)
)

select
    run_id, series, started_at, case_name, tensor_key, tensor_id, op_type, op_name, role, slot, desc_id, block_idx,
    dtype, shape, min_value, max_value, mean_value, l2_norm, nan_count, inf_count, digest,
    previous.run_id as previous_run_id,
    case
        when previous is null then null
        when shape <> previous.shape then true
        else coalesce(
            not internal.same_bits(now, previous), digest <> previous.digest, figures is distinct from previous.figures
        )
    end as is_changed,
    case
        when not is_changed then 0
        when shape <> previous.shape then 1
        when previous.l2_norm = 0 and l2_norm > 0 then 'Infinity'
        else nullif(
            greatest(
                internal.estimated_distance(position_sums, previous.position_sums), abs(l2_norm - previous.l2_norm)
            ) / nullif(previous.l2_norm, 0),
            0
        )
    end as estimated_change,
    job,
    checksum,
    is_result
from paired;
