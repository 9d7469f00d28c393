-- Whether two chips may be of one model. An unknown one agrees with any, and `910B` with `Ascend910B3`.
create macro internal.same_soc(one, other) as
coalesce(
    starts_with(regexp_replace(lower(one), '^ascend ?', ''), regexp_replace(lower(other), '^ascend ?', ''))
    or starts_with(regexp_replace(lower(other), '^ascend ?', ''), regexp_replace(lower(one), '^ascend ?', '')),
    true
);
