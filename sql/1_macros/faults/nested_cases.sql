-- Whether one case folder holds the other, or they are the same.
create macro internal.nested_cases(one, other) as
'' in (one, other) or starts_with(one || '/', other || '/') or starts_with(other || '/', one || '/');
