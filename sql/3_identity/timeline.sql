-- The runs to compare, as lines: each run is judged against those before it on its line, in the order of `step`.
-- A line is a series. Against a baseline, `internal.pinned_timeline` takes this view's place.
create view internal.timeline as
select 'series ' || series as line, run_no as step, run_id, false as is_pinned from internal.run_order;
