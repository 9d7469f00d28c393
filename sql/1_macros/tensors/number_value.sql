-- A number, from its base and step and its low bits.
create macro internal.number_value(scale, low) as
case when isinf(scale.base) and low > 0 then 'NaN'::double else scale.base + low * scale.step end;
