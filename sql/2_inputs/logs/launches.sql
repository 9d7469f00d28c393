-- One row per kernel launch in an INFO log. The runtime prints a launch's addresses and its name on consecutive lines
-- of one thread; this joins them. Addresses with no name after them keep a row of their own.
create view launches as
with neighbours as (
    select
        *,
        lag(func_address) over thread as func_address_before,
        lag(args_address) over thread as args_address_before,
        lead(task_id) over thread is not null as is_named_next
    from internal.stored_launches
    window thread as (partition by run_id, file_id, pid, tid order by line_no)
)

select
    * exclude (func_address_before, args_address_before, is_named_next) replace (
        coalesce(func_address, func_address_before) as func_address,
        coalesce(args_address, args_address_before) as args_address
    )
from neighbours
where task_id is not null or not is_named_next;
