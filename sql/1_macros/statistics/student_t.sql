-- The quantile of Student's t that is as rare as `z` is for normal noise. It is an approximation: within 2% from 4
-- degrees of freedom on, at a tail of 1 in 10,000.
create macro internal.student_t(z, freedom) as sqrt(freedom * (exp(least(z * z / (freedom - 0.35), 600)) - 1));
