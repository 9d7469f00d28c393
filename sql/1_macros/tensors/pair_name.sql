-- The name by which an output finds its golden: `output_z.npy` goes with `golden_z.npy`.
create macro internal.pair_name(op_name) as
regexp_replace(coalesce(internal.plain_name(op_name), ''), '^output_', '');
