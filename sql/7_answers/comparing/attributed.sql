-- `tensor_diff` from the table `verdicts_name` (`internal.verdicts` of `internal.run_pairs`): it adds who is to blame.
create macro internal.attributed(verdicts_name) as table
with measured as materialized (from internal.measured_pairs(verdicts_name)),

fed as (
    select
        pair.*,
        operator.* exclude (job, case_name, work_key),
        coalesce(b.blind_spot, a.blind_spot) as blind_spot,
        -- Calls of different names list their arguments differently.
        coalesce(op_name = op_name_a and a.other_arguments <> b.other_arguments, false) or lacks_input is not null
        as has_other_arguments,
        lacks_input,
        coalesce(inputs_compared, a.other_arguments is not null and b.other_arguments is not null, false)
        or exchange_key is not null and input_count = 0 as has_known_inputs,
        coalesce(a.has_hidden_inputs or b.has_hidden_inputs or a.saved_inputs <> b.saved_inputs, false)
        or not has_known_inputs or has_other_arguments as reads_more,
        has_known_inputs and coalesce(inputs_equal, input_count = 0) and not (reads_more and earlier.differs)
        as is_fed_alike,
        -- What cannot be measured in the inputs may be as far off as anything before them.
        if(is_fed_alike or inputs_measured is true and not reads_more, 0, 1) as doubt,
        rounding = 0 and b.dtype <> 'int8' as is_discrete
    from measured as pair
    left join internal.fed_operators('measured') as operator
        on (pair.job, pair.case_name, coalesce(pair.exchange_key, pair.op_key))
        = (operator.job, operator.case_name, operator.work_key)
    left join (
        select job, case_name, op_key, min(coalesce(argument, 'input ' || slot)) as lacks_input
        from measured
        where role = 'input' and status = 'missing' and is_result
        group by all
    ) as lost on (pair.job, pair.case_name, pair.op_key) = (lost.job, lost.case_name, lost.op_key)
),

doubted as (
    select
        *,
        struct_update(
            inputs,
            peak := greatest(inputs.peak, doubt * earlier.peak),
            spread := greatest(inputs.spread, doubt * earlier.spread),
            scale := greatest(inputs.scale, doubt * earlier.scale)
        ) as given,
        greatest(rounding, inputs.rounding, doubt * earlier.rounding, if(b.dtype = 'int8', 1 / 127, 1e-12)) as step_size
    from fed
),

bounded as (
    select *, internal.explained_errors(coalesce(op_type, op_name), a, given, step_size) as explained from doubted
),

allowed as (
    select
        *,
        -- A norm that a tool wrote may itself be rounded to the tensor's type.
        least(
            explained.spread,
            2 * given.scale + if(a.digest is null or b.digest is null, 2, 0.5) * step_size
            + explained.spread * (explained.spread + 4 / sqrt(greatest(b.numel, 1)))
            + if(is_measured and given.numel is not distinct from b.numel or is_fed_alike, 0, given.spread)
        ) as explained_scale
    from bounded
),

weighed as (
    select
        *,
        case when errors is not null then greatest(errors.peak, errors.spread) end as difference,
        case
            when errors is null or not is_result or is_equal then null
            when role = 'input' then difference / (4 * greatest(before_inputs, 1e-12))
            when inputs_explain_all or is_discrete and not is_fed_alike and (not inputs_equal or earlier.differs) then 0
            else greatest(
                errors.peak / explained.peak, errors.spread / explained.spread, errors.scale / explained_scale,
                -- A few large values, such as a mask's, hide the errors of all others from the measures above.
                if(is_fed_alike, least(coalesce(metrics.mean_rel_error, 0), 1) / (16 * step_size), 0),
                -- A checksum shows a difference, but not its size.
                if(status = 'different' and not is_measured and (is_fed_alike or not earlier.differs), 1, 0)
            )
        end as excess,
        -- Statistics give only the least error. If even that is large, the inputs may be other data altogether.
        coalesce(inputs_may_hide_errors and greatest(inputs.peak, inputs.spread) > 0.1, false) as has_unlike_inputs
    from allowed
),

