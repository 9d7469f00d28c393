-- Each row of `internal.histories` with `noise`: how far off one night can be by chance.
create view internal.noise_margins as
with sampled as (
    select *, coalesce(own_earlier, earlier) as sample, list_median(coalesce(own_earlier, earlier)) as middle
    from internal.histories
),
deviations as (
    select
        sampled.*,
        len(sample) as night_count,
        early_ratio * abs(middle) / len(sample) ** 2 as early_rise,
        list_transform(sample, lambda night: abs(night - middle)) as from_middle,
        list_transform(sample[2:], lambda night, place: abs(night - sample[place]) / sqrt(2)) as from_previous
    from sampled cross join internal.judge
),
-- A step or a trend widens the deviations from the median, but not those from night to night.
own_spreads as (
    select
        deviations.* exclude (own_earlier, sample, from_middle, from_previous),
        if(own_earlier is null, middle, list_median(earlier)) as usual,
        nullif(greatest(night_count - 1, 0), 0) as own_freedom,
        least(
            internal.spread(from_middle, clip_spreads, early_rise) * sqrt(night_count / own_freedom),
            trend_allowance * internal.spread(from_previous, clip_spreads, early_rise)
        ) as own_spread
    from deviations cross join internal.judge
),
logged as (
    select *, if(night_count >= min_runs, ln(nullif(own_spread, 0) / nullif(abs(middle), 0)), null) as log_spread
    from own_spreads
),
pooled as (
    select
        *,
        -- Rounded, since the last digits of a sum depend on the order of its rows.
        round(avg(log_spread) over alike, 9) as pool_mean,
        round(var_samp(log_spread) over alike, 9) as pool_variance,
        approx_count_distinct(if(log_spread is null, null, hash(job, case_name))) over alike as pool_cases,
        sum((night_count >= min_runs)::int) over alike as judged_count
    from logged
    window alike as (partition by line, step, measure)
),
-- A few nights give a poor spread. If the spreads of like things differ no more than chance would have them, they tell
-- of each other. By chance alone the logarithm of a spread has `chance_variance`, and is about that much too small.
borrowing as (
    select
        pooled.*,
        ln(1 + unlike_errors / sqrt(nullif(night_count, 0))) as leeway,
        1 / (2 * own_freedom - 1.7) as chance_variance,
        greatest(pool_variance - chance_variance, chance_variance * borrowing_doubt / sqrt(pool_cases))
            as true_variance,
        case
            when pool_cases > 1 and log_spread - pool_mean between -2 * leeway and leeway
                then least(1 / (2 * true_variance), most_borrowed_nights, (pool_cases - 1) * own_freedom)
            else 0
        end as borrowed,
        coalesce(exp(pool_mean + chance_variance) * abs(middle), 0) as pool_spread,
        greatest(judged_count::bigint, least_count) as chances
    from pooled cross join internal.judge
)
select
    borrowing.* exclude (
        middle, own_freedom, own_spread, log_spread, pool_mean, pool_variance, pool_cases, judged_count, leeway,
        chance_variance, true_variance, borrowed, pool_spread, chances
    ),
    sqrt((own_freedom * own_spread ** 2 + borrowed * pool_spread ** 2) / (own_freedom + borrowed)) as spread,
    -- Ten times the things have ten times the chances of a false alarm, so each must be ten times as rare. The tail of
    -- the shortest history falls with the cube.
    spread * least(
        internal.student_t(sqrt(greatest(noise_factor ** 2 + 2 * ln(chances / plain_count), 0)),
            own_freedom + borrowed),
        greatest(most_spreads * cbrt(chances / least_count), noise_factor)
    ) as noise
from borrowing cross join internal.judge;
