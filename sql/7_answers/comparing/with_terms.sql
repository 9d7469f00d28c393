-- The rows of the table `pairs_name`, which has `role`, the reference `a` and the tested `b` (`comparables.facts`),
-- and how each pair is to be compared: `obstacle` says why it cannot be, `needs_values` that elements decide.
-- `asked_rtol` and `asked_atol`, where not null, replace the tolerances of the settings and of the type.
create macro internal.with_terms(pairs_name, asked_rtol := null, asked_atol := null) as table
with tolerant as (
    select
        pair.*,
        coalesce(greatest(of_a.rtol, of_b.rtol), 0) as rounding,
        coalesce(greatest(of_a.atol, of_b.atol), 0) as type_atol,
        -- A share of an index or a count means nothing.
        coalesce(if(rounding > 0, asked_rtol::double, null), b.stated.rtol, a.stated.rtol) as stated_rtol,
        coalesce(if(b.dtype = 'bool', null, asked_atol::double), b.stated.atol, a.stated.atol) as stated_atol,
        internal.same_bits(a, b) as bits_agree,
        coalesce(bits_agree, false) as same_bits,
        coalesce(a.may_include_padding or b.may_include_padding, false) as has_padding,
        -- Bytes of no known meaning get a digest, but no statistics.
        a.digest is not null and a.nan_count is null or b.digest is not null and b.nan_count is null as is_raw
    from query_table(pairs_name) as pair
    left join internal.tolerances as of_a on a.dtype = of_a.dtype
    left join internal.tolerances as of_b on b.dtype = of_b.dtype
)

select
    * exclude (type_atol, stated_rtol, stated_atol),
    coalesce(stated_rtol, rounding) as rtol,
    -- A fixed allowance would pass any error in a tensor of tiny values, such as a gradient.
    coalesce(stated_atol, if(a.peak > 0, greatest(least(type_atol, rounding * a.peak), type_atol / 1e4), type_atol))
    as atol,
    coalesce(greatest(stated_rtol, stated_atol) > 0, false) as is_tolerance_stated,
    case
        when has_padding and a.format is distinct from b.format
            then format('layouts {} and {} could not be converted', coalesce(a.format, '?'), coalesce(b.format, '?'))
        when list_filter(a.shape, lambda size: size <> 1) <> list_filter(b.shape, lambda size: size <> 1)
            then format('shape {} became {}', a.shape, b.shape)
        when a.numel <> b.numel then format('{} elements became {}', a.numel, b.numel)
        when same_bits then null
        when role in ('workspace', 'buffer') then 'scratch memory holds old values'
        when a.is_leftover or b.is_leftover then 'leftover memory, which nothing had filled yet'
        when
            a.dtype is distinct from b.dtype
            and (is_raw or (a.dtype like 'complex%') <> (b.dtype like 'complex%'))
            then format('type {} became {}', coalesce(a.dtype, 'unknown'), coalesce(b.dtype, 'unknown'))
    end as obstacle,
    coalesce(obstacle is null and not same_bits and not is_raw and a.has_values and b.has_values, false)
    as needs_values,
    -- Brings float64 values to a size whose squares stay in range.
    pow(2, -floor(log2(greatest(a.peak, b.peak, 1e-300)))) as unit
from tolerant;
