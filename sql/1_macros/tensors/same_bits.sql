-- Whether two tensors hold the same bits, by their digests or by checksums of one kind; null if nothing tells.
-- A short checksum can be equal by chance, so it does not outweigh other extremes.
create macro internal.same_bits(a, b) as
case
    when a.dtype is distinct from b.dtype then null
    when a.digest is not null and b.digest is not null then a.digest = b.digest
    when split_part(a.checksum, ':', 1) = split_part(b.checksum, ':', 1)
        then a.checksum = b.checksum and (a.min_value <> b.min_value or a.max_value <> b.max_value) is not true
end;
