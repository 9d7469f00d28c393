-- Each row of `measured` with the level and spread of its own history, and the `margin` by which it may exceed that
-- level. All are logarithms, since noise in times and sizes is proportional.
-- `measured` names rows of a timeline with case_name, measure, metric, value, min_ratio, min_step and min_runs.
create macro internal.levels(measured) as table
with logged as (
    select m.*, history_runs, noise_factor, ln(greatest(value, min_step / 2, 1e-300)) as x
    from query_table(measured) m cross join settings
),
histories as (
    select *, list(x) over history as earlier, lag(run_id) over history as previous_run_id
    from logged
    window history as (
        partition by line, case_name, measure, metric order by step rows between history_runs preceding and 1 preceding
    )
),
-- A pinned run also has a row in its own series, which may know the noise better and knows the night before.
witnessed as (
    select
        *,
        case when is_pinned and len(earlier) < min_runs then arg_max(earlier, len(earlier)) over same else earlier end
            as sample,
        max(earlier[-1]) filter (line <> 'pinned') over same as previous_x
    from histories
    window same as (partition by run_id, case_name, measure, metric)
),
deviations as (
    select
        *,
        coalesce(len(sample), 0) as n,
        list_median(sample) as middle,
        list_transform(sample, lambda item: abs(item - middle)) as from_middle,
        list_transform(sample[2:], lambda item, i: abs(item - sample[i]) / sqrt(2)) as from_previous,
        list_median(from_middle) as typical_from_middle,
        list_median(from_previous) as typical_from_previous
    from witnessed
),
-- A step or a trend widens the deviations from the median, but not those from night to night.
own_spreads as (
    select
        * exclude (sample, middle, from_middle, from_previous, typical_from_middle, typical_from_previous),
        sqrt(n / nullif(n - 1, 0)) * least(
            internal.spread(from_middle, typical_from_middle),
            1.5 * internal.spread(from_previous, typical_from_previous)
        ) as own_spread
    from deviations
),
-- A few nights give a poor spread, so the median of all the run's like measures is used, unless this one, or the pool's
-- quartiles, lie too far apart for chance. `leeway` is about three standard errors. A spread that must stand alone is
-- widened for its own uncertainty, much as Student's t would.
spreads as (
    select
        *,
        1 + 2.5 / sqrt(n) as leeway,
        quantile_cont(own_spread, [0.25, 0.5, 0.75]) filter (n >= min_runs) over alike as pool,
        pool[3] > pool[1] * leeway ** (1.25 + 2 / sqrt(count(*) over alike)) as is_mixed,
        case
            when n < 2 then 0.04  -- Only a pinned run is judged with so little; this makes its margin 17%.
            when own_spread > pool[2] * leeway or is_mixed then own_spread * (1 + 2 / n)
            else least(pool[2], own_spread * leeway ** 2)
        end as spread
    from own_spreads
    window alike as (partition by line, step, measure)
)
select
    * exclude (earlier, own_spread, pool, is_mixed, leeway),
    coalesce(n >= min_runs or (is_pinned and len(earlier) > 0) or (n = 2 and min_runs = 3 and own_spread = 0), false)
        as is_judged,
    greatest(ln(1 + min_ratio), noise_factor * spread) as margin,
    list_median(earlier) as usual,
    case when abs(earlier[-1] - earlier[-2]) < margin / 2 then (earlier[-1] + earlier[-2]) / 2 end as plateau,
    case
        when is_pinned and abs(earlier[-1] - usual) > margin then earlier[-1]
        -- A lasting improvement is the new standard at once.
        when list_median(earlier[-5:]) < usual - margin * 2 / 3 then list_median(earlier[-5:])
        else usual
    end as level
from spreads;
