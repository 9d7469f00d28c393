-- One row per fault and core that failed. It is `aic_errors`, with repeated records merged and the registers decoded.
-- The fields of a register are null unless its unit set an error bit, because the other registers hold old values.
--
-- fault_id: The fault; joins to `faults`.
-- origin: Where this copy was read: `host`, `console` or `firmware`.
-- generation: The family of the chip: `v1` (310, 310P, 910), `stars` (910B, 910C), `950` or `9201`.
-- chip_id: Physical chip.
-- die_id: Die of that chip.
-- serial_no: The sequence number of the error report on its device.
-- error_code: The first word of error bits. From the 950 on: the number of the first error bit.
-- error_bits: Numbers of the error bits that are set.
-- error_names: The names of those bits. Null for an unknown bit.
-- error_units: The hardware units that set those bits.
-- pc_start: Start of the kernel's code, as printed.
-- pc_current: The program counter when the core stopped. It is already past the instruction that failed.
-- pc_offset: `pc_current` as an offset in the kernel.
-- error_pc: The address of the instruction that failed.
-- error_offset: `error_pc` as an offset in the kernel.
-- error_pc_from: Where `error_pc` comes from. `reported`: the firmware or the runtime gave it. `register`: it was
--   computed from an error register. `current`: it is only `pc_current`, so it is not exact.
-- is_error_pc_sound: True if you can trust `error_pc`. It was reported, or it was computed and lies in the kernel
--   within 4 KiB of `pc_current`.
-- para_base: Device address of the arguments.
-- mte_error_type: Type field of the MTE register.
-- mte_error: That type in words.
-- mte_address: The on-chip address of the copy. It is not the bad address in global memory.
-- vec_address: UB address of the vector instruction.
-- vec_repeat: Its repeat number.
-- ifu_error_type: Type field of the IFU register.
-- ifu_error: That type in words.
-- ifu_address: Address of the failed code fetch.
-- ccu_address: Address in the scalar unit's register.
-- cube_address: Address in the matrix unit's register.
-- biu_address: Address in the bus interface's register.
-- is_complete: False if the record is cut or damaged.
-- message: The record as written.
--
-- @stored per run
-- @needs internal.failed_launches
create view core_errors as
with records as not materialized (
    select
        run_id, case_name, fault_id, device_id, stream_id, task_id, pid, failure.kernel_name as kernel_name,
        core, core_no, cores.reported_pc as copied_pc
    from internal.named_launches join internal.launch_cores as cores using (run_id, fault_id)
),

