-- A row of `allocations`, for a sentence.
create macro internal.block_text(block) as
'block of ' || block.size_bytes || ' bytes at ' || internal.hex_text(block.address);
