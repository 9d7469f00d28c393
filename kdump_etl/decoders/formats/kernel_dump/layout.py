"""The layouts of Ascend C debug dumps. All are little-endian, and padding holds old memory.

Sources: hicann/runtime 9.1.0 (`printf.hpp`, `dump_printf.h`), hicann/asc-devkit (`asc_debug_types.h`), and CANN 8.1.RC1
(`kernel_operator_dump_tensor_impl.h`). Large tensors are those of CANN 9.3.
"""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

# A record is a tag, a length, and that many bytes.
TLV = struct.Struct("<II")
PRINT, TENSOR, SHAPE, ASSERT, META, STAMP, LEGACY_SIMT_PRINT = range(1, 8)
SKIP, LARGE_HEAD, LARGE_BODY = 10, 11, 12
SIMT_PRINT, SIMT_ASSERT, SIMT_UNFINISHED = 0xF0F00F0F, 0xF0E00F0E, 0xF0A55A0F


class FifoHeader(NamedTuple):
    length: int
    core_id: int
    block_num: int
    ring_len: int
    magic: int
    flag: int


FIFO_HEADER = struct.Struct("<4I2H36x")
FIFO_MAGIC = b"\x86\xae"
MAGIC_OFFSET = 16
#: `length` less `ring_len`: the header and the two cursors.
FIFO_OVERHEAD = 104
DEFAULT_RING_LEN, MAX_RING_LEN = 32768 - FIFO_OVERHEAD, 64 << 20
#: By the header's flag.
CORE_TYPES = ("aic", "aiv", "simt")
FIFO_NAME = re.compile(r"asc_kernel_data_(aic|aiv|simt)_(\d{1,9})\.bin")


class SlotHeader(NamedTuple):
    len: int
    core: int
    block_num: int
    remain_len: int
    magic: bytes
    rsv: int


class Meta(NamedTuple):
    block_dim: int
    core_type: int
    mix: int


SLOT_HEADER = struct.Struct("<4I4sI8x")
META_VALUE = struct.Struct("<HBB4x")
META_AIC, META_AIV = 1, 2
LEGACY_MAGIC = b"\xcd\xbc\xa5\x5a"
OVERFLOW_MARK = 7
#: The second is that of a kernel that only asserts.
SLOT_SIZES = (1 << 20, 1024)
SLOTS, FIRST_CUBE_SLOT = 75, 50
SLOTS_950, FIRST_CUBE_SLOT_950 = 108, 72
SIMT_SLOTS, SIMT_SLOT_BYTES = 72 * 2048, 2048
#: Opens a SIMT slot's records. Its tag is not known.
SIMT_META = struct.Struct("<8xI4x")

MAX_DIMS = 8
#: L0C data is padded to this, and other data to 32.
MAX_PADDING = 1024


def _record(size: int, /, **fields: tuple[int, Any]) -> np.dtype[np.void]:
    """A record's tag and length, then fields as (offset in the value, type). `size` is the value's fixed part."""
    fields = {"tag": (-8, "<u4"), "length": (-4, "<u4"), **fields}
    offsets, formats = [8 + offset for offset, _ in fields.values()], [kind for _, kind in fields.values()]
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": 8 + size})


_TENSOR = {"addr": (0, "<u4"), "data_type": (4, "<u4"), "desc": (8, "<u4")}
_FIFO_TENSOR: dict[str, tuple[int, Any]] = {
    **_TENSOR,
    "position": (16, "<u2"),
    "block_idx": (18, "<u2"),
    "dim": (20, "<u4"),
    "shape": (24, ("<u4", MAX_DIMS)),
}
_STAMP = {"desc_id": (0, "<u4"), "cycle": (8, "<i8"), "pc": (16, "<u8")}
_SHAPE = _record(40, dim=(0, "<u4"), shape=(4, ("<u4", MAX_DIMS)))
# A message opens with the distance from that field to its format string, past the arguments.
_LEGACY_PRINT = _record(8, fmt_offset=(0, "<u8"))
_FIFO_PRINT = _record(16, block_idx=(0, "<u4"), fmt_offset=(8, "<u8"))
_SIMT_PRINT = _record(48, block_xyz=(0, ("<u4", 3)), thread_idx=(12, ("<u4", 3)), fmt_offset=(40, "<u8"))

