"""Finds each entry's bytes, also where the sizes and the file disagree, and makes a tensor of them."""

from collections.abc import Iterator
from math import prod
from typing import Any

from kdump_etl.decoders.formats.operator_dump.header import Entry, Header
from kdump_etl.decoders.formats.operator_dump.layouts import UNPADDED, find_reading, original_elements
from kdump_etl.decoders.support.ge_codes import FORMATS
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, TRUNCATED, UNKNOWN_DTYPE, Problem
from kdump_etl.tensors.dtypes import DTYPES, DType

NOT_WRITTEN = Problem("payload_not_written", "info", "A dump lists a tensor, but holds no values for it.")
SURPLUS = Problem("surplus_bytes", "warning", "A file has more bytes after its last tensor. They were not read.")
SHAPE_UNFILLED = Problem(
    "shape_unfilled",
    "warning",
    "The data of a tensor does not match its shape. Its elements were loaded in the order in which they are stored.",
)
MISALIGNED = Problem(
    "misaligned_payloads",
    "warning",
    "The sizes in an exception dump of the graph engine do not add up. A tensor may hold the bytes of another one.",
)
LAYOUT_KEPT = Problem(
    "layout_kept",
    "info",
    "A tensor could not be converted from its device layout to its logical shape. It may include padding.",
)
ORDER_ASSUMED = Problem(
    "axis_order_assumed", "info", "The axes of a filter can be read in several orders. kdump took the most likely one."
)

#: NumPy's limit, and far above any operator's.
MAX_RANK = 64
_MAX_INT = (1 << 63) - 1


def locate(header: Header, file_size: int, out: Output) -> bool:
    """Give each entry its start, and drop those that the file does not hold. Return whether the sizes add up."""
    if header.end is None:
        return True
    shortfall = header.end + sum(entry.size for entry in header.entries) - file_size
    # The device lists a tensor whose address is null, but writes nothing for it.
    skips_null = shortfall > 0 and shortfall == sum(entry.size for entry in header.entries if _is_null(entry))
    skips_null = skips_null and any(entry.address for entry in header.entries)
    position = header.end
    kept: list[Entry] = []
    lost: list[Entry] = []
    for entry in header.entries:
        if entry.size and not (skips_null and _is_null(entry)):
            entry.start, position = position, position + entry.size
        (lost if entry.start is not None and position > file_size else kept).append(entry)
    header.entries = kept
    if lost:
        first = lost[0]
        message = (
            f"{first.role} {first.slot} needs {first.size:,} bytes, but {file_size - (first.start or 0):,} are left; "
            f"{len(lost):,} of {len(kept) + len(lost):,} payloads were lost"
        )
        out.problem(TRUNCATED, message, byte_offset=first.start)
    elif position < file_size:
        out.problem(SURPLUS, f"{file_size - position:,} bytes follow the last payload", byte_offset=position)
    return position == file_size


def _is_null(entry: Entry) -> bool:
    return not entry.address and entry.role in ("input", "output")


def add_tensor(entry: Entry, data: memoryview, out: Output, columns: dict[str, Any]) -> None:
    """Add the row of one entry. `data` is the whole file, and `columns` are those that its entries share."""
    if len(entry.shape or ()) > MAX_RANK or len(entry.original_shape) > MAX_RANK:
        _report(out, MALFORMED, entry, f"has over {MAX_RANK} dimensions; its shape was left out")
        entry.shape, entry.original_shape = None, ()
    row = columns | type_columns(entry)
    row["byte_offset"], row["address"] = entry.start or 0, entry.address or None
    row["role"], row["slot"] = entry.role, entry.slot
    if entry.original_op_name:
        row["original_op_name"], row["original_slot"] = entry.original_op_name, entry.original_slot
    count = element_count(entry)
    payload = data[:0] if entry.start is None else data[entry.start : entry.start + entry.size]
    if entry.start is None and count != 0:
        cause = "its address is null" if entry.size else "its size is 0"
        if entry.size or count:
            _report(out, NOT_WRITTEN, entry, f"has no values in the file: {cause}")
        out.tensors.add_row(None, row | {"numel": 0})
    elif entry.dtype in DTYPES:
        out.tensors.add_row(_elements(entry, payload, DTYPES[entry.dtype], count, row, out), row)
    else:
        if entry.dtype is None and entry.is_typed:
            _report(out, UNKNOWN_DTYPE, entry, f"has the unknown type code {entry.dtype_code}")
        out.tensors.add_row(payload, row | {"numel": count if count is None or count <= _MAX_INT else None})


def type_columns(entry: Entry) -> dict[str, Any]:
    """The columns that say how an entry's bytes are laid out."""
    layout = None if entry.format_code is None else FORMATS.get(entry.format_code)
    return {
        "size_bytes": entry.size,
        "dtype": entry.dtype,
        "dtype_code": entry.dtype_code,
        "shape": entry.shape,
        "format": layout,
        "format_code": entry.format_code,
        "may_include_padding": None if entry.format_code is None else layout not in UNPADDED,
    }


def element_count(entry: Entry) -> int | None:
    return None if entry.shape is None or (entry.shape and min(entry.shape) < 0) else prod(entry.shape)


def _elements(
    entry: Entry, payload: memoryview, kind: DType, count: int | None, row: dict[str, Any], out: Output
) -> memoryview | Iterator[Any]:
    """The logical elements. Completes the row with their shape and count."""
    held = len(payload) * 8 // kind.bits
    if count is None or count > held:
        row["numel"] = held
        if entry.shape is not None:
            _report(out, SHAPE_UNFILLED, entry, f"has the shape {list(entry.shape)}, but {held:,} {kind.name} elements")
        return payload
    row["numel"] = count
    if not row["may_include_padding"] or entry.shape is None:
        return payload
    if not count:
        row |= {
            "may_include_padding": False,
            "shape": entry.original_shape if 0 in entry.original_shape else entry.shape,
        }
        return payload
    reading = find_reading(row["format"], entry.shape, entry.original_shape, entry.groups, entry.original_format)
    if reading is None:
        cause = f"cannot be read as {list(entry.original_shape)}" if entry.original_shape else "has no original shape"
        layout = row["format"] or f"format {entry.format_code}"
        _report(out, LAYOUT_KEPT, entry, f"is {layout} {list(entry.shape)} and {cause}")
        return payload
    if reading.assumed_order:
        _report(
            out, ORDER_ASSUMED, entry, f"of the shape {list(entry.original_shape)} was read as {reading.assumed_order}"
        )
    row |= {"shape": entry.original_shape, "stored_shape": entry.shape, "numel": prod(reading.shape)}
    row["may_include_padding"] = False
    return original_elements(payload, kind.bits, reading)


def _report(out: Output, problem: Problem, entry: Entry, predicate: str) -> None:
    out.problem(problem, f"{entry.role} {entry.slot} {predicate}", byte_offset=entry.start)
