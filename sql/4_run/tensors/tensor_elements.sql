-- One row per element of a tensor. The tensor's values must be stored. If its type is unknown, each row is one byte.
--
-- idx: Row-major index, from 0.
-- value: The value. For a complex element: its real part. Integers larger than 2^53 are rounded; see `int_value`.
-- int_value: The exact value of an integer or bool; null for other types.
-- imag_value: The imaginary part of a complex element; null for other types.
create macro tensor_elements(tensor_id) as table
with chunks as (
    -- Renamed, so that a caller's own column `tensor_id` can be the argument.
    select * from (select stored.tensor_id as chunk_of, stored.* exclude (tensor_id) from tensor_values as stored)
    where chunk_of = tensor_id
),

places as (
    select
        first_idx,
        words,
        book.scales,
        internal.number_format(book.formats, dtype) as format,
        coalesce(dtype like 'complex%', false) as is_complex,
        unnest(range(numel)) as place
    from chunks
    cross join internal.number_formats_row as book
),

lanes as (
    select
        first_idx + place as idx,
        format,
        scales,
        is_complex,
        place * format.lane_bits * (1 + is_complex::int) as first_bit,
        internal.number_lane(words, first_bit) as lane,
        internal.number_lane(words, first_bit + format.lane_bits) as next_lane
    from places
),

scaled as (
    select
        *,
        internal.number_scale(scales, format, lane) as scale,
        internal.number_scale(scales, format, next_lane) as next_scale
    from lanes
)

select
    idx,
    internal.number_value(scale, lane & format.low_mask) as value,
    case when format.is_integer then internal.exact_integer(scale, lane & format.low_mask) end as int_value,
    case when is_complex then internal.number_value(next_scale, next_lane & format.low_mask) end as imag_value
from scaled;
