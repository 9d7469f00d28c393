-- The root failures on a machine in the open runs, latest first, with the card of a fault. '' is any unnamed machine.
create macro internal.machine_failures(wanted_host) as table
select run_id, job, case_name, card, kind, summary, source, line_no
from failures
left join (
    select fault_id, 'chip' || chip_id || coalesce('/die' || die_id, '') as card from faults
) using (fault_id)
join internal.run_order using (run_id)
where coalesce(host, '') = wanted_host and (is_root or fault_id is not null) and not is_stale and not is_provoked
order by run_no desc, job, case_name, source, line_no;
