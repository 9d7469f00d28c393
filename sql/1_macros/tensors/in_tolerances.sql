-- A gap as a multiple of a tolerance, which may be zero: the result is then infinite.
create macro internal.in_tolerances(gap, tolerance) as
if(gap = 0, 0, abs(gap) / tolerance::double);
