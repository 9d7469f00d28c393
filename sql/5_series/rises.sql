-- The rows of `internal.excesses` named `excesses`, for what was ever above its limit, with the run in which each rise
-- was first reported. A rise lasts until a value is near the level again, which the level itself brings about after
-- half the history.
create macro internal.rises(excesses) as table
with sequenced as materialized (
    select
        *,
        sum((is_calm or is_pinned)::int) over nights as episode,
        case when is_calm and lag(is_above) over nights and lag(is_calm, 2) over nights then lag(rise) over nights end
            as outlier_rise,
        lag(evidence) over nights as outlier_evidence
    from query_table(excesses)
    semi join (from query_table(excesses) where is_above) using (line, case_name, measure, metric)
    window nights as (partition by line, case_name, measure, metric order by step)
),
-- Where like evidence of a like size has often been gone the next night, one night proves nothing. One such outlier
-- is enough for a lone sample that better sampled measures contradict. From double on, all sizes are alike.
doubted as (
    select high.line, high.step, high.case_name, high.measure, high.metric, true as is_doubted
    from sequenced high
    join sequenced gone on gone.line = high.line and gone.outlier_evidence = high.evidence
    cross join settings
    where high.is_high
        and gone.outlier_rise is not null
        and least(gone.outlier_rise, ln(2)) between least((high.margin + high.rise) / 2, ln(1.5)) and high.rise * 2
        and gone.step between high.step - 2 * high.history_runs and high.step
    group by all
    having count(distinct gone.step) >= any_value(if(high.is_contradicted, 1, outlier_runs))
),
believed as (
    select
        *,
        coalesce(previous_x - level > margin * 3 / 4 and abs(x - previous_x) < margin, false) as is_repeat,
        is_high and (is_doubted is null or is_repeat) as is_believed,
        -- A step up from a plateau is a new rise even during an old one; a steady climb is not.
        is_believed and not is_repeat and coalesce(x - plateau > margin, false) as is_jump
    from sequenced left join doubted using (line, step, case_name, measure, metric)
),
started as (
    select
        *,
        is_jump or (is_believed and step = min(step) filter (is_believed) over rise_nights) as is_start
    from believed
    window rise_nights as (partition by line, case_name, measure, metric, episode)
)
select
    *,
    is_high and not is_believed as is_unconfirmed,
    last_value(case when is_start then run_id end ignore nulls) over (
        partition by line, case_name, measure, metric, episode order by step
    ) as since_run_id
from started;
