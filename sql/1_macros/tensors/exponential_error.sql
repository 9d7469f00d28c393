-- The relative error that an exponential inside an operator of this type makes of the errors `given` in its inputs.
create macro internal.exponential_error(op_type, given) as
case
    when regexp_matches(op_type, '(?i)softmax|exp(m1|2)?_?$|sigmoid|tanh|sin_?$|cos_?$|entropy') then given.peak_size
    when regexp_matches(op_type, '(?i)attention|attn') then 4 * greatest(given.peak, given.spread)
    else 0
end;
