-- The timeline on which `run` is judged against `baseline`. The line 'pinned' is the baseline's series up to the
-- baseline, and then the run (`is_pinned`). The run's own series comes too, to show what is noise where the baseline
-- has no past.
create macro internal.pinned_timeline(run, baseline) as table
with ordered as materialized (from internal.run_order),
pin as (select series, run_no from ordered where run_id = baseline),
judged as (select series, run_no from ordered where run_id = run)
select 'series ' || series as line, run_no as step, run_id, false as is_pinned
from ordered
where exists (from judged where judged.series = ordered.series and judged.run_no >= ordered.run_no)
union all
select 'pinned', row_number() over (order by ordered.run_no), run_id, false
from ordered join pin on pin.series = ordered.series and pin.run_no >= ordered.run_no
where run_id = baseline or run_id <> run
union all
select 'pinned', pin.run_no + (judged.series <> pin.series or judged.run_no >= pin.run_no)::int, run, true
from pin cross join judged;
