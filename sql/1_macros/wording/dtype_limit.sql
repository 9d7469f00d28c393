-- The largest value of a type of 16 bits or more; null for any other, where large values are ordinary.
create macro internal.dtype_limit(dtype) as
case dtype
    when 'float16' then 65504
    when 'bfloat16' then 3.39e38
    when 'float32' then 3.4e38
    when 'float64' then 1.79e308
    when 'int16' then 2 ** 15
    when 'uint16' then 2 ** 16
    when 'int32' then 2 ** 31
    when 'uint32' then 2 ** 32
    when 'int64' then 2 ** 63
    when 'uint64' then 2 ** 64
end;
