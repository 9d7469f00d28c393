"""Values and timestamps, spelled as `show_kernel_debug_data` spells them."""

from collections.abc import Iterator
from itertools import chain, islice, repeat
from math import prod

import numpy as np

from kdump_etl.decoders.formats.kernel_dump.layout import STAMP_NAMES, Meta
from kdump_etl.tensors.dtypes import Array, DType

CSV_HEADER = "\ufeff打点标识,Cycle,Cycle间隔,PC指针\r\n"
#: The tool is older than some ids, and has its own number for the last.
_STAMP_NAMES = {id_: name for id_, name in STAMP_NAMES.items() if id_ < 0x1000 and "DATACOPY" not in name}
_STAMP_NAMES[0xFFF] = "TIME_STAMP_MAX"
_VALUES_PER_LINE = 8
_STEP = 1 << 16
#: A shape that lacks more elements than this is damage, and would fill the disk with dashes.
_MAX_MISSING = 1 << 24


def meta_line(meta: Meta) -> str:
    core_type = {0: "MIX", 1: "AIC", 2: "VEC"}.get(meta.core_type, "Unknown")
    return f"[Meta Info] block num: {meta.block_dim}, core type: {core_type}, isMix: {bool(meta.mix)}\n"


def stamp_line(desc_id: int, cycle: int, previous_cycle: int, pc: int) -> str:
    return f"{_STAMP_NAMES.get(desc_id, desc_id)},{cycle},{cycle - previous_cycle},{pc}\r\n"


def tensor_text(elements: Array, kind: DType, shape: list[int]) -> Iterator[str]:
    """A tensor's `.txt`, in pieces."""
    cells = chain.from_iterable(_cells(elements[at : at + _STEP], kind) for at in range(0, len(elements), _STEP))
    if not shape or not 0 < prod(shape) <= len(elements) + _MAX_MISSING:
        while line := list(islice(cells, _VALUES_PER_LINE)):
            yield ",".join(line) + (",\n" if len(line) == _VALUES_PER_LINE else ",")
        return
    padded = chain(cells, repeat("-"))
    rows_per_level = [prod(shape[axis:-1]) for axis in range(len(shape))]
    for row in range(rows_per_level[0]):
        opening = sum(row % rows == 0 for rows in rows_per_level)
        closing = sum((row + 1) % rows == 0 for rows in rows_per_level)
        yield ",\n" * (row > 0) + "[" * opening + ",".join(islice(padded, shape[-1])) + "]" * closing


def _cells(elements: Array, kind: DType) -> list[str]:
    if kind.name.startswith(("int", "uint", "complex")):
        return list(map(str, elements.tolist()))
    values = kind.to_float64(elements)
    cells = list(map(str, (values.astype(int) if kind.name == "bool" else values).tolist()))
    if kind.name == "bfloat16":
        for index in np.flatnonzero(elements.view(np.uint16) == 0).tolist():
            cells[index] = "0"
    return cells