-- The pc comes from the lowest 32-bit error word that has a unit which keeps one, in the order of this list.
units as (
    select
        fault_id,
        core_no,
        list_sort(list(distinct unit)) as error_units,
        min(bit) filter (bit in (21, 23, 25, 34, 46)) as typed_bit,
        arg_min(
            unit, (if(bit < 145, bit // 32, 5), list_position(['CUBE', 'CCU', 'MTE', 'VEC', 'FIXP', 'SU'], unit))
        ) filter (unit in ('CCU', 'MTE', 'FIXP', 'SU') or unit in ('CUBE', 'VEC') and generation in ('v1', 'stars'))
            as pc_unit
    from (select fault_id, core_no, core.generation as generation, unnest(core.error_bits) as bit from records)
    join internal.error_bits using (generation, bit)
    group by all
),

-- Newer runtimes work out the faulting instruction themselves.
stated as (
    select
        fault_id,
        core_no,
        arg_min(
            {pc: clues.address, pc_offset: clues.pc_offset},
            (internal.seconds_apart(clues.logged_at, core.logged_at), clues.line_no)
        ) as runtime
    from records
    join fault_clues as clues using (run_id, pid, stream_id, task_id)
    where clue = 'error_pc'
        and clues.case_name = core.case_name
        and clues.core_id = core.core_id
        and internal.agrees(clues.core_type, core.core_type)
    group by all
),

registers as (
    select
        records.*,
        typed_bit,
        coalesce(error_units, []) as error_units,
        if(core.generation in ('v1', 'stars'), error_units, []) as decoded_units,
        internal.code_address(core.pc_current) as current,
        coalesce(runtime.pc, copied_pc) as reported_pc,
        runtime.pc_offset as reported_offset,
        case pc_unit
            when 'CUBE' then core.cube_error_info
            when 'CCU' then core.ccu_error_info
            when 'MTE' then core.mte_error_info
            when 'VEC' then core.vec_error_info
            when 'FIXP' then core.fixp_error0
            when 'SU' then core.su_error_info[1]
        end as pc_register,
        case pc_unit
            when 'CUBE' then internal.bit_field(pc_register, 31, 24)
            when 'CCU' then internal.bit_field(pc_register, 30, 23)
            when 'FIXP' then internal.bit_field(core.fixp_error1, 7, 0)
            else internal.bit_field(pc_register, 39, 32)
        end as pc_bits_17_10
    from records
    left join units using (fault_id, core_no)
    left join stated using (fault_id, core_no)
),

-- The failing unit keeps the true low bits of the pc: 9 to 2 in the first generation, and 17 to 2 later.
refined as (
    select
        *,
        (current & ~1023) | (internal.bit_field(pc_register, 7, 0) << 2) as in_same_kib,
        case
            when current = 0 then null
            when core.generation = 'v1' then in_same_kib - if(in_same_kib > current, 1024, 0)
            when core.generation = 'stars' then (in_same_kib & ~(255 << 10)) | (pc_bits_17_10 << 10)
            when core.generation = '950' then (current >> 18 << 18) | (internal.bit_field(pc_register, 15, 0) << 2)
        end as register_pc,
        if('MTE' in decoded_units, core.mte_error_info, null) as mte,
        if('VEC' in decoded_units, core.vec_error_info, null) as vec,
        if('IFU' in decoded_units, core.ifu_error_info, null) as ifu,
        if('CCU' in decoded_units, core.ccu_error_info, null) as ccu,
        if('CUBE' in decoded_units, core.cube_error_info, null) as cube_register,
        if('BIU' in decoded_units, core.biu_error_info, null) as biu
    from registers
)

select
    run_id,
    case_name,
    fault_id,
    kernel_name,
    device_id,
    stream_id,
    task_id,
    pid,
    core.logged_at as logged_at,
    core.origin as origin,
    core.generation as generation,
    core.chip_id as chip_id,
    core.die_id as die_id,
    core.serial_no as serial_no,
    core.core_type as core_type,
    core.core_id as core_id,
    core.block_idx as block_idx,
    core.error_code as error_code,
    core.error_bits as error_bits,
    core.error_names as error_names,
    error_units,
    core.pc_start as pc_start,
    core.pc_current as pc_current,
    internal.code_offset(core.pc_current, core.pc_start) as pc_offset,
    coalesce(reported_pc, try_cast(register_pc as ubigint), core.pc_current) as error_pc,
    coalesce(reported_offset, internal.code_offset(error_pc, core.pc_start)) as error_offset,
    case
        when reported_pc is not null then 'reported'
        when register_pc >= 0 then 'register'
        when current is not null then 'current'
    end as error_pc_from,
    coalesce(
        error_offset is not null and (reported_pc is not null or abs(register_pc - current) <= 4096), false
    ) as is_error_pc_sound,
    core.para_base as para_base,
    internal.bit_field(mte, 26, 24) as mte_error_type,
    mte_errors.meaning as mte_error,
    (internal.bit_field(mte, 22, 8) << 5)::ubigint as mte_address,
    (internal.bit_field(vec, 28, 16) << 5)::ubigint as vec_address,
    internal.bit_field(vec, 15, 8) as vec_repeat,
    internal.bit_field(ifu, 50, 48) as ifu_error_type,
    ifu_errors.meaning as ifu_error,
    (internal.bit_field(ifu, 47, 2) << 2)::ubigint as ifu_address,
    (internal.bit_field(ccu, 22, 8) << 3)::ubigint as ccu_address,
    (internal.bit_field(cube_register, 16, 8) << 9)::ubigint as cube_address,
    internal.bit_field(biu, 24, 0)::ubigint as biu_address,
    core.is_complete as is_complete,
    core.message as message,
    core.part as part,
    core.source as source,
    core.line_no as line_no
from refined
left join internal.transfer_errors as mte_errors
    on mte_errors.bit = typed_bit and mte_errors.error_type = internal.bit_field(mte, 26, 24)
left join internal.transfer_errors as ifu_errors
    on ifu_errors.bit = 20 and ifu_errors.error_type = internal.bit_field(ifu, 50, 48);
