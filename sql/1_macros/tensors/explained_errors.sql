-- The errors (as in `internal.measured_pairs`) that an operator's output may have through no fault of its own, if what
-- it read was off by `given`, and `rounding` is one step of the coarsest type involved.
--
-- Any operator may double what it is given, and add two steps of rounding. Beyond that:
-- - picking a few elements concentrates their error;
-- - where terms cancel, the result shrinks but their absolute error stays;
-- - an exponential turns absolute error into relative error, and attention takes one of products;
-- - noise hardly changes the norm, so a change of the norm is explained by little else than one in the inputs.
create macro internal.explained_errors(op_type, tensor, given, rounding) as
{
    peak: 2 * (rounding + greatest(
        given.peak, given.spread,
        if(internal.sums_terms(op_type), given.peak_size / nullif(tensor.peak, 0), 0),
        internal.exponential_error(op_type, given)
    )),
    spread: 2 * (rounding + greatest(
        given.spread, least(given.peak, given.spread * sqrt(given.numel / greatest(tensor.numel, 1))),
        if(internal.sums_terms(op_type), given.spread_size / nullif(tensor.l2_norm, 0), 0),
        internal.exponential_error(op_type, given)
    ))
};
