-- A row-major index as a list of one place for each axis. If the shape is unknown or too small, the index alone.
create macro internal.coordinates(idx, shape) as
case
    when idx is null then null
    when len(shape) > 1 and idx < list_product(shape)
        then list_transform(
            shape, lambda size, axis: idx // list_product([1] || shape[axis + 1:])::bigint % size
        )
    else [idx]
end;
