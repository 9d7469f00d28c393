-- One row per inexact type. A value is close to a reference if they differ by at most `atol + rtol * abs(reference)`.
-- Other types must be equal. Each allows at least one step of rounding.
create view internal.tolerances as
select dtype, rtol::double as rtol, atol::double as atol
from (
    values
    ('float64', 1e-7, 1e-7),
    ('complex128', 1e-7, 1e-7),
    ('float32', 1e-5, 1e-5),
    ('complex64', 1e-5, 1e-5),
    ('float16', 1e-3, 1e-3),
    ('complex32', 1e-3, 1e-3),
    ('bfloat16', 8e-3, 1e-3),
    ('float8_e4m3fn', 0.125, 2e-3),
    ('hifloat8', 0.125, 2e-3),
    ('float8_e5m2', 0.25, 1e-3),
    ('float6_e2m3', 0.125, 0),
    ('float6_e3m2', 0.25, 0)
) as known (dtype, rtol, atol);
