-- One row per row of the table `entries_name` (`internal.call_entries`), with what the tensor means to its call:
--   is_leftover: it is memory that nothing had filled yet, so its values mean nothing;
--   is_echo: it is a collective's send buffer, listed again among the outputs;
--   bears_flag: it is an output of a call that the device flagged, or an input of one that has no output;
--   is_about_to_be_masked: its call fills in some of its values, so NaN in it is expected;
--   call_order: `sequence_no`, but in order of time;
--   exchange_key: equal for what all ranks sent and were delivered in one collective;
--   saved_inputs: stands for what a backward call reads from its forward call;
--   has_hidden_inputs: its call also reads earlier results that are not listed as its inputs, as a module does;
--   blind_spot: why equal inputs would not prove that its call made a difference.
create macro internal.call_tensors(entries_name) as table
with entries as not materialized (from query_table(entries_name)),

-- A view of leftover memory is leftover memory.
unfilled_views as (
    select distinct viewed.dump_id, viewed.sequence_no, true as is_unfilled_view
    from entries as viewed
    semi join (from entries where is_unfilled and role = 'output') as fresh
        on viewed.dump_id = fresh.dump_id and viewed.content = fresh.content
        and viewed.sequence_no - fresh.sequence_no between 1 and 8
    where viewed.role = 'input' and viewed.slot = 0 and viewed.op_type in (
        'view', 'view_as', 'reshape', 'flatten', 'squeeze', 'unsqueeze', 't', 'transpose', 'permute', 'contiguous',
        'detach', 'to', '__getitem__', 'narrow', 'chunk', 'split', 'unbind'
    )
),

calls as materialized (
    select
        run_id, job, case_name, dump_id, rank, sequence_no, op_name, other_arguments,
        regexp_matches(op_name, '^(Module|Cell)\.') as is_module,
        regexp_extract(op_name, '\.(forward|backward|parameters_grad)(\.\d+)?$', 1) as pass,
        regexp_replace(op_name, '\.(forward|backward|parameters_grad)(\.\d+)?$', '') as callee,
        bit_xor(hash(role, slot, content)) filter (not is_unfilled) as given,
        bool_and(has_bits) filter (role = 'input') as is_given_known,
        bool_or(role = 'output') as has_outputs
    from entries
    group by run_id, job, case_name, dump_id, rank, sequence_no, op_name, other_arguments
),

-- A backward call also reads what its forward call was given, or what that gave.
forwards as (
    select dump_id, callee, any_value(hash(other_arguments, given)::varchar) as saved
    from calls
    where pass = 'forward' and not is_module and is_given_known
    group by all
),

concluded as (
    select
        dump_id,
        sequence_no,
        has_outputs,
        case
            when pass = 'parameters_grad' then 0.5::double + coalesce(
                max(sequence_no) filter (pass = 'backward') over (partition by dump_id, callee),
                max(sequence_no) filter (pass = 'backward') over (partition by dump_id),
                max(sequence_no) over (partition by dump_id)
            )
            else sequence_no
        end as call_order,
        if(pass = 'backward', saved, null) as saved_inputs,
        is_module or pass = 'parameters_grad' or pass = 'backward' and saved is null as has_hidden_inputs,
        case
            when is_module and bool_and(is_module) over (partition by dump_id) and (
                contains(op_name, 'Parallel') or min(rank) over in_case < max(rank) over in_case
            ) then 'it may take data from other ranks, which only a dump of level L1 or mix shows'
        end as module_blind_spot
    from calls
    left join forwards using (dump_id, callee)
    window in_case as (partition by run_id, job, case_name)
)

select
    run_id,
    tensor_id,
    saved_id,
    is_unfilled or is_unfilled_view is not null or part_played is not distinct from 'leftover' as is_leftover,
    part_played is not distinct from 'echo' as is_echo,
    coalesce(is_flagged and (role = 'output' or not has_outputs), false) as bears_flag,
    op_type is not distinct from 'masked_fill_' and arg_index is not distinct from 0 as is_about_to_be_masked,
    call_order,
    exchange_key,
    saved_inputs,
    has_hidden_inputs,
    coalesce(blind_spot, module_blind_spot) as blind_spot
from entries
inner join concluded using (dump_id, sequence_no)
left join unfilled_views using (dump_id, sequence_no)
left join internal.exchanged_buffers(entries_name) using (run_id, tensor_id);
