-- How far the `figures` of a tensor are from earlier ones, in tolerances of its type: 0 if they are the same, and above
-- 1 only if some element must have moved beyond its tolerance. The position sums, which also see values that changed
-- place, only estimate the distance, so they get twice the room.
create macro internal.tensor_distance(now, before) as
case
    when before is null then null
    when now.dtype <> before.dtype or now.numel <> before.numel or now.shape <> before.shape then 'inf'::double
    when now.digest = before.digest then 0
    when now.digest <> before.digest and before.rtol = 0 then 'inf'::double
    else greatest(
        if(now.digest <> before.digest, 1e-9, 0),
        internal.in_tolerances(now.min_value - before.min_value, before.atol + before.rtol * abs(before.min_value)),
        internal.in_tolerances(now.max_value - before.max_value, before.atol + before.rtol * abs(before.max_value)),
        internal.in_tolerances(
            now.mean_value - before.mean_value,
            before.atol + before.rtol * coalesce(
                before.l2_norm / sqrt(before.numel), greatest(abs(before.min_value), abs(before.max_value))
            )
        ),
        internal.in_tolerances(
            greatest(
                abs(now.l2_norm - before.l2_norm),
                internal.estimated_distance(now.position_sums, before.position_sums) / 2
            ),
            before.atol * sqrt(coalesce(before.numel, 1)) + before.rtol * before.l2_norm
        )
    )
end;
