-- A program counter without the flags that first-generation chips keep in its high 16 bits.
create macro internal.code_address(pc) as (pc & 281474976710655::ubigint)::bigint;
