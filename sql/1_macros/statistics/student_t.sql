-- The quantile of Student's t that is as rare as `z` is for normal noise. From 4 degrees of freedom on, it is within 6%
-- for a z of 3 to 4.
create macro internal.student_t(z, freedom) as sqrt(freedom * (exp(least(z * z / (freedom - 0.35), 600)) - 1));
