-- `internal.judged_launches`, with the kind of failure and the signature. It is `faults` with its lines still attached.
--
-- @stored per run
create view internal.fault_details as
with summed as (
    select
        *,
        internal.base_kernel(failure.kernel_name) as base_kernel,
        list_sort(list_distinct(flatten([list_zip(it.error_bits, it.error_names) for it in records]))) as named_bits,
        [it for it in records if len(it.error_bits) > 0] || records as telling_first,
        list_min([it.sub_error_type for it in records]) < 4 as has_trapped,
        -- A core whose code was cut off may be the one that failed. Most of a 910B's bits stand in its extend line.
        list_bool_and([
            coalesce(len(it.error_bits) = 0, false)
            and (it.generation is distinct from 'stars' or it.origin = 'firmware' or contains(it.message, chr(10)))
            for it in records if coalesce(it.error_code, it.core_id) is not null
        ]) as has_no_bits,
        internal.result_kind(result.code) as reported_kind
    from internal.judged_launches
),

-- A core with no error bit either trapped or was stopped by the watchdog, and the runtime calls a trap an exception.
kinds as (
    select
        * exclude (named_bits, telling_first, has_trapped, has_no_bits),
        telling_first[1] as main_record,
        [bit[1] for bit in named_bits] as error_bits,
        [coalesce(bit[2], 'bit_' || bit[1]) for bit in named_bits] as error_names,
        case
            when len(named_bits) > 0 then 'exception'
            when reported_kind = 'timeout' then 'timeout'
            when has_trapped or has_no_bits and reported_kind = 'exception' then 'trap'
            when has_no_bits then coalesce(reported_kind, 'timeout_or_trap')
            else coalesce(reported_kind, 'unknown')
        end as kind
    from summed
)

select
    *,
    concat_ws(
        ':',
        -- Only the offset tells one kernel that has no name from another.
        coalesce(
            base_kernel,
            'unknown@' || internal.hex_text(internal.code_offset(main_record.pc_current, main_record.pc_start)),
            'unknown'
        ),
        kind,
        nullif(array_to_string(error_names, '+'), '')
    ) as signature
from kinds;
