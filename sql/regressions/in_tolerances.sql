-- A gap as a multiple of a tolerance, which may be zero.
create macro internal.in_tolerances(gap, tolerance) as
case when gap = 0 then 0 when tolerance = 0 and gap > 0 then 'inf'::double else gap / tolerance end;
