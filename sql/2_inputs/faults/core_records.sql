-- `aic_errors`, numbered within each run. A storm has so many, and they are so wide, that linking them to launches
-- carries only `record_no` and a few fields.
--
-- @stored per run
-- @needs internal.stored_aic_errors
create view internal.core_records as
-- A 9201 core can hold two tasks. The second is to blame if both ran at once and the scalar unit failed.
select
    * exclude (blames_second) replace (
        if(blames_second, second_stream_id, stream_id) as stream_id,
        if(blames_second, second_task_id, task_id) as task_id,
        if(blames_second, second_pc_start, pc_start) as pc_start
    ),
    row_number() over (partition by run_id order by file_id, line_no, line_pos, core_type, core_id, serial_no)
        as record_no
from (
    select *, is_concurrent and list_bool_or([bit between 256 and 319 for bit in error_bits]) as blames_second
    from aic_errors
);
