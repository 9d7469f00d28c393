-- The rows of `internal.levels` that are worse, with whether each `is_believed`, and whether a rise starts there.
-- Collectives are left out: they are slow when another rank is.
create view internal.worse_nights as
with outliers as (
    select line, peers, step, max(outlier_margins) as outlier_margins
    from internal.levels
    where outlier_margins is not null
    group by all
),
worse as (
    select *, least(rise / nullif(margin, 0), alike_margins) as rise_margins
    from internal.levels cross join internal.judge
    where is_worse and measure <> 'collective'
),
-- Where rises of at least half the excess have often been gone the next night, one night proves nothing.
believed as (
    select
        *,
        is_lasting or outlier_runs > (
            select count(*)
            from outliers gone
            where (gone.line, gone.peers) = (worse.line, worse.peers)
                and gone.step between worse.step - worse.remembered_nights and worse.step
                and gone.outlier_margins >= (1 + worse.rise_margins) / 2
        ) as is_believed
    from worse
),
sequenced as (
    select
        *,
        lag(step) over nights as last_worse_step,
        -- A jump that was doubted starts its rise a night later.
        is_jump or coalesce(lag(if(is_jump and not is_believed, step, null)) over all_nights = previous_step, false)
            as has_jumped
    from believed
    window
        all_nights as (partition by line, job, case_name, measure, metric, variant order by step),
        nights as (partition by line, job, case_name, measure, metric, variant, is_believed order by step)
)
select
    *,
    shown_in_nights <= sudden_nights as is_sudden,
    is_believed and (
        is_pinned or has_jumped or last_worse_step is null or step - last_worse_step > quiet_nights
        or (is_sudden and calm_step > last_worse_step)
    ) as is_start
from sequenced;
