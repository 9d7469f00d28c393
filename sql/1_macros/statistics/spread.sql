-- A standard deviation that outliers hardly move, from the sizes of deviations: their root mean square,
-- with each cut off at `clip` times a rough spread (or at `least_cut`), and those beyond twice that left out. The rough
-- spread comes from the upper quartile, which normal noise has at 1.15. Where most nights are equal it comes from the
-- ninth decile, at 1.645.
create macro internal.spread(sizes, clip, least_cut) as
list_transform(
    [greatest(least_cut, clip * coalesce(
        nullif(list_aggregate(sizes, 'quantile_disc', 0.75), 0) / 1.15,
        list_sort(sizes)[greatest(len(sizes) * 9 // 10, 1)] / 1.645
    ))],
    lambda most: sqrt(list_avg(list_transform(sizes, lambda size: if(size <= 2 * most, least(size, most) ** 2, null))))
)[1];
