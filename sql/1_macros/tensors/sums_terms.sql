-- Whether an operator of this type adds up its inputs, so that they can cancel.
create macro internal.sums_terms(op_type) as
regexp_matches(op_type, '(?i)(^|[^p])add|sub|sum|mean|reduce');
