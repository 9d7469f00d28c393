-- How the `figures` of a tensor changed, in words.
create macro internal.drift_text(now, before) as
case
    when now.dtype <> before.dtype then format('changed type from {} to {}', before.dtype, now.dtype)
    when now.shape <> before.shape then format('changed shape from {} to {}', before.shape::varchar, now.shape::varchar)
    when now.numel <> before.numel then format('went from {} to {} elements', before.numel, now.numel)
    when now.position_sums <> before.position_sums
        and now.min_value = before.min_value and now.max_value = before.max_value
        and abs(now.l2_norm - before.l2_norm) <= 1e-9 * before.l2_norm
        and abs(now.mean_value - before.mean_value) <= 1e-9 * before.l2_norm then 'holds its values in other places'
    when abs(now.l2_norm - before.l2_norm) > before.rtol * before.l2_norm
        then format('moved (norm {:.6g}, was {:.6g})', now.l2_norm, before.l2_norm)
    when abs(now.max_value - before.max_value) > before.rtol * abs(before.max_value)
        then format('moved (maximum {:.6g}, was {:.6g})', now.max_value, before.max_value)
    when abs(now.min_value - before.min_value) > before.rtol * abs(before.min_value)
        then format('moved (minimum {:.6g}, was {:.6g})', now.min_value, before.min_value)
    when now.checksum <> before.checksum and now.digest is null
        then format('has other bits (checksum {}, was {})',
            split_part(now.checksum, ':', 2), split_part(before.checksum, ':', 2))
    when now.mean_value <> before.mean_value
        then format('moved (mean {:.6g}, was {:.6g})', now.mean_value, before.mean_value)
    else 'changed'
end;
