-- `internal.number_value` of an integer, without rounding.
create macro internal.exact_integer(scale, low) as
scale.base::hugeint + low;
