-- What a comparison needs to know of a row of `tensors`; null for the missing side of an outer join.
create macro internal.comparable(t) as
case when t.tensor_id is not null then {
    run_id: t.run_id, tensor_id: t.tensor_id, dtype: t.dtype, shape: t.shape, format: t.format, numel: t.numel,
    size_bytes: t.size_bytes, may_include_padding: t.may_include_padding, digest: t.digest, has_values: t.has_values,
    min_value: t.min_value, max_value: t.max_value, mean_value: t.mean_value, l2_norm: t.l2_norm,
    nan_count: t.nan_count, inf_count: t.inf_count, position_sums: t.position_sums,
    peak: greatest(abs(t.min_value), abs(t.max_value))
} end;
