-- The shortest stretch of the latest nights that is worse than the nights before it, as {nights, level}; else null.
-- `rises` are those of all nights, latest first, and `lengths` the stretches to try. The worst night of a stretch is
-- left out, so that one outlier proves nothing. A change that lasts has widened `spread`, so the nights before it may
-- narrow the margin again. With `is_level_fixed` those nights are not the standard, and each stretch is judged against
-- 0.
create macro internal.stretch(rises, lengths, is_level_fixed, spread, noise, least_rise, clip, tonight_share) as
list_filter(
    list_transform(
        list_transform(lengths, lambda nights: {
            nights: nights,
            level: if(is_level_fixed, 0, list_median(rises[nights + 1:])),
            mean: list_avg(list_sort(rises[:nights])[:-2])
        }),
        lambda tried: struct_insert(tried, margin := greatest(
            least_rise,
            internal.margin(noise, tried.nights, len(rises) - tried.nights) * sqrt(least(
                list_sum(list_transform(rises[tried.nights + 1:], lambda night:
                    least(abs(night - tried.level) / nullif(spread, 0), clip) ** 2
                )) / (len(rises) - tried.nights - 1),
                1
            ))
        ))
    ),
    lambda tried: tried.mean - tried.level > tried.margin and rises[1] - tried.level > tonight_share * tried.margin
)[1];
