-- True unless both values are known and differ.
create macro internal.agrees(one, other) as coalesce(one = other, true);
