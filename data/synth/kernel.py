"""Generated kernel debug dumps: FIFO files, legacy workspaces, and the same records as console text.

    records = [Print("x=%d\\n", 7, block=3), Tensor(values, desc=1, block=3), *launch({0x10001: 40}, 9000, block=3)]
    (folder / fifo_name("aiv", 5)).write_bytes(fifo_file(records, core_id=5))

Nothing here imports the decoder, so that the two can disagree.
"""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

DTYPE_CODES = {
    "float32": 0,
    "float16": 1,
    "int8": 2,
    "int32": 3,
    "uint8": 4,
    "int16": 6,
    "uint16": 7,
    "uint32": 8,
    "int64": 9,
    "uint64": 10,
    "float64": 11,
    "bool": 12,
    "complex64": 16,
    "complex128": 17,
    "bfloat16": 27,
    "float8_e5m2": 35,
    "float8_e4m3fn": 36,
}
POSITIONS = ("GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", "REG")
RING_BYTES = 32768 - 104
#: Padding holds old memory on a device, so it is never zero here.
FILL = b"\xcd"


class Double(float):
    """A printf argument stored in all 64 bits. A plain float is stored as float32."""


Argument = int | float | str | bytes


class Print:
    """A printf or a failed assert. With `thread` it comes from a SIMT thread."""

    def __init__(
        self,
        text: str | bytes,
        *arguments: Argument,
        block: int = 0,
        is_assert: bool = False,
        thread: tuple[int, int, int] | None = None,
    ) -> None:
        self.text, self.arguments = text, arguments
        self.block, self.is_assert, self.thread = block, is_assert, thread


@dataclass(frozen=True)
class Tensor:
    """A DumpTensor. `shape` defaults to that of `values` if they have several dimensions."""

    values: NDArray[Any]
    desc: int = 0
    _: KW_ONLY
    block: int = 0
    shape: tuple[int, ...] | None = None
    position: str = "UB"
    address: int = 0x200
    dtype_code: int | None = None
    #: False leaves the size field 0, as CANN 8.1 does.
    has_size: bool = True

    @property
    def dims(self) -> tuple[int, ...]:
        return self.shape if self.shape is not None else self.values.shape if self.values.ndim > 1 else ()


@dataclass(frozen=True)
class Stamp:
    """A PrintTimeStamp."""

    desc: int
    cycle: int
    _: KW_ONLY
    block: int = 0
    entry: int = 0
    pc: int = 0x12C0_4120_0400


#: Bytes are a record that is already encoded.
Record = Print | Tensor | Stamp | bytes


def launch(cycles_before: Mapping[int, int], entry: int, *, block: int = 0) -> list[Stamp]:
    """The stamps of one launch: id 0 at its entry, then each id that many cycles after the stamp before it."""
    stamps = [Stamp(0, entry, block=block, entry=entry)]
    for desc, cycles in cycles_before.items():
        stamps.append(Stamp(desc, stamps[-1].cycle + cycles, block=block, entry=entry))
    return stamps


def tlv(tag: int, value: bytes) -> bytes:
    return struct.pack("<II", tag, len(value)) + value


def shape_record(*dims: int) -> bytes:
    """Gives its shape to the next tensor."""
    return tlv(3, struct.pack("<10I", len(dims), *dims, *[0xCDCD] * (8 - len(dims)), 0))


def encode(record: Record, *, fifo: bool = True, fill: bytes = FILL) -> bytes:
    """One record as its container holds it."""
    if isinstance(record, bytes):
        return record
    if isinstance(record, Stamp):
        if fifo:
            return tlv(6, struct.pack("<IH2x3Q8x", record.desc, record.block, record.cycle, record.pc, record.entry))
        return tlv(6, struct.pack("<I4s2Q", record.desc, fill * 4, record.cycle, record.pc))
    if isinstance(record, Print):
        return _print(record, fifo, fill)
    data = _padded(record.values.tobytes(), 32, fill)
    if fifo:
        return tlv(2, _fifo_tensor_head(record) + struct.pack("<I", record.values.nbytes * record.has_size) + data)
    return tlv(2, struct.pack("<6I", *_tensor_fields(record), record.values.size * record.has_size) + data)


def large_tensor(tensor: Tensor, piece_bytes: int) -> list[bytes]:
    """The records of a tensor that is too large for the ring."""
    data, pieces = tensor.values.tobytes(), []
    for offset in range(0, len(data), piece_bytes):
        piece = data[offset : offset + piece_bytes]
        head = bytes(8) if offset else _fifo_tensor_head(tensor) + bytes(4)
        sizes = struct.pack("<QQI4x", len(data), offset, len(piece))
        pieces.append(tlv(12 if offset else 11, head + sizes + _padded(piece, 32, FILL)))
    return pieces


