-- The distance between two times; null if either is unknown.
create macro internal.seconds_apart(one, other) as abs(epoch(one - other));