#: Records that hold nothing after their fixed part.
FIXED_TAGS = (SHAPE, META, STAMP)
MESSAGE_TAGS = (PRINT, ASSERT, LEGACY_SIMT_PRINT, SIMT_PRINT, SIMT_ASSERT)


@dataclass(frozen=True, eq=False)
class Container:
    """The same tag has another layout in each container."""

    name: str
    records: Mapping[int, np.dtype[np.void]]


LEGACY = Container(
    "legacy",
    {
        PRINT: _LEGACY_PRINT,
        ASSERT: _LEGACY_PRINT,
        LEGACY_SIMT_PRINT: _LEGACY_PRINT,
        TENSOR: _record(24, **_TENSOR, position=(16, "<u4"), size=(20, "<u4")),  # In elements.
        SHAPE: _SHAPE,
        META: _record(META_VALUE.size),
        STAMP: _record(24, **_STAMP),
    },
)

FIFO = Container(
    "fifo",
    {
        PRINT: _FIFO_PRINT,
        ASSERT: _FIFO_PRINT,
        SIMT_PRINT: _SIMT_PRINT,
        SIMT_ASSERT: _SIMT_PRINT,
        TENSOR: _record(64, **_FIFO_TENSOR, size=(60, "<u4")),  # In bytes, as are the next two.
        LARGE_HEAD: _record(88, **_FIFO_TENSOR, tensor_length=(64, "<u8"), tensor_offset=(72, "<u8"), size=(80, "<u4")),
        LARGE_BODY: _record(32, tensor_length=(8, "<u8"), tensor_offset=(16, "<u8"), size=(24, "<u4")),
        SHAPE: _SHAPE,
        STAMP: _record(40, **_STAMP, block_idx=(4, "<u2"), entry=(24, "<i8")),
    },
)

POSITIONS = ("GM", "UB", "L1", "L0A", "L0B", "L0C", "BIAS", "FIXBUF", "REG")

#: Left out, and so kept as bytes: 33, which is complex32 or an old writer's "unsupported", and the types whose packing
#: no writer shows (int4, uint1, the float6 types, string).
DTYPES = {
    0: "float32",
    1: "float16",
    2: "int8",
    3: "int32",
    4: "uint8",
    6: "int16",
    7: "uint16",
    8: "uint32",
    9: "int64",
    10: "uint64",
    11: "float64",
    12: "bool",
    16: "complex64",
    17: "complex128",
    27: "bfloat16",
    34: "hifloat8",
    35: "float8_e5m2",
    36: "float8_e4m3fn",
    37: "float8_e8m0",
    40: "float4_e2m1",
    41: "float4_e1m2",
}

_STAMP_RANGES = {
    0x000: "WRAP_FIRST WRAP_MC2_CTX WRAP_WK_SPACE WRAP_INIT_DUMP WRAP_FFTS_ADDR WRAP_CLEAR_WK_SPAC",
    0x030: "TPIPE BUFFER MTE2_DATACOPY",
    0x060: "MATMUL_SERVER MATMUL_SERVER_INIT MATMUL_SERVER_OBJ MATMUL_MATRIX_KFC MATMUL_CLIENT_KFC MATMUL_WAIT_EVE "
    "MATMUL_OBJ",
    0x090: "TILING_DATA TILING_DATA_STRUCT TILING_DATA_MEMBER",
    0x1000: "MC2_START",
    0x1FFF: "MC2_END",
    0xFFFF: "MAX",
}
STAMP_NAMES = {
    desc_id: f"TIME_STAMP_{name}"
    for first, names in _STAMP_RANGES.items()
    for desc_id, name in enumerate(names.split(), first)
}
