-- `internal.judged_launches`, with the kind of failure and the signature. It is `faults` with its lines still attached.
--
-- @stored per run
-- @needs internal.failed_launches
create view internal.fault_details as
with cores as (
    select
        fault_id,
        list_sort(list_distinct(flatten(list(distinct list_zip(core.error_bits, core.error_names))))) as named_bits,
        arg_min(core.record_no, (coalesce(len(core.error_bits), 0) = 0, core_no)) as record_no,
        min(core.sub_error_type) < 4 as has_trapped,
        -- A core whose code was cut off may be the one that failed. Most of a 910B's bits stand in its extend line.
        bool_and(
            coalesce(len(core.error_bits) = 0, false)
            and (core.generation is distinct from 'stars' or core.origin = 'firmware'
                or contains(core.message, chr(10)))
        ) filter (coalesce(core.error_code, core.core_id) is not null) as has_no_bits
    from internal.launch_cores
    group by fault_id
),

summed as (
    select
        launch.*,
        internal.base_kernel(failure.kernel_name) as base_kernel,
        coalesce(named_bits, []) as named_bits,
        main_record,
        has_trapped,
        has_no_bits,
        internal.result_kind(result.code) as reported_kind
    from internal.judged_launches as launch
    left join cores using (fault_id)
    left join (select run_id, record_no, core as main_record from internal.core_records as core)
        using (run_id, record_no)
),

-- A core with no error bit either trapped or was stopped by the watchdog, and the runtime calls a trap an exception.
kinds as (
    select
        * exclude (named_bits, has_trapped, has_no_bits),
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
