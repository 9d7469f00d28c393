-- Each row of `internal.histories` with `noise`: how far off one night can be by chance.
create view internal.noise_margins as
with sampled as (
    select *, coalesce(own_earlier, earlier) as sample, list_median(coalesce(own_earlier, earlier)) as middle
    from internal.histories
),
deviations as (
    select
        *,
        len(sample) as night_count,
        list_sort(list_transform(sample, lambda night: abs(night - middle))) as from_middle,
        list_sort(list_transform(sample[2:], lambda night, place: abs(night - sample[place]) / sqrt(2))) as from_previous
    from sampled
),
-- A step or a trend widens the deviations from the median, but not those from night to night.
own_spreads as (
    select
        deviations.* exclude (own_earlier, sample, from_middle, from_previous),
        if(own_earlier is null, middle, list_median(earlier)) as usual,
        nullif(greatest(night_count - 1, 0), 0) as own_freedom,
        least(
            internal.spread(from_middle, clip_spreads) * sqrt(night_count / own_freedom),
            trend_allowance * internal.spread(from_previous, clip_spreads)
        ) as own_spread
    from deviations cross join internal.judge
),
relative as (
    select *, if(night_count >= min_runs, nullif(own_spread, 0) / nullif(abs(middle), 0), null) as relative_spread
    from own_spreads
),
pooled as (
    select
        *,
        quantile_cont(relative_spread, [0.25, 0.5, 0.75]) over alike as pool,
        count(distinct hash(job, case_name)) filter (relative_spread is not null) over alike as pool_cases,
        count(*) filter (night_count >= min_runs) over alike as judged_count
    from relative
    window alike as (partition by line, step, measure)
),
-- A few nights give a poor spread. If the spreads of like things differ no more than chance would have them, they
-- tell of each other. The variances here are those of the logarithm of a spread.
borrowing as (
    select
        pooled.*,
        1 + unlike_errors / sqrt(night_count) as leeway,
        1 / (2 * own_freedom - 1) as chance_variance,
        greatest(
            (ln(pool[3] / pool[1]) / 1.35) ** 2 - chance_variance, chance_variance * borrowing_doubt / sqrt(pool_cases)
        ) as true_variance,
        case
            when relative_spread between pool[2] / leeway ** 2 and pool[2] * leeway
                then least(1 / (2 * true_variance), most_borrowed_nights, (pool_cases - 1) * own_freedom)
            else 0
        end as borrowed,
        -- The median of spreads that were measured is a little under the true one.
        coalesce(pool[2] * abs(middle) / (1 - 1 / (3 * own_freedom)), 0) as pool_spread,
        greatest(judged_count, least_count) as chances
    from pooled cross join internal.judge
)
select
    borrowing.* exclude (
        middle, own_freedom, own_spread, relative_spread, pool, pool_cases, judged_count, leeway, chance_variance,
        true_variance, borrowed, pool_spread, chances
    ),
    sqrt((own_freedom * own_spread ** 2 + borrowed * pool_spread ** 2) / (own_freedom + borrowed)) as spread,
    -- Ten times the things have ten times the chances of a false alarm, so each must be ten times as rare. The tail of
    -- the shortest history falls with the cube.
    spread * least(
        internal.student_t(sqrt(greatest(noise_factor ** 2 + 2 * ln(chances / plain_count), 0)), own_freedom + borrowed),
        greatest(most_spreads * cbrt(chances / least_count), noise_factor)
    ) as noise
from borrowing cross join internal.judge;
