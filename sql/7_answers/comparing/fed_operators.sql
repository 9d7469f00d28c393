-- One row per execution of an operator in the table `measured_name` (`internal.measured_pairs`), or per collective of
-- all ranks: how its inputs differed, and how all before it on its rank did.
create macro internal.fed_operators(measured_name) as table
with results as (
    select
        *,
        coalesce(exchange_key, op_key) as work_key,
        -- A fused operator's inputs have other keys. They are as before if the reference run holds the same bits.
        status = 'added' and (job, case_name, b.digest) in (
            select (job, case_name, a.digest) from query_table(measured_name) where a.digest is not null
        ) as was_seen,
        role = 'input' as is_input,
        max(errors.peak) over earlier as earlier_peak,
        max(errors.spread) over earlier as earlier_spread,
        max(errors.scale) over earlier as earlier_scale,
        max(if(is_equal, 0, rounding)) over earlier as earlier_rounding,
        bool_or(not is_equal) over earlier as earlier_differs
    from query_table(measured_name)
    where is_result and b is not null
    window earlier as (
        partition by job, case_name, coalesce(rank, device_id) order by execution_no
        rows between unbounded preceding and 1 preceding
    )
)

select
    job,
    case_name,
    work_key,
    count_if(is_input) as input_count,
    bool_and(status in ('identical', 'close', 'different') or is_reshaped or was_seen) filter (is_input)
    as inputs_compared,
    case
        when bool_or(not is_equal) filter (is_input) then false
        when bool_and(coalesce(is_equal, false) or was_seen) filter (is_input) then true
    end as inputs_equal,
    bool_and(is_measured or is_equal is true or was_seen) filter (is_input) as inputs_measured,
    bool_or(is_equal is not true and (a.position_sums is null or b.position_sums is null)) filter (is_input)
    as inputs_may_hide_errors,
    bool_or(status = 'identical' and reason is not null) filter (is_input) as inputs_may_be_reordered,
    -- Another index, mask, shape or NaN can change a result in any way.
    bool_or(is_ruined or not is_equal and rounding = 0 and b.dtype <> 'int8') filter (is_input) as inputs_explain_all,
    list_sort(list(distinct rank) filter (is_input and not is_equal and exchange_key is not null)) as sender_ranks,
    {
        peak: coalesce(max(errors.peak) filter (is_input), 0),
        spread: coalesce(max(errors.spread) filter (is_input), 0),
        scale: coalesce(max(errors.scale) filter (is_input), 0),
        peak_size: coalesce(max(errors.peak_size) filter (is_input), 0),
        spread_size: coalesce(max(errors.spread_size) filter (is_input), 0),
        numel: max(b.numel) filter (is_input and is_equal is not true),
        rounding: coalesce(max(rounding) filter (is_input and is_equal is not true), 0)
    } as inputs,
    arg_min(
        {
            peak: coalesce(earlier_peak, 0), spread: coalesce(earlier_spread, 0), scale: coalesce(earlier_scale, 0),
            rounding: coalesce(earlier_rounding, 0), differs: coalesce(earlier_differs, false)
        },
        (is_input, execution_no)
    ) as earlier,
    arg_min(greatest(earlier_peak, earlier_spread, earlier_rounding, rounding), execution_no) as before_inputs
from results
group by job, case_name, work_key;
