-- The first statistic by which two tensors (`comparables.facts`) prove to differ beyond a tolerance; else null.
-- A figure that was recorded as text has about six digits.
create macro internal.statistics_gap(a, b, rtol, atol) as
case
    when a.is_flagged <> b.is_flagged then 'flag'
    when a.nan_count <> b.nan_count then 'NaN count'
    when a.inf_count <> b.inf_count then 'Inf count'
    -- A file without counts shows NaN and Inf only in its maximum and minimum.
    when
        a.nan_count > 0 and b.nan_count is null and b.peak is not null
        or b.nan_count > 0 and a.nan_count is null and a.peak is not null
        then 'NaN count'
    when
        a.inf_count > 0 and b.inf_count is null and b.max_value + b.min_value is not null
        or b.inf_count > 0 and a.inf_count is null and a.max_value + a.min_value is not null
        then 'Inf count'
    when abs(a.max_value - b.max_value) > atol + rtol * abs(a.max_value) then 'maximum'
    when abs(a.min_value - b.min_value) > atol + rtol * abs(a.min_value) then 'minimum'
    when
        abs(a.mean_value - b.mean_value)
        > atol + greatest(rtol, 1e-5) * coalesce(a.l2_norm / sqrt(a.numel), a.peak, abs(a.mean_value))
        then 'mean'
    when abs(a.l2_norm - b.l2_norm) > atol * sqrt(coalesce(a.numel, 1)) + greatest(rtol, 1e-5) * a.l2_norm then 'norm'
    when internal.estimated_distance(a.position_sums, b.position_sums) > 2 * (atol * sqrt(a.numel) + rtol * a.l2_norm)
        then 'position sums'
end;
