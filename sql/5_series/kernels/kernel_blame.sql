-- For each new slowdown whose job has profiles, tonight and before it, the kernels that account for it.
-- A case with no profile of its own takes those of its job, less those of other cases that have results.
-- `kernel` is the one most to blame, and null if none is.
-- docs/3-read-an-incident/performance.md lists what `blame` can say.
--
-- @stored per step
-- @needs internal.kernel_totals
-- @remembers internal.kernel_totals: step > last_step - 2 * history_runs
-- @remembers internal.rises: false
-- @remembers internal.levels: false
create view internal.kernel_blame as
with rule as (
    select
        0.2 as least_accounted,  -- The profile must have slowed by this share of the slowdown,
        0.05 as enough_ratio,  -- or by this much, since it may cover other work too.
        0.5 as most_accounted,  -- Below this share of the slowdown, the kernels are said to be only part of it.
        0.8 as even_share,  -- The machine is slower if three kernels or more, with this share of the time,
        1.5 as even_factor,  -- all slowed alike, within this factor.
        0.1 as least_share,  -- A kernel is named if it has this share of the added time,
        3 as most_named
),
profiled as (
    select line, step, totals.* from internal.kernel_totals as totals join internal.timeline using (run_id)
),
slowdowns as (
    select *, greatest(value / baseline_value, baseline_value / value) - 1 as slowdown
    from internal.rises
    where is_new and (family = 'time' or (family = 'metric' and internal.tells_speed(metric, unit)))
),
results as (
    select distinct line, step, job, case_name from internal.levels
    where measure in ('metric', 'duration', 'column', 'span')
),
places as (select distinct line, step, job, case_name from profiled),
chosen as (
    select line, slow.step, job, slow.case_name, family, topic, slowdown, good_step, places.case_name as profile_case
    from slowdowns as slow
    join places using (line, step, job)
    where places.case_name = slow.case_name or not exists (
        from results as other
        where (other.line, other.step, other.job, other.case_name) = (slow.line, slow.step, slow.job, places.case_name)
            and other.case_name <> '' and not starts_with(slow.case_name, other.case_name || '/')
    )
    qualify places.case_name = slow.case_name
        or not bool_or(places.case_name = slow.case_name) over (partition by line, slow.step, job, slow.case_name)
),
paired as (
    select chosen.*, before.step as before_step, hash(line, chosen.step, job, profile_case, before.step) as pair_no
    from chosen
    join places as before using (line, job)
    cross join internal.judge
    where before.case_name = profile_case and before.step between chosen.step - remembered_nights and good_step
    qualify before.step = max(before.step) over (
        partition by line, chosen.step, job, chosen.case_name, family, topic, profile_case
    )
),
pairs as (
    select distinct pair_no, line, job, profile_case as case_name, unnest([false, true]) as is_b,
        unnest([before_step, step]) as step
    from paired
),
sides as (from pairs join profiled using (line, step, job, case_name)),
changes as (from internal.kernel_changes('sides')),
-- A kernel that got other shapes is new and gone at once, and only the difference was added.
by_name as (
    select
        line, step, paired.job, paired.case_name, family, topic, slowdown, name, is_communication,
        sum(added_us) filter (status <> 'same') as added_us,
        arg_max(cause, added_us) as cause,
        sum(typical_us_a * launch_count_b) as usual_us,
        greatest(count(distinct (profile_case, rank)) filter (status <> 'same'), 1) as rank_count,
        bool_and(status = 'new') as is_new,
        bool_and(status = 'gone') as is_gone,
        any_value(whole_us) as whole_us
    from paired join changes using (pair_no)
    group by all
),
-- New kernels added only what they take beyond those that are gone, as when MatMulV3 takes the place of MatMulV2.
netted as (
    select * replace (
        added_us * if(is_new and not is_communication, greatest(1 + coalesce(
            sum(added_us) filter (is_gone and not is_communication) over one
            / nullif(sum(added_us) filter (is_new and not is_communication) over one, 0),
            0
        ), 0), 1) as added_us
    )
    from by_name
    window one as (partition by line, step, job, case_name, family, topic)
),
shared as (
    select
        *,
        sum(greatest(added_us, 0)) filter (not is_communication) over one as kernels_added_us,
        added_us / kernels_added_us as share,
        sum(greatest(added_us, 0) / rank_count) filter (not is_communication) over one / max(whole_us) over one
            as profile_slowdown,
        profile_slowdown < most_accounted * slowdown as is_partial,
        -- All other ranks wait for one slow kernel, so waiting clears only kernels that added too little.
        coalesce(is_partial and sum(added_us) filter (is_communication) over one > kernels_added_us, false)
            as is_mostly_waiting,
        profile_slowdown > least(least_accounted * slowdown, enough_ratio) and not is_mostly_waiting as accounts_for_it,
        if(cause = 'slower kernel' and added_us > 0, added_us / usual_us, null) as own_slowdown
    from netted cross join rule
    window one as (partition by line, step, job, case_name, family, topic)
),
named as (
    select
        line, step, job, case_name, family, topic,
        list({name: name, cause: cause, share: share} order by share desc, name)
            filter (accounts_for_it and not is_communication and share >= least_share)[:any_value(most_named)]
                as kernels,
        count(*) filter (accounts_for_it and not is_communication and added_us > 0) as slower_count,
        mode(cause order by cause) filter (not is_communication and added_us > 0) as usual_cause,
        coalesce(bool_or(is_communication and added_us > 0), false) as waits_for_ranks,
        any_value(profile_slowdown) as whole_slowdown,
        bool_or(is_partial) as is_partial,
        coalesce(
            slower_count > 0 and count(own_slowdown) >= 3
            and sum(added_us) filter (own_slowdown is not null) > any_value(even_share * kernels_added_us)
            and sum(usual_us / rank_count) filter (own_slowdown is not null) > max(even_share * whole_us)
            and max(own_slowdown) < min(even_factor * own_slowdown),
            false
        ) as is_even
    from shared
    group by all
)
select
    line, step, job, case_name, family, topic,
    if(is_even, null, kernels[1].name) as kernel,
    case
        when is_even then format(
            'no one kernel is to blame: {} are all about {:.0f}% slower, as on a slower or busy card',
            slower_count, whole_slowdown * 100
        )
        when kernel is not null then 'kernel ' || array_to_string(list_transform(kernels, lambda one, place: format(
            '{} ({}) has {:.0f}%{}', one.name, one.cause, one.share * 100, if(place = 1, ' of the added time', '')
        )), ', ')
        when slower_count > 0 then format('no one kernel is to blame: {} added time ({})', slower_count, usual_cause)
        when waits_for_ranks then 'no kernel accounts for it, but collectives wait longer'
        else 'no kernel in the profile accounts for it'
    end || if(
        slower_count > 0 and is_partial,
        format(', but the whole profile is only {:.0f}% slower', whole_slowdown * 100),
        ''
    ) as blame
from named;
