-- Each row of `internal.measured`, judged against its own history: whether it `is_worse`, and in how many nights that
-- shows. A `rise` is a change for the worse, whichever way that is.
--
-- @stored per step
-- @remembers internal.measurements: last(2 * history_runs per job, case_name, measure, metric, variant)
-- @remembers internal.stand_ins: false
create view internal.levels as
with margins as (
    select
        noisy.*,
        coalesce(worse_way, if(value < usual, -1, 1)) as way,
        -- Where three nights would do, two equal ones do too.
        coalesce(night_count >= min_runs or (night_count = 2 and min_runs = 3 and spread = 0), false) as knows_noise,
        not has_no_direction and len(earlier) > 0 and (knows_noise or is_pinned) as is_judged,
        greatest(
            min_ratio * abs(usual), min_step, if(spread > 0, early_rise * if(family = 'time', early_time_factor, 1), 0)
        ) as least_rise,
        greatest(
            internal.margin(noise, 1, night_count),
            least_rise,
            if(knows_noise, 0, unknown_noise_ratio * abs(usual))
        ) as margin,
        list_median(earlier[-gain_nights:]) as recent,
        list_median(earlier[:greatest(len(earlier) + 1 - stretch_nights[-1], min_runs)]) as older,
        earlier[-1] as last_value,
        earlier[-2] as last_but_one
    from internal.noise_margins as noisy cross join internal.judge
),
placed as (
    select
        margins.*,
        coalesce(worse_way * (usual - recent) > gain_margins * margin, false) as has_gained,
        case
            when is_pinned and abs(last_value - usual) > margin then last_value
            when has_gained then recent
            else usual
        end as level
    from margins cross join internal.judge
),
-- Most nights are too near the level for any stretch to be worse, and need no closer look.
raised as (
    select
        placed.*,
        way * (value - level) as rise,
        way * (last_value - level) as last_rise,
        is_judged and rise > margin as is_beyond_margin,
        case
            when is_judged and not is_pinned and greatest(rise, way * (value - older))
                > stretch_margins * greatest(least_rise, noise / sqrt(stretch_nights[-1]))
                then list_reverse(list_transform(list_append(earlier, value), lambda night: way * (night - level)))
        end as rises
    from placed cross join internal.judge
),
-- How many nights ago the last calm night was, and the last that ended a rise beyond the margin. Tonight is 1.
dated as (
    select
        raised.*,
        coalesce(list_position(
            list_transform(rises, lambda night,
                ago: night < greatest(calm_share * rises[ago + 1], calm_margins * margin)),
            true
        ), len(rises)) as calm_ago,
        coalesce(list_position(
            list_transform(rises[2:], lambda night, ago: night > margin and rises[ago] < calm_share * night), true
        ), len(rises)) as repair_ago
    from raised cross join internal.judge
),
stretched as (
    select
        dated.*,
        case when rises is not null then internal.stretch(
            rises,
            list_filter(stretch_nights, lambda nights:
                nights <= least(repair_ago - 1, len(rises) - greatest(min_runs, 2))
                and (nights <= sudden_nights or not has_gained)
                -- A plain mean is cheap, and rules most stretches out.
                and list_avg(rises[:nights]) - least(way * (older - level), 0)
                    > stretch_margins * greatest(least_rise, noise / sqrt(nights))
            ),
            has_gained, spread, noise, least_rise, clip_spreads, stretch_margins
        ) end as stretch
    from dated cross join internal.judge
)
select
    line, step, is_pinned, run_id, job, case_name, family, measure, metric, variant, topic, peers, prominence,
    value, unit, scale, sample_count, better, has_no_direction, config, folder, target, is_judged, rise, margin,
    level + if(is_beyond_margin, 0, way * coalesce(stretch.level, 0)) as baseline_value,
    if(is_judged, level + way * margin, null) as limit_value,
    is_beyond_margin or stretch is not null as is_worse,
    is_judged and worse_way is not null and -rise > margin as is_better,
    is_better and (is_pinned or -last_rise <= gain_margins * margin) as is_newly_better,
    if(is_beyond_margin, 1, stretch.nights) as shown_in_nights,
    -- More than one night shows it. A pinned run's night before is that of its own series.
    stretch is not null or coalesce(is_pinned and way * (previous_value - level) > gain_margins * margin, false)
        as is_lasting,
    coalesce(
        abs(last_value - last_but_one) < plateau_margins * margin
        and way * (value - (last_value + last_but_one) / 2) > jump_margins * margin,
        false
    ) as is_jump,
    earlier_steps[-1] as previous_step,
    if(is_worse or calm_ago > 2, earlier_steps[-greatest(coalesce(calm_ago, 0) - 1, 1)], null) as calm_step,
    -- The size, in margins, of a rise that came last night and is gone.
    case
        when is_judged and last_rise > margin and greatest(rise, way * (last_but_one - level)) < calm_share * last_rise
            then last_rise / margin
    end as outlier_margins
from stretched cross join internal.judge;
