-- The pairs of the table `pairs_name` (`internal.run_pairs` or the like), but for the tensors in the table `map_name`.
-- That has the `op_name`, `role` and `slot` of a tested tensor, and those of its reference with the ending `_a`.
create macro internal.mapped_pairs(pairs_name, map_name, run_a, run_b) as table
with sides as materialized (
    select
        run_id, tensor_id, job, case_name, scope, op_name, role, slot, tensor_key, op_key, execution_no,
        concat_ws('/', job, case_name, scope) as home
    from internal.comparables
    where run_id in (run_a, run_b)
),

-- Two paths may start at different depths. Their tensors are then counted off, wherever they lie.
turns as materialized (
    select
        *,
        if(share_a_home, home, '') as place,
        concat_ws('/', op_name, role, slot) as name,
        row_number() over (partition by run_id, place, name order by home, execution_no) as turn
    from sides
    cross join (
        select count(*) > 0 as share_a_home
        from (select home from sides group by home having count(distinct run_id) = 2)
    )
),

partners as materialized (
    select
        reference.tensor_id as id_a, tested.tensor_id as id_b, tested.tensor_key, tested.op_key, tested.execution_no
    from turns as tested
    inner join query_table(map_name) as entry on tested.name = concat_ws('/', entry.op_name, entry.role, entry.slot)
    inner join turns as reference
        on reference.name = concat_ws('/', entry.op_name_a, entry.role_a, entry.slot_a)
        and tested.place = reference.place and tested.turn = reference.turn
    where tested.run_id = run_b and reference.run_id = run_a
),

others as (
    select
        * replace (
            if(a.tensor_id in (select id_a from partners), null, a) as a,
            if(b.tensor_id in (select id_b from partners), null, b) as b
        )
    from query_table(pairs_name)
)

from others where a is not null or b is not null
union all by name
select
    unnest(tested.label),
    tensor_key,
    op_key,
    execution_no,
    reference.label.op_name as op_name_a,
    reference.facts as a,
    tested.facts as b
from partners
inner join (select tensor_id, label, facts from internal.comparables where run_id = run_a) as reference
    on id_a = reference.tensor_id
inner join (select tensor_id, label, facts from internal.comparables where run_id = run_b) as tested
    on id_b = tested.tensor_id;
