-- A tensor of `internal.linked_tensors` and its address range, for a sentence.
create macro internal.tensor_text(tensor) as
concat(
    concat_ws(' ', tensor.role, tensor.slot), ' (', tensor.size_bytes || ' bytes ', 'at ',
    internal.hex_text(tensor.address), ', in place of ' || internal.hex_text(tensor.planned_address), ')'
);
