-- Whether an operator may give another result on equal inputs, by design.
create macro internal.is_random(op_type, other_arguments) as
coalesce(
    regexp_matches(op_type, '(?i)^rand|random|bernoulli|multinomial|gumbel|^(uniform|normal|exponential|poisson)_?$')
    or regexp_matches(op_type, '(?i)drop_?out') and not contains(lower(op_type), 'domask')
    and not regexp_matches(coalesce(other_arguments, ''), '(^|, )((1|p)=0(\.0)?|(2|train|training)=False)(,|$)')
    or regexp_matches(other_arguments, 'keep_prob=0\.|dropout_p=0\.\d*[1-9]'),
    false
);
