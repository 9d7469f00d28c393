"""What a nano model leaves: its `.dbg` file and its dumps."""

import struct
from collections.abc import Sequence

from kdump_etl.decoders.support.ge_codes import FORMAT_CODES, GE_DTYPES
from synth.operator import MAGIC, Tensor, Tensors, tensor

_CODES = {name: code for code, name in GE_DTYPES.items()}
_WORKING_MEMORY = 5


def tlv(tag: int, value: bytes | str) -> bytes:
    return struct.pack("<I", tag) + sized(value)


def sized(value: bytes | str) -> bytes:
    data = value.encode() if isinstance(value, str) else value
    return struct.pack("<I", len(data)) + data


def listed(records: Sequence[bytes], count: int | None = None) -> bytes:
    return struct.pack("<I", len(records) if count is None else count) + b"".join(records)


def _record(item: Tensor, is_output: bool) -> bytes:
    fields = struct.pack("<3i", _CODES[item.dtype], FORMAT_CODES[item.format], _WORKING_MEMORY)
    shapes = (item.shape, item.original_shape or ())
    nested = b"".join(tlv(tag, struct.pack(f"<{len(dims)}q", *dims)) for tag, dims in enumerate(shapes))
    if is_output:
        name, slot = item.original_op or ("", -1)
        fields += struct.pack("<3i", slot, _CODES[item.dtype], FORMAT_CODES[item.original_format])
        nested += tlv(2, name) if name else b""
    size = len(item.data) if item.size is None else item.size
    return fields + struct.pack("<3Q", item.address or 0, 0, size) + sized(nested)


def tensor_lists(inputs: Tensors, outputs: Tensors) -> bytes:
    return b"".join(
        tlv(tag, listed([_record(tensor(item), tag == 5) for item in items]))
        for tag, items in ((4, inputs), (5, outputs))
        if items
    )


def nano_dump(inputs: Tensors = (), outputs: Tensors = ()) -> bytes:
    header = struct.pack("<II", MAGIC, 1) + tensor_lists(inputs, outputs)
    return struct.pack("<Q", len(header)) + header + b"".join(tensor(item).data for item in (*inputs, *outputs))


def task(task_id: int, op_type: str, op_name: str, more: bytes = b"", *, task_type: int = 0) -> bytes:
    """One record of a `.dbg` file. `more` holds further TLVs, such as `tensor_lists`."""
    return struct.pack("<IIIiI?", task_id, 0, 1, task_type, 1, False) + sized(tlv(0, op_name) + tlv(1, op_type) + more)


def dbg_file(model_name: str, tasks: Sequence[bytes], *, count: int | None = None) -> bytes:
    return struct.pack("<II", 0, MAGIC) + tlv(0, model_name) + tlv(1, listed(tasks, count))
