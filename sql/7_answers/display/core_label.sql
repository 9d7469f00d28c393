-- A core as a timeline names it. Where the input names no physical core, its block stands for it.
create macro internal.core_label(core_type, core_id, block_idx) as
concat_ws(' ', core_type, coalesce(core_id::varchar, 'block ' || block_idx));
