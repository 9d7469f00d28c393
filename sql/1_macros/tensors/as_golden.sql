-- A golden (`comparables.facts`), without its shape if it or its partner was saved flat.
create macro internal.as_golden(golden, tested) as
struct_update(golden, shape := if(len(golden.shape) > 1 and len(tested.shape) > 1, golden.shape, null));
