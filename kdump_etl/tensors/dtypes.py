"""Element types by name: their width, their NumPy type and what their bits mean."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class DType:
    """A type of fixed width."""

    name: str
    bits: int
    #: Holds one element bit for bit, and an element narrower than a byte in the low bits of one.
    #: Where NumPy and ml_dtypes lack the type, it is `uint8`: the element's code.
    numpy: np.dtype[Any]
    #: The value of a code, for such a type.
    meaning: Callable[[int], float] | None = None
    #: False if only the width is known. Such a tensor has codes and a digest, but no statistics.
    is_numeric: bool = True

    @property
    def parts(self) -> int:
        """Numbers in one element."""
        return 2 if self.name.startswith("complex") else 1

    @property
    def is_foreign(self) -> bool:
        """Whether plain NumPy, and so the `.npy` format, lacks it."""
        return self.numpy.isbuiltin != 1 or (self.meaning is not None and self.name != "bool")

    @cached_property
    def part_type(self) -> np.dtype[Any]:
        return np.dtype(f"<f{self.bits // 16}") if self.parts == 2 else self.numpy

    def size_bytes(self, numel: Any) -> Any:
        """Packed size of a count of elements, or of an array of counts."""
        return (numel * self.bits + 7) // 8

    def unpack(self, data: Any, numel: int) -> Array:
        """The first elements of a packed buffer, as a flat array of `numpy`. Whole bytes are not copied."""
        packed = np.frombuffer(data, np.uint8, self.size_bytes(numel))
        if self.bits >= 8:
            return packed.view(self.numpy)
        if self.bits == 1:
            return np.unpackbits(packed, count=numel).view(self.numpy)
        bits = np.unpackbits(packed, count=numel * self.bits, bitorder="little").reshape(numel, self.bits)
        return np.packbits(bits, axis=1, bitorder="little").ravel().view(self.numpy)

    def pack(self, elements: Array) -> NDArray[np.uint8]:
        """The reverse of `unpack`. The first element takes a byte's low bits; in `uint1`, its high bit."""
        codes = np.ascontiguousarray(elements).reshape(-1).view(np.uint8)
        if self.bits >= 8:
            return codes
        bits = np.unpackbits(codes[:, None], axis=1, count=self.bits, bitorder="little")
        return np.packbits(bits, bitorder="big" if self.bits == 1 else "little")

    def to_float64(self, elements: Array) -> NDArray[np.float64]:
        """The values of unpacked elements. A complex one gives two: its real and its imaginary part."""
        if self.numpy.itemsize == 1:
            return self.byte_values.take(elements.view(np.uint8))
        if self.name == "float16":
            return _float16_values().take(elements.view(np.uint16))
        with np.errstate(invalid="ignore"):  # Widening a signalling NaN is no error here.
            return elements.view(self.part_type).astype(np.float64)

    @cached_property
    def byte_values(self) -> NDArray[np.float64]:
        """The value of each code of a type of 8 bits or fewer."""
        codes = np.arange(1 << self.bits, dtype=np.uint8)
        if self.meaning:
            return np.array([self.meaning(code) for code in codes.tolist()], np.float64)
        with np.errstate(invalid="ignore"):
            return codes.view(self.numpy).astype(np.float64)


@cache
def _float16_values() -> NDArray[np.float64]:
    """NumPy's own conversion branches on each element, and is slow on a mix of zeros and other values."""
    with np.errstate(invalid="ignore"):
        return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float64)


def _hifloat8(code: int) -> float:
    """After the sign, a prefix says how many of the remaining bits are exponent."""
    sign, rest = (-1.0 if code & 0x80 else 1.0), code & 0x7F
    if rest == 0:
        return np.nan if code else 0.0
    if rest == 0x6F:
        return sign * np.inf
    if rest < 0x08:
        return sign * 2.0 ** (rest - 23)
    exponent_bits = (0, 1, 2, 3, 4)[sum(rest >= first for first in (0x10, 0x20, 0x40, 0x60))]
    mantissa_bits = min(3, 5 - exponent_bits)
    exponent = 0
    if exponent_bits:
        field, top = (rest >> mantissa_bits) % (1 << exponent_bits), 1 << (exponent_bits - 1)
        exponent = -field if field & top else field + top
    return sign * 2.0**exponent * (1 + rest % (1 << mantissa_bits) / (1 << mantissa_bits))


def _float4_e1m2(code: int) -> float:
    return (code & 7) / (-4 if code & 8 else 4)


def _plain(name: str, like: Any = None, bits: int | None = None) -> DType:
    numpy = np.dtype(like or getattr(ml_dtypes, name, name))
    return DType(name, bits or 8 * numpy.itemsize, numpy)


_BYTE = np.dtype(np.uint8)

#: Types with no fixed width (`string`, `variant`, ...) are not here: their tensors are kept as raw bytes.
DTYPES = {
    dtype.name: dtype
    for dtype in (
        *(_plain(f"{kind}{bits}") for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
        *map(_plain, ("float16", "bfloat16", "float32", "float64", "complex32", "complex64", "complex128")),
        *map(_plain, ("float8_e5m2", "float8_e4m3fn")),
        *(_plain(f"q{like}", like) for like in ("int8", "int16", "int32", "uint8", "uint16")),
        *(_plain(f"dual_sub_{like}", like) for like in ("int8", "uint8")),
        *(_plain(name, bits=int(name[-1])) for name in ("int4", "int2", "uint2")),
        _plain("uint1", np.uint8, 1),
        _plain("resource", np.uint64),
        _plain("float8_e8m0", ml_dtypes.float8_e8m0fnu),
        _plain("float6_e3m2", ml_dtypes.float6_e3m2fn, 6),
        _plain("float6_e2m3", ml_dtypes.float6_e2m3fn, 6),
        _plain("float4_e2m1", ml_dtypes.float4_e2m1fn, 4),
        DType("bool", 8, np.dtype(np.bool_), bool),
        DType("hifloat8", 8, _BYTE, _hifloat8),
        DType("float4_e1m2", 4, _BYTE, _float4_e1m2),
        DType("hifloat4", 4, _BYTE, is_numeric=False),
    )
}

#: What a tensor of any other type is made of.
RAW = DType("raw", 8, _BYTE, is_numeric=False)


def stored_type(name: str | None) -> DType:
    """How the values of a tensor with this `dtype` are held."""
    return DTYPES.get(name or "", RAW)


def name_of(numpy: np.dtype[Any]) -> str | None:
    """The name of a NumPy or ml_dtypes type, of either byte order."""
    return next((dtype.name for dtype in DTYPES.values() if dtype.numpy.name == numpy.name), None)
