-- One row per tensor and run, beside the last run of the series that had the same tensor. It reads no values.
--
-- series: The series of the run.
-- started_at: When the run began.
-- tensor_key: Names the tensor in every run of its case.
-- tensor_id: Joins to `tensors`.
-- role: `input`, `output`, `workspace`, `buffer` or `tiling`; null for what a kernel dumped.
-- slot: Position among the tensors of that role.
-- dtype: Its type.
-- shape: Its shape.
-- min_value: Least finite value.
-- max_value: Greatest finite value.
-- mean_value: Mean of the finite values.
-- l2_norm: Euclidean norm of the finite values.
-- nan_count: NaN elements.
-- inf_count: Infinite elements.
-- digest: Equal for equal bits.
-- previous_run_id: That earlier run; null for the first.
-- is_changed: Its bits differ from that run's; without digests or checksums, its statistics do. So may its shape.
-- estimated_change: Norm of the difference over the earlier norm, estimated from `position_sums`, usually within a
--   factor of two. Without those it is the change of the norm, a lower bound. It is 1 for another shape, infinite for
--   a change from zero, and null for a change that the statistics do not show.
-- checksum: msprobe's checksum.
-- is_result: It is something that the run computed or was fed; see `tensors.is_result`.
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
