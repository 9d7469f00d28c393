-- One row per number in the chunks of the table `chunks_name` (`internal.pair_chunks`), whose columns it keeps.
-- A complex element gives two rows. `error` is exact for integers, and null unless both numbers are finite.
create macro internal.element_pairs(chunks_name) as table
-- Each side is narrowed first, so that whichever of them DuckDB chooses to hold has only wanted values.
with side_a as (
    select run_id as run_id_a, tensor_id as tensor_id_a, first_idx, words as words_a
    from tensor_values as stored
    semi join query_table(chunks_name) as wanted
        on stored.run_id = wanted.run_id_a and stored.tensor_id = wanted.tensor_id_a
        and stored.first_idx = wanted.first_idx
),

side_b as (
    select run_id, tensor_id as tensor_id_b, first_idx, words as words_b
    from tensor_values as stored
    semi join query_table(chunks_name) as wanted
        on stored.run_id = wanted.run_id and stored.tensor_id = wanted.tensor_id_b
        and stored.first_idx = wanted.first_idx
),

both_sides as (
    from query_table(chunks_name)
    inner join side_a using (run_id_a, tensor_id_a, first_idx)
    inner join side_b using (run_id, tensor_id_b, first_idx)
),

described as (
    select
        both_sides.*,
        (dtype_a like 'complex%')::bigint as part_bits,
        internal.number_format(book.formats, dtype_a) as format_a,
        internal.number_format(book.formats, dtype_b) as format_b
    from both_sides
    cross join internal.number_formats_row as book
),

lanes as (
    select
        *,
        internal.number_lane(words_a, place * format_a.lane_bits) as lane_a,
        internal.number_lane(words_b, place * format_b.lane_bits) as lane_b,
        format_a.is_integer and format_b.is_integer and greatest(format_a.lane_bits, format_b.lane_bits) = 64 as is_wide
    from (select *, unnest(range(numel << part_bits)) as place from described)
),

scaled as (
    select
        lanes.*,
        internal.number_scale(book.scales, format_a, lane_a) as scale_a,
        internal.number_scale(book.scales, format_b, lane_b) as scale_b,
        lane_a & format_a.low_mask as low_a,
        lane_b & format_b.low_mask as low_b
    from lanes
    cross join internal.number_formats_row as book
),

valued as (
    select *, internal.number_value(scale_a, low_a) as value_a, internal.number_value(scale_b, low_b) as value_b
    from scaled
)

select
    *,
    first_idx + (place >> part_bits) as idx,
    case
        when is_wide then abs(internal.exact_integer(scale_b, low_b) - internal.exact_integer(scale_a, low_a))::double
        when isfinite(value_a) and isfinite(value_b) then abs(value_b - value_a)
    end as error,
    -- DuckDB takes NaN to equal NaN.
    coalesce(error > atol + rtol * abs(value_a), value_a <> value_b) as is_mismatch
from valued;
