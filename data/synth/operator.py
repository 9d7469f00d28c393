"""Operator dumps as CANN writes them: data dumps, exception dumps and overflow records.

The headers are encoded by hand and the layouts index by index, so that they share no logic with the decoder.

    write_dump(folder, "Add", "block1/add", [x, y], [x + y], task_id=7)
    write_dump(folder, "Conv2D", "conv", [tiled(x, "NC1HWC0"), tiled(w, "FRACTAL_Z")], [tiled(y, "NC1HWC0")])
    write_exception_dump(run_folder, [x, indices], [y], stream_id=2, task_id=7, tiling=bytes(16))
"""

import math
import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.support.ge_codes import FORMAT_CODES, HEADER_DTYPE_CODES

NIGHT = datetime(2026, 1, 1, 2, tzinfo=UTC)
MAGIC = 0x5A5A5A5A
_DEVICE_MEMORY = 0x12C0_4120_0000


@dataclass(frozen=True)
class Tensor:
    """One entry of a header with its payload. Wherever one is asked for, a NumPy array does too."""

    data: bytes
    dtype: str
    shape: Sequence[int]
    format: str = "ND"
    original_shape: Sequence[int] | None = None
    groups: int = 0
    #: Outputs only: name and output slot of the operator before fusion, and the axis order of `original_shape`.
    original_op: tuple[str, int] | None = None
    original_format: str = "ND"
    #: What the header claims, if not the length of `data`.
    size: int | None = None
    #: None makes one up.
    address: int | None = None
    arg_index: int = 0
    input_type: int = 0


Tensors = Sequence[Tensor | NDArray[Any]]


def tensor(values: Tensor | NDArray[Any], **fields: Any) -> Tensor:
    """An array as an ND tensor, with other fields changed."""
    if not isinstance(values, Tensor):
        values = Tensor(values.tobytes(), values.dtype.name, values.shape, original_shape=values.shape)
    return replace(values, **fields) if fields else values


def tiled(
    values: NDArray[Any], layout: str, *, order: str = "", groups: int = 0, c0: int = 16, padding: float = 7
) -> Tensor:
    """An array in one of the device's layouts. `order` names its axes, such as `NHWC`. Padding is not zero."""
    order = order or {"FRACTAL_NZ": "ND", "NDC1HWC0": "NCDHW"}.get(layout, "NCHW")
    shape, index = _placement(values.shape, layout, order, groups or 1, c0)
    stored = np.full(shape, padding, values.dtype)
    stored[index] = values
    return tensor(stored, format=layout, original_shape=values.shape, original_format=order, groups=groups)


