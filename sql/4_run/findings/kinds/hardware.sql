-- An ECC or parity bit is set, or the runtime reported a fault of the device itself.
--
-- @adds to internal.found
-- @order 10
create view internal.hardware as
select
    fault_id,
    'likely' as confidence,
    concat(
        'The kernel met a hardware fault', ' on chip ' || chip_id, ', die ' || die_id, ': ',
        rtrim(
            coalesce(
                nullif(array_to_string([it.meaning for it in broken], '; '), ''), ras.text, memory_fault.meaning,
                'the runtime reports a device fault'
            ),
            '.'
        ),
        '.'
    ) as detail,
    [
        it for it in [
            internal.quoted(core, core.message),
            internal.quoted(ras, ras.message),
            internal.quoted(memory_fault, concat_ws(': ', 'result ' || memory_fault.code, memory_fault.meaning))
        ]
        if it.source is not null
    ] as evidence,
    'Run the case on another card, and check this one with `npu-smi info -t health` and the card_health view.'
        as next_step
from (
    select
        *,
        [it for it in bits if it.is_hardware] as broken,
        [it for it in cores if list_has_any(it.error_bits, [flagged.bit for flagged in broken])][1] as core,
        [it for it in clues if it.clue = 'ras_fault'][1] as ras
    from internal.fault_context
)
where len(broken) > 0 or ras is not null or memory_fault is not null;
