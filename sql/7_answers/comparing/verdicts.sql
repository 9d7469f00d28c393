-- The pairs of the table `termed_name` (`internal.with_terms`) with their status and metrics, from the table
-- `sums_name` (`internal.error_sums`). A pair whose values are not stored is judged by its statistics.
create macro internal.verdicts(termed_name, sums_name) as table
with evidence as (
    select
        pair.*,
        sums.* exclude (run_id, tensor_id_a, tensor_id_b),
        same_bits and obstacle is null as is_identical,
        internal.statistics_gap(a, b, rtol, atol) as gap,
        -- Integers have no tolerance, so other bits are other values.
        coalesce(not bits_agree and rtol = 0 and not is_tolerance_stated, false) as must_differ,
        -- Four statistics miss most errors, so a checksum overrules them, unless the user allows for a difference.
        a.digest is null or b.digest is null as is_by_checksum,
        coalesce(
            a.max_value + b.max_value, a.min_value + b.min_value, a.mean_value + b.mean_value, a.l2_norm + b.l2_norm,
            a.nan_count + b.nan_count
        ) is not null as share_statistics
    from query_table(termed_name) as pair
    left join query_table(sums_name) as sums
        on pair.run_id = sums.run_id and a.tensor_id = sums.tensor_id_a and b.tensor_id = sums.tensor_id_b
),

judged as (
    select
        *,
        case
            when b is null then {status: 'missing', reason: 'only the reference has it'}
            when a is null then {status: 'added', reason: 'the reference lacks it'}
            when obstacle is not null then {status: 'incomparable', reason: obstacle}
            when same_bits and is_by_checksum and starts_with(b.checksum, 'xor:')
                then {status: 'identical', reason: 'by XOR checksum, which misses values that changed place'}
            when same_bits then {status: 'identical', reason: null}
            when nonfinite_mismatch_count > 0 then {status: 'different', reason: 'NaN or Inf differ'}
            when mismatch_count > 0 then {status: 'different', reason: 'beyond tolerance'}
            when mismatch_count = 0 and coalesce(max_abs_error, 0) = 0
                then {status: 'close', reason: 'equal values in other bits'}
            when mismatch_count = 0 then {status: 'close', reason: 'within tolerance'}
            when gap = 'flag' then {status: 'different', reason: 'the device flagged NaN or Inf in only one run'}
            when gap is not null then {status: 'different', reason: 'by statistics only: ' || gap}
            when is_by_checksum and not bits_agree and not (is_tolerance_stated and share_statistics)
                then {status: 'different', reason: 'by checksum only'}
            when must_differ then {status: 'different', reason: 'by digest only'}
            when share_statistics then {status: 'close', reason: 'by statistics only'}
            else {status: 'incomparable', reason: 'no values or statistics were recorded'}
        end as verdict,
        -- The metrics of equal tensors are known without reading them.
        case when is_identical and not is_raw then 0 end as if_identical
    from evidence
)

select
    judged.* exclude (
        verdict, mismatch_count, nonfinite_mismatch_count, first_mismatch_idx, max_abs_error, max_rel_error
    ),
    verdict.status,
    nullif(
        concat_ws(
            '; ',
            verdict.reason,
            case when obstacle is null and a.dtype <> b.dtype then format('{} against {}', b.dtype, a.dtype) end,
            case when obstacle is null and not same_bits and has_padding then 'padding may be included' end
        ),
        ''
    ) as reason,
    {
        cosine_similarity: case
            when if_identical = 0 or sum_squares_a = 0 and sum_squares_b = 0 or finite_count > 0 and a.numel = 1 then 1
            when sum_squares_a = 0 or sum_squares_b = 0 then 'NaN'::double
            when finite_count > 0 then greatest(-1, least(1, sum_products / sqrt(sum_squares_a) / sqrt(sum_squares_b)))
        end,
        max_abs_error: coalesce(if_identical, max_abs_error),
        mean_abs_error: coalesce(if_identical, sum_error / finite_count / unit),
        max_rel_error: coalesce(if_identical, max_rel_error, 0 * sum_squares_a),
        mean_rel_error: coalesce(if_identical, sum_rel_error / finite_count, 0 * sum_squares_a),
        accumulated_rel_error: coalesce(if_identical, sum_rel_error, 0 * sum_squares_a),
        rel_euclidean_distance: coalesce(
            if_identical, if(sum_squares_a = 0, 0, sqrt(sum_error_squares / sum_squares_a))
        ),
        rms_error: coalesce(if_identical, sqrt(sum_error_squares / finite_count) / unit),
        kl_divergence: case
            when finite_count > 0 then greatest(0, sum_surprise / sum_shares_b + ln(sum_shares_a / sum_shares_b))
            else if_identical
        end,
        mean_a: a.mean_value,
        mean_b: b.mean_value,
        std_a: internal.deviation(a),
        std_b: internal.deviation(b),
        mismatch_count: coalesce(if_identical, mismatch_count),
        nonfinite_mismatch_count: coalesce(if_identical, nonfinite_mismatch_count),
        first_mismatch_idx: first_mismatch_idx,
        rtol: rtol,
        atol: atol
    } as metrics
from judged;
