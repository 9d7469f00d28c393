-- A dumped input holds NaN or Inf. Negative infinity alone may be an attention mask.
--
-- @adds to internal.found
-- @order 100
create view internal.nonfinite_input as
select
    fault_id,
    if(list_bool_and([it.nan_count = 0 and it.inf_count = it.neg_inf_count for it in bad]), 'possible', 'likely')
        as confidence,
    'The kernel was given bad values: ' || array_to_string(counts, '; ') || '.' as detail,
    [{source: dump.source, line_no: null::bigint, text: it} for it in counts] as evidence,
    'Find the operator that produced them: dump the run''s operators and query first_nonfinite.' as next_step
from (
    select
        *,
        [it for it in dump.tensors if it.role = 'input' and it.is_trusted and it.nan_count + it.inf_count > 0] as bad,
        [
            concat(
                'input ', it.slot, ' holds ',
                concat_ws(' and ', nullif(it.nan_count, 0) || ' NaN', nullif(it.inf_count, 0) || ' Inf'),
                ' among ', it.numel, ' values', ', the first at index ' || it.first_bad_idx
            )
            for it in bad[:3]
        ] as counts
    from internal.fault_context
)
where len(bad) > 0;
