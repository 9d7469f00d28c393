-- One row per error bit that a generation of cores defines.
--
-- generation: As in `aic_errors`.
-- bit: Number of the bit.
-- name: The vendor's name for it.
-- unit: The part of the core that raises it.
-- meaning: In words, composed from the parts of the name.
-- is_hardware: Whether it is an ECC, parity or checksum failure, which no kernel can cause.
create view internal.error_bits as
with worded as (
    select
        *,
        case
            when name like '%fixp%' then 'the fixpipe'
            when unit in ('MTE', 'L1') then 'a data transfer'
            when unit in ('CCU', 'SU') then 'the scalar unit'
            when unit = 'VEC' then 'the vector unit'
            when unit = 'CUBE' then 'the matrix unit'
            else 'the core'
        end as who,
        coalesce(' in ' || upper(nullif(regexp_extract(name, '_(l0[abc]|l1|l2|ub)(_|$)', 1), '')), '') as place
    from internal.error_bit_names
)

select
    generation,
    bit::bigint as bit,
    name,
    unit,
    case
        when regexp_matches(name, 'warn_as_exception|1bit_ecc')
            then 'correctable memory errors came so often that the core stopped'
        when regexp_matches(name, 'ecc_(repeat|other)') then 'ECC errors keep recurring' || place
        when regexp_matches(name, '_ecc|mberr|csw_data') then 'on-chip memory failed its ECC check' || place
        when regexp_matches(name, 'parity|_pty_') then 'on-chip data failed its parity check'
        when regexp_matches(name, 'safety_crc') then 'the core failed its safety checksum'
        when regexp_matches(name, 'ifu_bus_err')
            then 'the core could not fetch its code, as when the binary is gone or a return address is corrupt'
        when regexp_matches(name, 'biu_rdwr_resp|biu_resp_err|ccu_bus_err')
            then who || ' used a global memory address that is not valid, or that did not answer'
        when regexp_matches(name, 'cnt_sw_bus') then 'the bus failed while the core switched tasks'
        when regexp_matches(name, 'timeout|no_resp') then who || ' waited too long'
        when regexp_matches(name, 'hit_trap') then 'the kernel stopped itself, as an assert does'
        when regexp_matches(name, '^ccu_illegal_instr')
            then 'the core met an instruction that it cannot run; a misaligned UB address is the usual cause'
        when regexp_matches(name, 'illegal_instr|_undef')
            then who || ' met an instruction that it cannot run; the binary may be corrupt or for another chip'
        when regexp_matches(name, 'misal|ub_addr_overflow') then who || ' was given a misaligned address' || place
        when regexp_matches(name, 'gdma_read') then 'a copy read beyond the end of its on-chip source'
        when regexp_matches(name, 'gdma_write') then 'a copy wrote beyond the end of its on-chip destination'
        when regexp_matches(name, 'burst_len') then 'a copy was given an invalid block length'
        when regexp_matches(name, 'burst_num') then 'a copy was given an invalid number of blocks'
        when regexp_matches(name, 'ccu_addr_err|gm_addr_ovfl|pc_overflow|out_wr')
            then who || ' formed an address that the hardware cannot use'
        when regexp_matches(name, '_cflt|same_blk')
            then 'two accesses used the same place' || place || ' at the same time'
        when regexp_matches(name, 'div0|div_by_zero') then who || ' divided by zero'
        when regexp_matches(name, 'neg_sqrt') then who || ' took the square root of a value below zero'
        when regexp_matches(name, 'neg_ln') then who || ' took the logarithm of a value below zero'
        when regexp_matches(name, 'inf_nan|nan_inf|invld_input') then who || ' was given a value that is not finite'
        when regexp_matches(name, 'illegal_mask') then 'a vector instruction ran with every mask bit clear'
        when regexp_matches(name, 'ill_mask') then 'a vector instruction ran with an invalid mask'
        when regexp_matches(name, 'call_depth|stack_(addr_)?ovfl') then 'the kernel nested deeper than its stack allows'
        when regexp_matches(name, 'stack_undfl|unexp_join') then 'SIMT threads diverged and did not rejoin properly'
        when regexp_matches(name, 'loop|hwlp') then 'a hardware loop was set up wrongly'
        when regexp_matches(name, 'data_excp') then 'an access touched a range that was being watched'
        when regexp_matches(name, 'set_ovfl') then 'a flag between cores was set more often than it was awaited'
        when regexp_matches(name, 'hset_cnt|waitset') then 'hardware set and wait instructions do not pair up'
        when regexp_matches(name, 'lsu_atomic') then 'a scalar atomic operation met writes that were still in the cache'
        when regexp_matches(name, 'lsu_err') then 'the scalar unit could not reach its stack'
        when regexp_matches(name, 'ktable') then 'the K table was read when empty or written when full'
        when regexp_matches(name, 'col2img') then 'col2img was given invalid sizes or positions'
        when regexp_matches(name, 'wino|cov_pad|_[wh]_size|_dws?_')
            then 'a convolution load was given invalid sizes or padding'
        when regexp_matches(name, '(read|rd)_.*(ov|oob)') then who || ' read out of bounds' || place
        when regexp_matches(name, '(write|wr)_.*(ov|oob)') then who || ' wrote out of bounds' || place
        when regexp_matches(name, 'wrap_around|overflow|obound|mpu_err') then who || ' went out of bounds' || place
        when regexp_matches(name, 'aipp|xgamma|hebc') then 'image processing was set up wrongly'
        when regexp_matches(name, 'unzip|comp$') then 'compressed data or its index is inconsistent'
        when regexp_matches(name, 'fmap|fsize|fm_size|3d_size|stride|padding_cfg|chn|_k_m_|smallk')
            then 'load3d was given invalid sizes or positions'
        when regexp_matches(name, 'ub_size_cfg') then 'the kernel asked for more UB than there is'
        when regexp_matches(name, 'vms_unsort') then 'a merge was given unsorted lists'
        when regexp_matches(name, 'num_mismatch|num_exceed|_order|ill_issue|instr_padding|seq_err|next_task')
            then who || ' met an invalid instruction sequence'
        when regexp_matches(name, '_cfg|sqzn|out_range') then who || ' was given invalid parameters'
        else who || ' reported an internal fault'
    end as meaning,
    regexp_matches(name, '_ecc|mberr|csw_data|parity|_pty_|safety_crc|warn_as_exception') as is_hardware
from worded;
