-- True unless both lists have items and share none.
create macro internal.overlaps_with(one, other) as
coalesce(len(one) = 0 or len(other) = 0 or list_has_any(one, other), true);
