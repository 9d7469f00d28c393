"""The vendor's names for the error bits of each generation of cores."""

from collections.abc import Iterator

#: Generations, unit, first bit, and the names of consecutive bits. `-` is an unused bit, and `@` ties a name to one of
#: the generations.
_RUNS = (
    ("v1 stars", "BIU", 0, "biu_l2_read_oob biu_l2_write_oob"),
    ("v1 stars", "CCU", 2, """
        ccu_call_depth_ovrflw ccu_div0 ccu_illegal_instr ccu_loop_cnt_err ccu_loop_err ccu_neg_sqrt ccu_ub_ecc
    """),
    ("v1 stars", "CUBE", 9, """
        cube_invld_input cube_l0a_ecc cube_l0a_rdwr_cflt cube_l0a_wrap_around cube_l0b_ecc cube_l0b_rdwr_cflt
        cube_l0b_wrap_around cube_l0c_ecc cube_l0c_rdwr_cflt cube_l0c_self_rdwr_cflt cube_l0c_wrap_around
    """),
    ("v1 stars", "IFU", 20, "ifu_bus_err"),
    ("v1 stars", "MTE", 21, """
        mte_aipp_illegal_param mte_bas_raddr_obound mte_biu_rdwr_resp mte_cidx_overflow mte_decomp
        mte_f1wpos_larger_fsize mte_fmap_less_kernel mte_fmapwh_larger_l1size mte_fpos_larger_fsize
        mte_gdma_illegal_burst_len mte_gdma_illegal_burst_num mte_gdma_read_overflow mte_gdma_write_overflow mte_comp
        mte_illegal_fm_size mte_illegal_l1_3d_size mte_illegal_stride mte_l0a_rdwr_cflt mte_l0b_rdwr_cflt mte_l1_ecc
        mte_padding_cfg mte_read_overflow mte_rob_ecc mte_tlu_ecc mte_ub_ecc mte_unzip mte_write_3d_overflow
        mte_write_overflow
    """),
    ("v1 stars", "VEC", 49, """
        vec_data_excp_ccu vec_data_excp_mte vec_data_excp_vec vec_div0 vec_illegal_mask vec_inf_nan vec_l0c_ecc
        vec_l0c_rdwr_cflt vec_neg_ln vec_neg_sqrt vec_same_blk_addr vec_ub_ecc vec_ub_self_rdwr_cflt vec_ub_wrap_around
    """),
    ("v1 stars", "BIU", 63, "biu_dfx_err"),
    ("stars", "CCU", 64, "ccu_sbuf_ecc"),
    ("stars", "VEC", 65, """
        vec_col2img_rd_fm_addr_ovflow vec_col2img_rd_dfm_addr_ovfflow vec_col2img_illegal_fm_size
        vec_col2img_illegal_stride vec_col2img_illegal_1st_win_pos vec_col2img_illegal_fetch_pos
        vec_col2img_illegal_k_size
    """),
    ("stars", "CCU", 72, "ccu_inf_nan"),
    ("stars", "MTE", 73, "mte_illegal_schn_cfg mte_atm_addr_misalg"),
    ("stars", "VEC", 75, "vec_instr_addr_misalign vec_instr_illegal_cfg vec_instr_undef"),
    ("stars", "CCU", 78, "ccu_addr_err ccu_bus_err"),
    ("stars", "MTE", 80, """
        mte_err_addr_misalign mte_err_dw_pad_conf_err mte_err_dw_fmap_h_illegal mte_err_wino_l0b_write_overflow
        mte_err_wino_l0b_read_overflow mte_err_illegal_v_cov_pad_ctl mte_err_illegal_h_cov_pad_ctl
        mte_err_illegal_w_size mte_err_illegal_h_size mte_err_illegal_chn_size mte_err_illegal_k_m_ext_step
        mte_err_illegal_k_m_start_pos mte_err_illegal_smallk_cfg mte_err_read_3d_overflow
    """),
    ("stars", "CCU", 94, "ccu_veciq_ecc ccu_dc_data_ecc ccu_dc_tag_ecc ccu_div0_fp ccu_neg_sqrt_fp"),
    ("stars", "SC", 99, "cnt_sw_bus_err"),
    ("stars", "FIXP", 100, """
        fixp_err_instr_addr_misal fixp_err_illegal_cfg fixp_err_read_l0c_ovflw fixp_err_read_l1_ovflw
        fixp_err_read_ub_ovflw fixp_err_write_l1_ovflw fixp_err_write_ub_ovflw fixp_err_fbuf_write_ovflw
        fixp_err_fbuf_read_ovflw
    """),
    ("stars", "SC", 109, "sc_reg_parity_err"),
    ("stars", "MTE", 110, "mte_err_fifo_parity mte_err_waitset"),
    ("stars", "CCU", 112, "ccu_err_parity_err"),
    ("stars", "MTE", 113, "mte_err_cache_ecc"),
    ("stars", "CUBE", 114, "cube_err_hset_cnt_unf cube_err_hset_cnt_ovf"),
    ("stars", "MTE", 116, "mte_err_instr_illegal_cfg mte_err_hebcd mte_err_hebce mte_err_waipp"),
    ("stars", "CCU", 120, "ccu_seq_err ccu_mpu_err ccu_lsu_err ccu_pb_ecc_err"),
    ("stars", "MTE", 124, "mte_ub_wr_ovflw mte_ub_rd_ovflw"),
    ("stars", "CUBE", 126, "cube_illegal_instr"),
    ("stars", "CCU", 127, "ccu_safety_crc_err"),
    ("stars", "MTE", 128, """
        mte_timeout mte_ub_rd_cflt mte_ub_wr_cflt mte_ktable_wr_addr_overflow mte_ktable_rd_addr_overflow
    """),
    ("stars", "CCU", 133, "ccu_ub_rd_cflt ccu_ub_wr_cflt ccu_ub_overflow_err"),
    ("stars", "BIU", 136, "biu_unsplit_err"),
    ("stars", "MTE", 137, "mte_stb_ecc_err mte_aipp_ecc_err"),
    ("stars", "CCU", 139, "ccu_lsu_atomic_err ccu_cross_core_set_ovfl_err"),
    ("stars", "FIXP", 141, "fixp_err_out_write_overflow"),
    ("stars", "CUBE", 142, "cube_err_pbuf_wrap_around"),
    ("stars", "FIXP", 143, "fixp_l0c_ecc"),
    ("stars", "MTE", 144, "mte_err_l0c_rdwr_cflt"),
    ("stars", "VEC", 145, """
        vec_data_excpt_mte vec_data_excpt_su vec_data_excpt_vec vec_instr_timeout vec_instrs_undef vec_instr_ill_cfg
        vec_instr_misalign vec_instr_ill_mask vec_instr_ill_sqzn vec_ub_addr_wrap_around vec_ub_ecc_mberr
        vec_idata_inf_nan vec_div_by_zero vec_valu_neg_ln vec_valu_neg_sqrt vec_vci_idata_out_range vec_ill_vloop_op
        vec_ill_vloop_sreg vec_ld_num_mismatch vec_st_num_mismatch vec_ex_num_mismatch vec_ld_num_exceed_limit
        vec_st_num_exceed_limit vec_ill_instr_padding vec_ill_vga_vpd_order vec_ic_ecc_err vec_biu_resp_err
        vec_pb_ecc_mberr vec_pb_read_no_resp vec_valu_ill_issue vec_err_parity_err
    """),
    ("950 9201", "CUBE", 0, """
        cube_err_l0a_rdwr_cflt@9201 cube_err_l0b_rdwr_cflt@9201 cube_err_l0c_rdwr_cflt@9201 - cube_invld_input
        cube_l0a_wrap_around cube_l0b_wrap_around cube_l0c_wrap_around cube_l0a_ecc cube_l0b_ecc cube_l0c_ecc
        cube_illegal_instr cube_err_hset_cnt_ovf cube_err_hset_cnt_unf cube_err_pbuf_wrap_around cube_err_parity_err
        cube_err_sf_ecc_mb_err cube_err_l0asf_wrap_around@9201 cube_err_l0bsf_wrap_around@9201
    """),
    ("950 9201", "CUBE", 32, """
        cube_instr_undef@9201 cube_instr_ill_cfg@9201 cube_instr_addr_misalign@9201 cube_fm_addr_overflow@9201
        cube_nonbranch_bias_overflow@9201 cube_elw_addr_overflow@9201 cube_kernel_addr_overflow@9201
        cube_fb_addr_overflow@9201 cube_bt_addr_overflow@9201 cube_result_addr_overflow@9201
    """),
    ("950 9201", "MTE", 64, """
        mte_nddma_cache_ecc mte_nddma_reg_buf_ecc mte_l1_ecc mte_cfg_reg_parity mte_l0a_rdwr_cflt@9201
        mte_l0b_rdwr_cflt@9201 - mte_offset_misalign@9201 mte_xgamma_line_seq_wron@9201 mte_read_overflow
        mte_write_overflow mte_bif_cfg_reg_parity@9201 - - mte_instr_illegal_cfg mte_atm_add_addr_misalign
        mte_instr_addr_misalign mte_gdma_read_overflow mte_gdma_write_overflow mte_gdma_illegal_burst_num@9201
        mte_gdma_illegal_burst_len@9201 mte_aipp_illegal_param@9201 mte_err_unzip@9201 mte_xgamma_lb0_ecc@9201
        mte_xgamma_lb1_ecc@9201 mte_err_waipp@9201 mte_stb_ecc mte_aipp_ecc@9201 mte_tagmgr_buf_ecc mte_ub_ecc
        mte_rob_ecc mte_biu_rdwr_resp
    """),
    ("950 9201", "L1", 128, """
        l1_l0a_rdwr_cflt l1_l0b_rdwr_cflt l1_read_2d_overflow l1_write_2d_overflow l1_dws_pad_conf_err@9201
        l1_dws_fmap_h_illegal@9201 l1_wino_l0b_write_overflow@9201 l1_wino_l0b_read_overflow@9201
        l1_wino_l0a_write_overflow@9201 l1_wino_l0a_read_overflow@9201 l1_wino_illegal_v_cov_pad_ctl@9201
        l1_wino_illegal_h_cov_pad_ctl@9201 l1_illegal_w_size@9201 l1_illegal_h_size@9201 l1_illegal_chn_size
        l1_illegal_k_m_ext_step l1_illegal_k_m_start_pos l1_illegal_schn_cfg@9201 l1_illegal_smallk_cfg@9201
        l1_illegal_fm_size l1_illegal_l1_3d_size@9201 l1_illegal_stride l1_padding_cfg l1_read_3d_overflow
        l1_write_3d_overflow l1_bas_raddr_obound@9201 - l1_f1wpos_larger_fsize l1_fmap_less_kernel
        l1_fmapwh_larger_l1size l1_fpos_larger_fsize - l1_err_fifo_parity@9201 fixp_biu_rdwr_resp fixp_stb_ecc_err
        fixp_fbuf_wr_overflow fixp_fbuf_rd_overflow fixp_out_wr_overflow fixp_l1_wr_overflow fixp_l1_rd_overflow
        fixp_l0c_rd_overflow fixp_illegal_cfg fixp_addr_misal fixp_l0c_ecc_err fixp_l0c_rdwr_cflt fixp_write_ub_ovflw
        l1_ub_wr_ovflw l1_waitset_err l1_l1_ecc l1_gdma_read_overflow l1_gdma_write_overflow l1_instr_illegal_cfg
        l1_instr_addr_misalign l1_sc_cfg_parity@9201 l1_fixp_bt_nan_inf@9201
    """),
    ("950 9201", "SC", 192, """
        sc_cnt_sw_bus_err@9201 sc_reg_parity_err@9201 sc_slow_csw_rob_ecc_err@9201 sc_bus_resp_timeout_err
    """),
    ("950 9201", "SU", 256, """
        su_ifu_bus_err_t0 su_ccu_call_depth_ovrflw_t0@950 su_ccu_div0_t0@950 su_ccu_illegal_instr_t0
        su_ccu_neg_sqrt_t0@950 su_ccu_ub_ecc_t0 su_ccu_inf_nan_t0@950 su_ccu_addr_err_t0 su_ccu_bus_err_t0
        su_ccu_dc_data_ecc_t0 su_ccu_dc_tag_ecc_t0 su_ccu_div0_fp_t0@950 su_ccu_neg_sqrt_fp_t0@950
        su_ccu_err_parity_err_t0 su_ccu_seq_err_t0@950 su_ccu_mpu_err_t0 su_ccu_lsu_err_t0@950 su_ccu_pb_ecc_err_t0
        su_ccu_safety_crc_err_t0 su_ccu_lsu_atomic_err_t0@950 su_ccu_cc_set_ovfl_err_t0
        su_safety_1bit_ecc_ovflw_err_t0@950 su_ccu_dc_ssbuf_ecc_t0 su_ifu_bus_pty_err@9201 su_bmu_err@9201 -
        su_hscb_bus_err@9201 su_get_next_task_err@9201 - - su_hit_trap_err_t0 warn_as_exception_t0
        su_ic_ecc_repeat_err@9201 su_ic_ecc_other_err@9201 su_dc_ecc_repeat_err@9201 su_dc_ecc_other_err@9201
    """),
    ("950 9201", "VEC", 320, """
        vec_err_ub_arb_data_excp_mte_t0 vec_err_ub_arb_data_excp_su_t0 vec_err_ub_arb_data_excp_vec_t0 - - -
        vec_err_instr_timeout_t0 vec_err_su_pld_undef_t0 vec_err_su_pld_ill_cfg_t0 vec_err_pc_overflow_t0
        vec_err_instr_undef_t0 vec_instr_illegal_cfg_t0 vec_err_hwlp_stack_ovfl_t0 vec_err_hwlp_instr_num_mismatch_t0
        vec_err_biu_resp_err_t0 vec_err_pb_ecc_mberr_t0 vec_err_idata_inf_nan_t0@950 vec_err_div_by_zero_t0@950
        vec_err_valu_neg_ln_t0@950 vec_err_valu_neg_sqrt_t0@950 vec_err_ub_addr_overflow_t0 vec_ub_wrap_around
        vec_err_ub_ecc_mberr_t0 vec_err_vms_unsort_t0 vec_err_csw_data_t0@950 vec_err_sc_cfg_parity_t0@9201
        vec_err_ub_sb_ecc_repeat_err_t0@9201 vec_err_ub_sb_ecc_other_err_t0@9201 vec_err_ic_ecc_repeat_err_t0@9201
        vec_err_ic_ecc_other_err_t0@9201 - - vec_err_unexp_join_t0@950 vec_err_ub_size_cfg_err_t0
        vec_err_dc_stack_addr_ovfl_t0 vec_err_gm_addr_ovfl_t0 vec_err_dvg_stack_ovfl_t0 vec_err_dvg_stack_undfl_t0
        vec_err_bhu_ecc_mberr_t0 vec_err_mrob_ecc_mberr_t0 vec_err_dcache_tag_mberr_t0 vec_err_dirty_ecc_mberr_t0
        vec_err_vth_id_ecc_mberr_t0 vec_err_mrf_ecc_mberr_t0 vec_err_dvg_ecc_mberr_t0
    """),
)  # fmt: skip


def named_bits() -> Iterator[tuple[str, int, str, str]]:
    """Generation, bit, name and unit."""
    for generations, unit, first_bit, entries in _RUNS:
        for bit, entry in enumerate(entries.split(), first_bit):
            name, _, only_in = entry.partition("@")
            if name != "-":
                yield from ((generation, bit, name, unit) for generation in (only_in or generations).split())
