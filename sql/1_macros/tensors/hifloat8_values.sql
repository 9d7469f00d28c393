-- One row per hifloat8 code. After the sign, a prefix says how many of the remaining bits are exponent.
create view internal.hifloat8_values as
with fields as (
    select
        code,
        code % 128 as rest,
        len(list_filter([16, 32, 64, 96], lambda prefix: rest >= prefix)) as exponent_bits,
        least(3, 5 - exponent_bits) as mantissa_bits,
        (rest >> mantissa_bits) % (1 << exponent_bits) as field,
        (1 << exponent_bits) >> 1 as exponent_sign
    from range(256) as codes (code)
)

select
    code,
    if(code < 128, 1, -1) * case
        when code = 0 then 0
        when code = 128 then 'NaN'
        when rest = 111 then 'Infinity'
        when rest < 8 then pow(2, rest - 23)
        else
            pow(2, if(field >= exponent_sign, -field, field + exponent_sign))
            * (1 + rest % (1 << mantissa_bits) / (1 << mantissa_bits))
    end as value
from fields;