blamed as (
    select
        *,
        case
            when excess is null or status = 'close' and is_equal is null then null
            when role = 'input' then 'received'
            when not has_known_inputs then null
            -- Four statistics miss a few wrong elements, which a later operator then shows. Those hardly move a norm.
            when excess > 1 and inputs_may_hide_errors and errors.scale < 0.015 then 'unknown'
            when excess > 1 and has_unlike_inputs then 'unknown'
            when is_fed_alike or excess > 1 then if(blind_spot is null and not has_other_arguments, 'made', 'unknown')
            when not inputs_equal or earlier.differs then 'received'
            else 'unknown'
        end as cause
    from weighed
)

select
    case_name, tensor_key, op_type, op_name, role, slot, status, reason, cause,
    case when b is not null and has_known_inputs then inputs_equal end as inputs_equal,
    unnest(metrics),
    peak_error,
    coalesce(b.dtype, a.dtype) as dtype,
    coalesce(b.shape, a.shape) as shape,
    coalesce(b.numel, a.numel) as numel,
    desc_id, block_idx, op_key, op_name_a, is_result, execution_no,
    a.tensor_id as tensor_id_a,
    b.tensor_id as tensor_id_b,
    job, rank, step, argument,
    internal.coordinates(metrics.first_mismatch_idx, coalesce(b.shape, a.shape)) as first_mismatch_at,
    internal.coordinates(if(metrics.max_abs_error > 0, max_error_idx, null), coalesce(b.shape, a.shape))
    as max_error_at,
    if(status = 'identical', 0, if(is_measured or difference > 0, difference, null)) as difference,
    excess,
    coalesce(cause = 'made' and is_fed_alike and inputs_may_be_reordered is not true, false) as is_proven,
    if(role = 'output' and len(sender_ranks) > 0, sender_ranks, null) as sender_ranks,
    case
        when excess is null then null
        when role = 'input' then 'it came in through this input'
        when not has_known_inputs then 'its inputs were not compared, so it may only have received the difference'
        when cause = 'received' and len(sender_ranks) > 0
            then internal.other_ranks_text(sender_ranks) || ' sent other data'
        when cause = 'received' and not inputs_equal then 'its inputs differ enough to explain it'
        when cause = 'received' then 'it may read earlier results that differ enough to explain it'
        when lacks_input is not null then format('the reference gave it {}, which is missing here', lacks_input)
        when has_other_arguments then format('it was called with {}, not {}', b.other_arguments, a.other_arguments)
        when blind_spot is not null and exchange_key is not null then concat(
            case
                when input_count = 0 then null
                when inputs_equal then 'the inputs in the dumps are equal, but '
                else 'the inputs in the dumps do not explain it, but '
            end,
            blind_spot,
            if(input_count = 0, '', '; either another rank sent other data, or the collective is not repeatable')
        )
        when blind_spot is not null then blind_spot
        when is_fed_alike and inputs_may_be_reordered
            then 'its inputs have equal XOR checksums, though those miss values that changed place'
        when is_fed_alike and exchange_key is not null then 'every rank sent the same bits'
        when is_fed_alike then 'its inputs are equal'
        when cause = 'unknown' and excess <= 1
            then 'its inputs have equal statistics, which does not show that they are equal'
        when has_unlike_inputs then 'its inputs are already very different, and their statistics do not show how much'
        when reads_more and cause = 'made' then 'its inputs and all before it differ far too little to explain it'
        when inputs_measured then 'its inputs differ far too little to explain it'
        else 'the statistics of its inputs do not explain it, though they can miss an earlier error'
    end as cause_reason
from blamed
order by job, case_name, execution_no, tensor_key;
