-- A program counter as an offset in its kernel; null if it lies before the kernel's start.
create macro internal.code_offset(pc, pc_start) as
try_cast(internal.code_address(pc) - internal.code_address(pc_start) as ubigint);
