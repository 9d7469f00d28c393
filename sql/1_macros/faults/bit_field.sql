-- Bits `high` down to `low` of a register.
create macro internal.bit_field(register, high, low) as
((register >> low::ubigint) & ((1::ubigint << (high - low + 1)::ubigint) - 1::ubigint))::bigint;
