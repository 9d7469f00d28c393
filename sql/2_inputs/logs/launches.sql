-- One row per kernel launch in a log. It needs the INFO log level. The runtime prints the addresses of a launch on one
-- line, and the kernel's name on the next line of the same thread. This view joins the two lines. Addresses with no
-- name after them still get a row.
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
