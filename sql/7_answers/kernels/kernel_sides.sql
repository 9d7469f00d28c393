-- The kernels of two runs, as `internal.scoped_kernels` takes them.
create macro internal.kernel_sides(run_a, run_b) as table
select 1 as pair_no, false as is_b, * from internal.kernel_totals where run_id = run_a
union all
select 1, true, * from internal.kernel_totals where run_id = run_b;
