-- The Euclidean distance between two tensors, estimated from their `position_sums`; null if either has none.
-- `list_distance` would do, but after a join it can fail on null items that belong to no row.
create macro internal.estimated_distance(sums_a, sums_b) as
sqrt(
    pow(sums_a[1] - sums_b[1], 2) + pow(sums_a[2] - sums_b[2], 2)
    + pow(sums_a[3] - sums_b[3], 2) + pow(sums_a[4] - sums_b[4], 2)
) / 2;
