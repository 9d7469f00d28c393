-- How far the `figures` of a tensor are from earlier ones, in tolerances of its type: 0 if they are the same, and above
-- 1 only if some element must have moved beyond its tolerance. The position sums, which also see values that changed
-- place, only estimate the distance, so they get twice the room. Another checksum says nothing of the distance, and
-- counts as five tolerances: more than night-to-night noise is ever taken to be.
create macro internal.tensor_distance(now, before) as
case
    when before is null then null
    when now.dtype <> before.dtype or now.numel <> before.numel or now.shape <> before.shape then 'inf'::double
    when now.digest = before.digest then 0
    when now.digest <> before.digest and now.rtol = 0 and now.atol = 0 then 'inf'::double
    when
        internal.same_bits(now, before) is null
        and coalesce(now.min_value + before.min_value, now.max_value + before.max_value, now.l2_norm + before.l2_norm,
            now.mean_value + before.mean_value) is null
        and (now.checksum is not null or before.checksum is not null or now.name is not null)
        then null
    else greatest(
        case
            when internal.same_bits(now, before) is not false then 0
            when now.is_strict and (now.digest is null or before.digest is null) then 5
            else 1e-9
        end,
        internal.in_tolerances(now.min_value - before.min_value, now.atol + now.rtol * abs(before.min_value)),
        internal.in_tolerances(now.max_value - before.max_value, now.atol + now.rtol * abs(before.max_value)),
        internal.in_tolerances(
            now.mean_value - before.mean_value,
            now.atol + now.rtol * coalesce(
                before.l2_norm / sqrt(before.numel), greatest(abs(before.min_value), abs(before.max_value))
            )
        ),
        internal.in_tolerances(
            greatest(
                abs(now.l2_norm - before.l2_norm),
                internal.estimated_distance(now.position_sums, before.position_sums) / 2
            ),
            now.atol * sqrt(coalesce(before.numel, 1)) + now.rtol * before.l2_norm
        )
    )
end;
