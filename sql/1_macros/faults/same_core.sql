-- Whether two records of one failed launch are copies of each other. Firmware gives no serial number, and that of
-- the first generation does not tell cube from vector cores.
create macro internal.same_core(one, other) as
internal.agrees(one.core_id, other.core_id)
and internal.agrees(one.serial_no, other.serial_no)
and (
    internal.agrees(one.core_type, other.core_type)
    or one.origin <> other.origin and 'firmware' in (one.origin, other.origin) and one.generation = 'v1'
);
