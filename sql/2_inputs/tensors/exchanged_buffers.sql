-- One row per buffer of a collective in the table `entries_name` (`internal.call_entries`), as an input or as an
-- output. `part_played` is
--   sent: an input that goes to other ranks;
--   delivered: an output that came from them;
--   leftover: a receive buffer before the call;
--   echo: a send buffer again, after the call.
-- `exchange_key` is equal for what all ranks sent and were delivered in one collective. Of a delivered buffer,
-- `blind_spot` says which senders the run lacks.
create macro internal.exchanged_buffers(entries_name) as table
with buffers as (
    select
        run_id, job, case_name, dump_id, tensor_id, step, sequence_no, op_type, role, slot, group_ranks, peer_rank,
        old_attempt,
        coalesce(rank, if(len(group_ranks) = 1, group_ranks[1], null)) as own_rank,
        op_type in ('send', 'isend', 'recv', 'irecv', 'batch_isend_irecv') as is_direct,
        internal.buffer_use(
            op_type,
            -- Where only the positions of inputs were stored, the outputs repeat them in order.
            coalesce(passed_as, coalesce(max(arg_index) over (partition by dump_id, sequence_no, slot), slot)::text),
            own_rank = peer_rank
        ) as use
    from query_table(entries_name)
    where regexp_matches(op_name, '^\w*Distributed\.')
),

parts as (
    select
        *,
        case
            when use = 'none' or role = 'input' and use = 'receives' then 'leftover'
            when role = 'input' then 'sent'
            when use = 'sends' then 'echo'
            else 'delivered'
        end as part_played
    from buffers
    where use is not null
),

-- Ranks number their calls apart, but go through the collectives of one group in the same order.
keyed as (
    select
        *,
        case
            when part_played in ('leftover', 'echo') then null
            when is_direct then concat_ws(
                '/', old_attempt, step, if(part_played = 'sent', [own_rank, peer_rank], [peer_rank, own_rank]),
                row_number() over (partition by dump_id, is_direct, part_played, peer_rank order by sequence_no, slot)
            )
            else concat_ws(
                '/', old_attempt, step, op_type, hash(group_ranks),
                dense_rank() over (partition by dump_id, op_type, group_ranks order by sequence_no)
            )
        end as exchange_key,
        case
            when not is_direct and op_type not in ('broadcast', 'scatter') then group_ranks
            when peer_rank is not null then [peer_rank]
        end as senders
    from parts
),

exchanges as (
    select
        run_id, job, case_name, exchange_key,
        any_value(senders) filter (part_played = 'delivered') as wanted,
        coalesce(list(distinct own_rank) filter (part_played = 'sent' and own_rank is not null), []) as present,
        list_sort(list_filter(wanted, lambda sender: not list_contains(present, sender))) as absent
    from keyed
    where exchange_key is not null
    group by run_id, job, case_name, exchange_key
)

select
    run_id,
    tensor_id,
    part_played,
    exchange_key,
    case
        when part_played <> 'delivered' or len(absent) = 0 then null
        when wanted is null then 'it also takes what other ranks sent, and the dump does not say which those are'
        when own_rank is null then 'it also takes what other ranks sent, which is not in the dumps'
        else format('it also takes what {} sent, which is not in the dumps', internal.other_ranks_text(absent))
    end as blind_spot
from keyed
left join exchanges using (run_id, job, case_name, exchange_key);
