-- One row per tensor, however many files record it, with what it means to its operator:
--   is_leftover: it is memory that nothing had filled yet, so its values mean nothing;
--   is_echo: it is a collective's send buffer, listed again among the outputs;
--   bears_flag: it is an output of a call that the device flagged, or an input of one that has no output;
--   is_about_to_be_masked: its call fills in some of its values, so NaN in it is expected;
--   call_order: `sequence_no`, but in order of time;
--   exchange_key: equal for what all ranks sent and were delivered in one collective;
--   saved_inputs: stands for what a backward call reads from its forward call;
--   has_hidden_inputs: its call also reads earlier results that are not listed as its inputs, as a module does;
--   blind_spot: why equal inputs would not prove that its operator made a difference.
create view internal.recorded_tensors as
with call_rows as materialized (from internal.call_entries),

merged as (
    from internal.call_tensors('call_rows')
    union all by name
    select
        *, false as is_leftover, false as is_echo, false as bears_flag, false as is_about_to_be_masked,
        sequence_no as call_order, false as has_hidden_inputs
    from (from internal.attempted_tensors where origin is distinct from 'msprobe')
    anti join call_rows using (run_id, tensor_id)
)

select * replace (
    coalesce(blind_spot, if(internal.is_random(op_type, other_arguments), 'it draws random numbers', null))
    as blind_spot
)
from merged;
