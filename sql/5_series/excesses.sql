-- `internal.levels`, with how far each value exceeds its level, and whether that `is_high`.
create macro internal.excesses(measured) as table
with placed as (
    select
        *,
        x - level as rise,
        exp(level) as baseline_value,
        greatest(exp(level + margin), exp(level) + min_step) as limit_value,
        coalesce(n >= 2 or is_pinned, false) and coalesce(value > limit_value, false) as is_above,
        is_judged and is_above as is_high,
        not is_above and coalesce(rise < margin / 2, true) as is_calm
    from internal.levels(measured)
)
-- Outliers are told apart by what shows them: which measure, on how many samples, and whether others agree.
select
    *,
    sample_count = 1 and not bool_or(is_above and sample_count > 1) over same_case
    and bool_or(is_judged and sample_count > 1) over same_case as is_contradicted,
    (
        measure,
        sample_count > 1,
        is_contradicted,
        bool_or(is_above and measure = 'span') over same_case,
        bool_or(is_above and measure = 'duration') over same_case,
        bool_or(is_above and measure = 'column') over same_case
    )::varchar as evidence
from placed
window same_case as (partition by line, step, case_name);
