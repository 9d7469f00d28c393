-- The rows of the table `verdicts_name` (`internal.verdicts`), with the size of each difference in `errors`:
--   peak: the greatest error, as a share of the greatest magnitude on either side; `peak_size` is not a share;
--   spread: the norm of the errors, as a share of the greater norm; likewise `spread_size`;
--   scale: the change of the norm, as such a share.
-- Without values they are the least that the statistics prove. New NaN, Inf or another shape count as 1.
create macro internal.measured_pairs(verdicts_name) as table
with sized as (
    select
        run_id, job, case_name, tensor_key, op_key, op_type, op_name, op_name_a, role, slot, desc_id, block_idx, rank,
        device_id, step, argument, exchange_key, execution_no, status, reason, metrics, a, b, rounding, bits_agree,
        max_error_idx,
        is_result and a.is_leftover is not true as is_result,
        status = 'incomparable' and regexp_matches(reason, '^shape |elements became') as is_reshaped,
        metrics.max_abs_error is not null as is_measured,
        coalesce(
            is_reshaped or metrics.nonfinite_mismatch_count > 0 or gap in ('NaN count', 'Inf count', 'flag'), false
        ) as is_ruined,
        coalesce(
            metrics.max_abs_error,
            greatest(abs(a.max_value - b.max_value), abs(a.min_value - b.min_value), abs(a.mean_value - b.mean_value))
        ) as peak_size,
        coalesce(
            metrics.rms_error * sqrt(b.numel),
            greatest(
                internal.estimated_distance(a.position_sums, b.position_sums), abs(a.l2_norm - b.l2_norm),
                abs(a.mean_value - b.mean_value) * sqrt(b.numel), peak_size
            )
        ) as spread_size,
        greatest(a.peak, b.peak) as greater_peak,
        greatest(a.l2_norm, b.l2_norm) as greater_norm
    from query_table(verdicts_name)
)

select
    * exclude (peak_size, spread_size, greater_peak, greater_norm),
    case
        when is_ruined then {peak: 1, spread: 1, scale: 1, peak_size: greater_peak, spread_size: greater_norm}
        when status in ('close', 'different') then {
            peak: coalesce(least(peak_size, 2 * greater_peak) / nullif(greater_peak, 0) + 0 * peak_size, 0),
            spread: coalesce(least(spread_size, 2 * greater_norm) / nullif(greater_norm, 0) + 0 * spread_size, 0),
            scale: coalesce(abs(a.l2_norm - b.l2_norm) / nullif(greater_norm, 0), 0),
            peak_size: peak_size,
            spread_size: spread_size
        }
    end as errors,
    -- Whether the values are known to be equal, or known not to be.
    case
        when status = 'identical' or metrics.max_abs_error = 0 and status = 'close' then true
        when status = 'different' or is_reshaped then false
        when status = 'close' and (is_measured or not bits_agree) then false
        when status = 'close' and a.dtype = b.dtype and peak_size > 0 then false
    end as is_equal,
    case
        when metrics.nonfinite_mismatch_count > 0 then 'Infinity'
        when metrics.max_abs_error = 0 then 0
        when a.peak = 0 and metrics.max_abs_error > 0 then 'Infinity'
        else metrics.max_abs_error / nullif(a.peak, 0)
    end as peak_error
from sized;
