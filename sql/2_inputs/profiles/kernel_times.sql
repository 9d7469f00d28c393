-- One row per kernel launch in a profile. A launch that several files list has only one row.
--
-- profile: The folder of its profile; joins to `profiles`.
-- rank: The rank, from `profiler_info_<rank>.json` or else from the path. Null if neither has it.
create view kernel_times as
select
    launch.* replace (
        coalesce(aic_mac_ratio, pipes.aic_mac_ratio) as aic_mac_ratio,
        coalesce(aic_scalar_ratio, pipes.aic_scalar_ratio) as aic_scalar_ratio,
        coalesce(aic_mte1_ratio, pipes.aic_mte1_ratio) as aic_mte1_ratio,
        coalesce(aic_mte2_ratio, pipes.aic_mte2_ratio) as aic_mte2_ratio,
        coalesce(aic_mte3_ratio, pipes.aic_mte3_ratio) as aic_mte3_ratio,
        coalesce(aic_fixpipe_ratio, pipes.aic_fixpipe_ratio) as aic_fixpipe_ratio,
        coalesce(aiv_vec_ratio, pipes.aiv_vec_ratio) as aiv_vec_ratio,
        coalesce(aiv_scalar_ratio, pipes.aiv_scalar_ratio) as aiv_scalar_ratio,
        coalesce(aiv_mte2_ratio, pipes.aiv_mte2_ratio) as aiv_mte2_ratio,
        coalesce(aiv_mte3_ratio, pipes.aiv_mte3_ratio) as aiv_mte3_ratio
    ),
    profile,
    rank
from internal.stored_kernel_times as launch
join internal.launch_tables using (run_id, file_id);
