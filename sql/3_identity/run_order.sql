-- One row per run, with what a view that is stored per step may know of its place.
create view internal.run_order as
select run_id, series, run_no, started_at from internal.ordered_runs;