def _padded(data: bytes, multiple: int, fill: bytes) -> bytes:
    return data + fill * (-len(data) % multiple)


def _terminated(text: str | bytes) -> bytes:
    return (text.encode() if isinstance(text, str) else text) + b"\0"


def _print(record: Print, fifo: bool, fill: bytes) -> bytes:
    table_bytes = 8 * (len(record.arguments) + 1)
    slots = struct.pack("<Q", table_bytes)
    strings = _terminated(record.text) + (fill * 8 if fifo and not record.thread else b"")
    for argument in record.arguments:
        if isinstance(argument, str | bytes):
            slots += struct.pack("<Q", table_bytes + len(strings) - len(slots))
            strings += _terminated(argument)
        elif isinstance(argument, float):
            slots += struct.pack("<d" if isinstance(argument, Double) else "<f4x", argument)
        else:
            slots += struct.pack("<Q", argument % 2**64)
    message = _padded(slots + strings, 8, fill)
    if not fifo:
        return tlv(7 if record.thread else 4 if record.is_assert else 1, message)
    if record.thread:
        head = struct.pack("<6I16x", record.block, 0, 0, *record.thread)
        return tlv(0xF0E00F0E if record.is_assert else 0xF0F00F0F, head + message)
    return tlv(4 if record.is_assert else 1, struct.pack("<I4x", record.block) + message)


def _tensor_fields(tensor: Tensor) -> tuple[int, ...]:
    code = DTYPE_CODES[tensor.values.dtype.name] if tensor.dtype_code is None else tensor.dtype_code
    return tensor.address, code, tensor.desc, 0, POSITIONS.index(tensor.position)


def _fifo_tensor_head(tensor: Tensor) -> bytes:
    dims = (*tensor.dims, *[1 if tensor.dims else 0] * 8)[:8]
    return struct.pack("<4I2H9I4x", *_tensor_fields(tensor), tensor.block, len(tensor.dims), *dims)


def fifo_name(core_type: str, core_id: int) -> str:
    return f"asc_kernel_data_{core_type}_{core_id}.bin"


def fifo_header(core_type: str = "aiv", core_id: int = 0, ring_bytes: int = RING_BYTES) -> bytes:
    flag = ("aic", "aiv", "simt").index(core_type)
    cores = 0 if core_type == "simt" else 72
    return struct.pack("<4I2HIQ24x", ring_bytes + 104, core_id, cores, ring_bytes, 0xAE86, flag, 0, 0x12C0_C001_3000)


def fifo_file(
    records: Iterable[Record],
    *,
    core_type: str = "aiv",
    core_id: int = 0,
    ring_bytes: int = RING_BYTES,
    drain_every: int | None = None,
    replay: bool = True,
) -> bytes:
    """What the host saves of one core's records. It drains the ring when it is full, and every so many records."""
    if core_type == "simt":
        return fifo_header(core_type, core_id, (2 << 20) - 104) + b"".join(map(encode, records))
    ring = Ring(ring_bytes, replay=replay)
    for count, record in enumerate(records, 1):
        ring.write(record)
        if drain_every and count % drain_every == 0:
            ring.drain()
    ring.drain()
    return fifo_header(core_type, core_id, ring_bytes) + ring.saved


class Ring:
    """A core's ring and the host that drains it. With `replay`, the first drain after a wrap saves all of it."""

    def __init__(self, size: int = RING_BYTES, *, replay: bool = True) -> None:
        self.memory = np.random.default_rng(size).integers(1, 256, size, np.uint8)
        self.saved = bytearray()
        self._replay = replay
        self._read = self._write = 0
        self._wrapped = False

    def write(self, record: Record) -> None:
        low, high = (np.frombuffer(encode(record, fill=fill), np.uint8) for fill in (b"\0", b"\xff"))
        if len(low) > len(self.memory):
            raise ValueError("the record does not fit the ring: use large_tensor, or a larger ring")
        if self._write + len(low) > len(self.memory):
            if self._wrapped or len(low) >= self._read:
                self.drain()
            rest = len(self.memory) - self._write
            if rest > 8:
                self.memory[self._write : self._write + 8] = list(struct.pack("<II", 10, rest - 8))
            self._write, self._wrapped = 0, True
        if self._wrapped and self._write + len(low) >= self._read:
            self.drain()
        np.copyto(self.memory[self._write : self._write + len(low)], low, where=low == high)  # Padding is not written.
        self._write += len(low)

    def drain(self) -> None:
        if self._wrapped:
            self.saved += self.memory[self._read :].tobytes()
            self.saved += self.memory[: self._read if self._replay else self._write].tobytes()
        else:
            self.saved += self.memory[self._read : self._write].tobytes()
        self._read, self._wrapped = self._write, False


