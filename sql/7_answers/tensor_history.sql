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
-- is_changed: Its bits differ from that run's; without digests, its statistics do.
-- estimated_change: Norm of the difference over the earlier norm, estimated from `position_sums`, usually within a
--   factor of two. Without those it is the change of the norm, a lower bound.
create view tensor_history as
with paired as (
    select
        tensors.*,
        run_order.series,
        run_order.started_at,
        (min_value, max_value, mean_value, l2_norm, nan_count, inf_count) as figures,
        lag({run_id: run_id, digest: digest, l2_norm: l2_norm, position_sums: position_sums, figures: figures}) over (
            partition by series, case_name, tensor_key order by run_no
        ) as previous
    from tensors
    inner join internal.run_order as run_order using (run_id)
)

select
    run_id, series, started_at, case_name, tensor_key, tensor_id, op_type, op_name, role, slot, desc_id, block_idx,
    dtype, shape, min_value, max_value, mean_value, l2_norm, nan_count, inf_count, digest,
    previous.run_id as previous_run_id,
    case
        when previous is not null then coalesce(digest <> previous.digest, figures is distinct from previous.figures)
    end as is_changed,
    case
        when not is_changed then 0
        else
            greatest(
                internal.estimated_distance(position_sums, previous.position_sums), abs(l2_norm - previous.l2_norm)
            ) / nullif(previous.l2_norm, 0)
    end as estimated_change
from paired;
