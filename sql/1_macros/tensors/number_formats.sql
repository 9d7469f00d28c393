-- One row per type: how to read an element out of `tensor_values.words`. An element fills a lane of a word. Its `low`
-- bits count steps from a base, and the `top` bits above them choose base and step from `scales`. That covers integers
-- and floats alike, and spares a branch per element.
create view internal.number_formats as
with wide_floats (names, exponent_bits, mantissa_bits) as (
    values (['float16', 'complex32'], 5, 10), (['bfloat16'], 8, 7),
    (['float32', 'complex64'], 8, 23), (['float64', 'complex128'], 11, 52)
),

narrow_floats (name, exponent_bits, mantissa_bits, bias) as (
    values ('float8_e5m2', 5, 2, 15), ('float8_e4m3fn', 4, 3, 7), ('float6_e3m2', 3, 2, 3),
    ('float6_e2m3', 2, 3, 1), ('float4_e2m1', 2, 1, 1), ('float4_e1m2', 1, 2, 1)
),

-- 'raw' stands for every type that is not named here.
integers (names, bits, is_signed) as (
    values (['int8', 'qint8', 'dual_sub_int8'], 8, true), (['int16', 'qint16'], 16, true),
    (['int32', 'qint32'], 32, true), (['int64'], 64, true), (['int4'], 4, true), (['int2'], 2, true),
    (['uint8', 'quint8', 'dual_sub_uint8', 'uint2', 'uint1', 'raw'], 8, false), (['uint16', 'quint16'], 16, false),
    (['uint32'], 32, false), (['uint64', 'resource'], 64, false)
),

wide_tops as (
    select
        *,
        unnest(range(2 << exponent_bits)) as top,
        1 - 2 * (top >> exponent_bits) as sign,
        top % (1 << exponent_bits) as exponent,
        pow(2, greatest(exponent, 1) - (1 << (exponent_bits - 1)) + 1 - mantissa_bits) as step,
        if(exponent + 1 = 1 << exponent_bits, 'Infinity', least(exponent, 1) * pow(2, mantissa_bits) * step) as base
    from wide_floats
),

narrow_codes as (
    select
        *,
        unnest(range(2 << (exponent_bits + mantissa_bits))) as code,
        1 - 2 * (code >> (exponent_bits + mantissa_bits)) as sign,
        (code >> mantissa_bits) % (1 << exponent_bits) as exponent,
        code % (1 << mantissa_bits) as mantissa
    from narrow_floats
),

byte_values as (
    select
        name,
        code,
        sign * case
            when name = 'float8_e4m3fn' and code % 128 = 127 or name = 'float8_e5m2' and code % 128 > 124 then 'NaN'
            when name = 'float8_e5m2' and code % 128 = 124 then 'Infinity'
            else (least(exponent, 1) + mantissa / (1 << mantissa_bits)) * pow(2, greatest(exponent, 1) - bias)
        end as value
    from narrow_codes
    union all
    select 'float8_e8m0', code, if(code = 255, 'NaN', pow(2, code - 127)) from range(256) as codes (code)
    union all
    select 'bool', code, least(code, 1) from range(256) as codes (code)
    union all
    select 'hifloat8', code, value from internal.hifloat8_values
),

formats as (
    select
        names,
        1 + exponent_bits + mantissa_bits as lane_bits,
        mantissa_bits as low_bits,
        list({base: sign * base, step: sign * step} order by top) as scales,
        false as is_integer
    from wide_tops
    group by all
    union all
    select [name], 8, 0, list({base: value, step: if(signbit(value), -1, 1)} order by code), name = 'bool'
    from byte_values
    group by name
    union all
    -- Words are signed, so an int64 is read as it stands.
    select
        names,
        greatest(bits, 8),
        low_bits,
        [{base: 0, step: 1}, {base: if(is_signed, -1, 1) * pow(2, bits - 1), step: 1}][:if(low_bits = 64, 1, 2)],
        true
    from (select *, if(is_signed and bits = 64, 64, bits - 1) as low_bits from integers)
)

select
    names,
    scales,
    {
        lane_bits: lane_bits::bigint,
        low_bits: low_bits::bigint,
        low_mask: (if(low_bits = 64, 0, 1::hugeint << low_bits) - 1)::bigint,
        top_mask: len(scales) - 1,
        first_scale: (sum(len(scales)) over (order by names) - len(scales) + 1)::bigint,
        is_integer: is_integer
    } as format
from formats;