def legacy_slot(
    records: Iterable[Record],
    slot: int = 0,
    *,
    slot_bytes: int = 1 << 20,
    block_dim: int = 1,
    is_cube: bool = False,
    is_mixed: bool = False,
    meta: bytes | None = None,
) -> bytes:
    """One core's slot. A record that does not fit is dropped, and the slot is marked as overflowed."""
    body = bytearray(tlv(5, meta or struct.pack("<HBB4x", block_dim, 1 if is_cube else 2, is_mixed)))
    overflow = 0
    for record in records:
        shapes = [shape_record(*record.dims)] if isinstance(record, Tensor) and record.dims else []
        for encoded in (*shapes, encode(record, fifo=False)):
            if 32 + len(body) + len(encoded) > slot_bytes:
                overflow = 7
            else:
                body += encoded
    free = slot_bytes - 32 - len(body)
    cores = block_dim * (3 if is_mixed else 1)
    return struct.pack("<6IQ", slot_bytes, slot, cores, free, 0x5AA5BCCD, overflow, 0) + body + FILL * free


def legacy_file(slots: Mapping[int, Sequence[Record]], *, slot_bytes: int = 1 << 20, first_cube: int = 50) -> bytes:
    """A workspace, up to its last used slot. Vector block i has slot i, and cube block i slot `first_cube` + i."""
    cubes = sum(slot >= first_cube for slot in slots)
    options: dict[str, Any] = {"block_dim": cubes or len(slots), "is_mixed": 0 < cubes < len(slots)}
    return b"".join(
        legacy_slot(slots[slot], slot, slot_bytes=slot_bytes, is_cube=slot >= first_cube, **options)
        if slot in slots
        else bytes(slot_bytes)
        for slot in range(max(slots) + 1)
    )


def dump_head(block: int, *, core_type: str = "aiv", block_dim: int = 8, op_type: str | None = None) -> str:
    """The console line that starts a core's output in the legacy container."""
    kind = core_type.upper()
    return (f"opType={op_type}, " if op_type else "") + (
        f"DumpHead: {kind}-{block}, CoreType={kind}, block dim={block_dim}, total_block_num={block_dim}, "
        "block_remain_len=1046912, block_initial_space=1048576, rsv=0, magic=5aa5bccd\n"
    )


def console_text(records: Iterable[Print | Tensor | Stamp], *, core_type: str = "aiv", fifo: bool = True) -> str:
    """The records as the runtime prints them. Formats are limited to what Python's % reads."""
    return "".join(text for record in records for text in _console(record, core_type.upper(), fifo))


def _console(record: Print | Tensor | Stamp, kind: str, fifo: bool) -> Iterator[str]:
    if isinstance(record, Print):
        yield str(record.text) % record.arguments
    elif isinstance(record, Stamp):
        yield f"descId is {record.desc}, rsv is 0, timeStamp is {record.cycle}, pcPtr is {record.pc}"
        yield f", entry is {record.entry}.\n" if fifo else ".\n"
    else:
        yield f"[{kind} Block {record.block}] " if fifo else ""
        yield f"DumpTensor: desc={record.desc}, addr={'0x' if fifo else ''}{record.address:x}, "
        yield f"data_type={record.values.dtype.name}, position={record.position}, dump_size={record.values.size}\n"
        yield from _console_values(record)


def _console_values(tensor: Tensor) -> Iterator[str]:
    is_whole = tensor.values.dtype.kind in "iub"
    cells = [str(int(value)) if is_whole else f"{float(value):f}" for value in tensor.values.ravel()]
    if not tensor.dims:
        lines = [cells[:31], *(cells[start : start + 30] for start in range(31, len(cells), 30))]
        yield "[" + ", \n".join(", ".join(line) for line in lines) + "]\n"
        return
    wanted = int(np.prod(tensor.dims))
    if wanted != len(cells):
        cause = "data is not enough" if wanted > len(cells) else "dumpSize is greater than shapeSize"
        yield f"shape is {list(tensor.dims)}, dumpSize is {len(cells)}, {cause}.\n"
    cells, separator = (cells + ["-"] * wanted)[:wanted], ","
    for dim in reversed(tensor.dims):
        cells = [f"[{separator.join(cells[start : start + dim])}]" for start in range(0, len(cells), dim)]
        separator = ",\n"
    yield cells[0] + "\n"
