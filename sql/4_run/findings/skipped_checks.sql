-- One row per fault and possible cause that kdump could not check, because data is missing. A row does not say that
-- this was the cause.
--
-- fault_id: The fault; joins to `faults`.
-- finding: The finding that was not checked.
-- missing: What was not recorded.
-- remedy: How to record it.
-- detail: `missing` and `remedy` in one sentence.
create view skipped_checks as
with remedies as (
    select
        'set ASCEND_DUMP_SCENE=aic_err_norm_dump; keep extra-info/data-dump, and the run and debug logs' as dump_on,
        'set ASCEND_GLOBAL_LOG_LEVEL=1, and ASCEND_HOST_LOG_FILE_NUM=1000 so that no file is dropped' as info_on,
        'keep the device and driver logs, as `asys collect` gathers them' as device_logs,
        'keep the whole console and the host log, ~/ascend/log/debug/plog' as host_log
),

gaps as (
    select
        run_id,
        case_name,
        fault_id,
        [it for it in tensors if it.address is not null] as addressed,
        [it for it in addressed if it.placement = 'unknown'] as unplaced,
        unnest([
            {
                checks: ['code_overwritten', 'hardware'], missing: 'the cores'' records', remedy: host_log,
                applies: len(cores) = 0
            },
            {
                checks: ['timeout'], missing: 'the task''s result code', remedy: host_log,
                applies: kind in ('timeout_or_trap', 'unknown')
            },
            {
                checks: ['kernel_assert'], missing: 'the [ASSERT] line', remedy: host_log,
                applies: kind in ('timeout_or_trap', 'trap') and asserts is null
            },
            {
                checks: ['address_out_of_range', 'use_after_free'], missing: 'tensor addresses', remedy: dump_on,
                applies: len(addressed) = 0
            },
            {
                checks: ['address_out_of_range', 'use_after_free'],
                missing: if(unplaced[1].has_allocations, 'some allocations', 'allocations'),
                remedy: info_on,
                applies: len(unplaced) > 0
            },
            {
                checks: ['gm_out_of_bounds'], missing: 'the page fault', remedy: device_logs,
                applies: 'mte_biu_rdwr_resp' in error_names and page_fault is null
            },
            {
                checks: ['args_overwritten'],
                missing: if(args_after is null, 'argument words', 'argument words before the launch'),
                remedy: dump_on,
                applies: args_after is null or list_bool_or([it.value <> 0 for it in args_before]) is not true
            },
            {
                checks: ['bad_tensor_address'], missing: 'the exception dump''s log lines', remedy: dump_on,
                applies: not list_has_any([it.clue for it in clues], ['dump_file', 'bad_address'])
            },
            {checks: ['missing_memset'], missing: 'the kernel''s JSON', remedy: dump_on, applies: json is null},
            {
                checks: ['nonfinite_input'], missing: 'typed input values',
                remedy: if(
                    dump is null and 'dump_file' in [it.clue for it in clues],
                    'add the exception dump, which was written, to these files', dump_on
                ),
                applies: list_bool_or(
                    [it.role = 'input' and it.is_trusted and it.nan_count is not null for it in dump.tensors]
                ) is not true
            }
        ]) as gap
    from internal.fault_context
    cross join remedies
)

select
    run_id,
    case_name,
    fault_id,
    unnest(gap.checks) as finding,
    gap.missing as missing,
    gap.remedy as remedy,
    'not recorded: ' || gap.missing || '; ' || gap.remedy as detail
from gaps
where gap.applies;
