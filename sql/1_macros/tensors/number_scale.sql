-- The base and step of the number in the low bits of `lane`.
create macro internal.number_scale(scales, format, lane) as
scales[format.first_scale + ((lane >> format.low_bits) & format.top_mask)];