def _placement(
    shape: tuple[int, ...], layout: str, order: str, groups: int, c0: int
) -> tuple[tuple[int, ...], tuple[Any, ...]]:
    """The stored shape, and the stored index of every original element."""
    grid = np.indices(shape)
    if layout == "FRACTAL_NZ":
        *batch, m, n = grid
        stored = (*shape[:-2], -(-shape[-1] // c0), -(-shape[-2] // 16), 16, c0)
        return stored, (*batch, n // c0, m // 16, m % 16, n % c0)
    n, c, h, w = (grid[order.index(axis)] for axis in "NCHW")
    count, channels, height, width = (shape[order.index(axis)] for axis in "NCHW")
    if layout == "NC1HWC0":
        return (count, -(-channels // c0), height, width, c0), (n, c // c0, h, w, c % c0)
    if layout == "NDC1HWC0":
        depth = order.index("D")
        return (count, shape[depth], -(-channels // c0), height, width, c0), (n, grid[depth], c // c0, h, w, c % c0)
    filters = count // groups
    merged = min(math.lcm(math.lcm(channels, c0) // channels, math.lcm(filters, 16) // filters), groups)
    c1 = -(-merged * channels // c0)
    group = n // filters
    c_in, c_out = group % merged * channels + c, group % merged * filters + n % filters
    row = ((group // merged * c1 + c_in // c0) * height + h) * width + w
    stored = (-(-groups // merged) * c1 * height * width, -(-merged * filters // 16), 16, c0)
    return stored, (row, c_out // 16, c_out % 16, c_in % c0)


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def message(*fields: tuple[int, int | str | bytes | None]) -> bytes:
    """Protobuf fields in number order. Zero and None are left out; bytes are written even when empty."""
    encoded = []
    for number, value in sorted(fields, key=lambda field: field[0]):
        if isinstance(value, str):
            value = value.encode() or None
        if isinstance(value, bytes):
            encoded += [varint(number << 3 | 2), varint(len(value)), value]
        elif value:
            encoded += [varint(number << 3), varint(value)]
    return b"".join(encoded)


def _shape(dims: Sequence[int] | None) -> bytes | None:
    return None if dims is None else message((1, b"".join(map(varint, dims)) or None))


def _entry(item: Tensor, role: str, position: int, inline: bool) -> bytes:
    address = _DEVICE_MEMORY + (position << 24) if item.address is None else item.address
    size = len(item.data) if item.size is None else item.size
    shared = [item.data if inline else None, 0 if inline else size, _shape(item.original_shape), item.groups, address]
    fields = [(1, HEADER_DTYPE_CODES[item.dtype]), (2, FORMAT_CODES[item.format]), (3, _shape(item.shape))]
    if role == "input":
        return message(*fields, *enumerate(shared, 4), (10, item.arg_index), (11, item.input_type))
    before_fusion = None
    if item.original_op:
        name, slot = item.original_op
        codes = (3, HEADER_DTYPE_CODES[item.dtype]), (4, FORMAT_CODES[item.original_format])
        before_fusion = message((1, name), (2, slot), *codes)
    return message(*fields, (4, before_fusion), *enumerate(shared, 5), (12, item.arg_index))


def microseconds(at: datetime) -> int:
    return (at - datetime(1970, 1, 1, tzinfo=at.tzinfo and UTC)) // timedelta(microseconds=1)


def data_dump(
    op_name: str,
    inputs: Tensors = (),
    outputs: Tensors = (),
    *,
    at: datetime = NIGHT,
    buffers: Sequence[bytes] = (),
    workspaces: Sequence[bytes] = (),
    first_workspace_arg: int | None = None,
    attributes: Mapping[str, str] | None = None,
    dfx_message: str = "",
    inline: bool = False,
) -> bytes:
    """The bytes of one dump. `inline` gives the old variant, whose payloads lie inside the header."""
    ins, outs = [tensor(item) for item in inputs], [tensor(item) for item in outputs]
    header = message(
        (1, "1.0" if inline else "2.0"),
        (2, microseconds(at)),
        *((3, _entry(item, "output", position, inline)) for position, item in enumerate(outs, len(ins))),
        *((4, _entry(item, "input", position, inline)) for position, item in enumerate(ins)),
        *((5, message((2, data) if inline else (3, len(data)))) for data in buffers),
        (6, op_name),
        *((7, message((1, name), (2, value))) for name, value in (attributes or {}).items()),
        *(
            (8, message((2, data) if inline else (3, len(data)), (4, first_workspace_arg and first_workspace_arg + n)))
            for n, data in enumerate(workspaces)
        ),
        (9, dfx_message),
    )
    if inline:
        return header
    return b"".join(
        [struct.pack("<Q", len(header)), header, *(item.data for item in ins + outs), *buffers, *workspaces]
    )


def exception_dump(
    inputs: Tensors = (),
    outputs: Tensors = (),
    *,
    op_name: str = "",
    at: datetime = NIGHT,
    workspaces: Sequence[bytes] = (),
    tiling: bytes | None = None,
    dfx_message: str | None = None,
) -> bytes:
    """The normal form if the operator is named, else the brief one, which records no types."""
    untyped = {} if op_name else {"dtype": "undefined", "format": "NCHW"}
    entries = [
        (kind, tensor(item, original_shape=None, arg_index=index, input_type=2 * (kind == "input tensor"), **untyped))
        for index, (kind, item) in enumerate(
            [*(("input tensor", item) for item in inputs), *(("output tensor", item) for item in outputs)]
        )
    ]
    entries += [
        ("workspace", Tensor(data, "undefined", (), arg_index=len(entries) + n)) for n, data in enumerate(workspaces)
    ]
    if tiling is not None:
        entries.append(("tiling data", Tensor(tiling, "undefined", (), "NCHW", arg_index=len(entries), input_type=7)))
    return data_dump(
        op_name,
        [replace(item, address=0) for kind, item in entries if kind in ("input tensor", "tiling data")],
        [replace(item, address=0) for kind, item in entries if kind == "output tensor"],
        at=at,
        workspaces=workspaces,
        first_workspace_arg=len(inputs) + len(outputs),
        dfx_message=_loading_lines(entries) if dfx_message is None else dfx_message,
    )


def _loading_lines(entries: list[tuple[str, Tensor]]) -> str:
    addresses = [item.address or _DEVICE_MEMORY + (item.arg_index << 24) for _, item in entries]
    lines = [f"[AIC_INFO] args(0 to {len(entries)}) after execute:" + "".join(f"{word:#x}, " for word in addresses)]
    for (kind, item), address in zip(entries, addresses, strict=True):
        what = {"workspace": "workspace", "tiling data": "tiling"}.get(kind, "args")
        lines += [
            f"[Dump][Exception] begin to load {kind}, index:{item.arg_index}",
            f"[Dump][Exception] exception info dump {what} data, addr:{address:#x}; size:{len(item.data)} bytes",
            f"[Dump][Exception] end to load {kind}, index:{item.arg_index}",
        ]
    return "".join(f"{line}\n" for line in lines)


def overflow_dump(*, stream_id: int, task_id: int, status: int = 0x20, at: datetime = NIGHT) -> bytes:
    """An Opdebug file with one old-style record, which blames the AI Core for that task."""
    record = bytearray(2048)
    struct.pack_into("<6Q", record, 256, 1, stream_id, task_id, 0, _DEVICE_MEMORY - 0x8000, _DEVICE_MEMORY - 0x400)
    struct.pack_into("<3Q", record, 1024, _DEVICE_MEMORY - 0x8000, 0, status)
    return data_dump("Node_OpDebug", outputs=[Tensor(bytes(record), "undefined", ())], at=at)


def dump_name(op_type: str, op_name: str, task_id: int, stream_id: int, at: datetime = NIGHT) -> str:
    """The name that the device gives a data dump."""
    return f"{_sanitised(op_type)}.{_sanitised(op_name)}.{task_id}.{stream_id}.{microseconds(at)}"


def dump_folder(root: Path, *, at: datetime = NIGHT, device_id: int = 0, model: str = "net", step: int = 0) -> Path:
    """The folder that CANN makes under the dump path for one step of a model."""
    return root / f"{at:%Y%m%d%H%M%S}" / str(device_id) / model / "1" / str(step)


def write_dump(
    folder: Path,
    op_type: str,
    op_name: str,
    inputs: Tensors = (),
    outputs: Tensors = (),
    *,
    task_id: int = 1,
    stream_id: int = 2,
    at: datetime = NIGHT,
    **more: Any,
) -> Path:
    """Write a data dump under its proper name. `more` goes to `data_dump`."""
    name = dump_name(op_type, op_name, task_id, stream_id, at)
    return _write(folder / name, data_dump(op_name, inputs, outputs, at=at, **more))


def write_exception_dump(
    root: Path,
    inputs: Tensors = (),
    outputs: Tensors = (),
    *,
    stream_id: int,
    task_id: int,
    device_id: int = 0,
    op_type: str = "",
    op_name: str = "",
    at: datetime = NIGHT,
    **more: Any,
) -> Path:
    """Write an exception dump where CANN would, under `root`. `more` goes to `exception_dump`."""
    stem = f"{_sanitised(op_type)}.{_sanitised(op_name)}" if op_name else f"exception_info.{stream_id}"
    name = f"{stem}.{task_id}.{at:%Y%m%d%H%M%S}{at.microsecond // 1000:03}"
    data = exception_dump(inputs, outputs, op_name=op_name, at=at, **more)
    return _write(root / "extra-info" / "data-dump" / str(device_id) / name, data)


def _sanitised(name: str) -> str:
    return re.sub(r"[./\\ ]", "_", name)


def _write(path: Path, data: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path
