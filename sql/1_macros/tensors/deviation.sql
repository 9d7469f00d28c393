-- The population standard deviation of the finite values of a tensor (`comparables.facts`), from its statistics.
create macro internal.deviation(t) as
case
    when t.min_value = t.max_value then 0
    when t.l2_norm > 0 and t.mean_value is not null and t.dtype not like 'complex%'
        then t.l2_norm * sqrt(greatest(
            0,
            1 / (t.numel - coalesce(t.nan_count, 0) - coalesce(t.inf_count, 0)) - pow(t.mean_value / t.l2_norm, 2)
        ))
end;
