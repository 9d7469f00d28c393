"""Element types by name: their width, their NumPy type and what their bits mean."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class DType:
    """A type of fixed width."""

    name: str
    bits: int
    #: Its type in NumPy or ml_dtypes. Where both lack it, this is `uint8`: the element's code.
    numpy_name: str
    #: The value of a code, for such a type.
    meaning: Callable[[int], float] | None = None
    #: False if only the width is known. Such a tensor has codes and a digest, but no statistics.
    is_numeric: bool = True

    @cached_property
    def parts(self) -> int:
        """Numbers in one element."""
        return 2 if self.name.startswith("complex") else 1

    @cached_property
    def width(self) -> int:
        """Bytes of one unpacked element. An element narrower than a byte lies in the low bits of one."""
        return max(self.bits // 8, 1)

    @property
    def is_foreign(self) -> bool:
        """Whether plain NumPy, and so the `.npy` format, lacks it."""
        return self.numpy_name not in _IN_NUMPY or (self.meaning is not None and self.name != "bool")

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        if self.numpy_name in _IN_NUMPY:
            return np.dtype(self.numpy_name)
        import ml_dtypes  # It takes most of a second.

        return np.dtype(getattr(ml_dtypes, self.numpy_name))

    @cached_property
    def holder(self) -> np.dtype[Any]:
        """A type of plain NumPy that holds an element bit for bit."""
        return np.dtype(f"<u{self.width}" if self.is_foreign else self.numpy_name)

    @cached_property
    def part_type(self) -> np.dtype[Any]:
        return np.dtype(f"<f{self.width // 2}") if self.parts == 2 else self.holder

    def size_bytes(self, numel: Any) -> Any:
        """Packed size of a count of elements, or of an array of counts."""
        return (numel * self.bits + 7) // 8

    def unpack(self, data: Any, numel: int) -> Array:
        """The first elements of a packed buffer, as a flat array of `numpy`. Whole bytes are not copied."""
        return self.unpack_bits(data, numel).view(self.numpy)

    def unpack_bits(self, data: Any, numel: int) -> Array:
        """The same as an array of `holder`, which serves the other methods as well."""
        packed = np.frombuffer(data, np.uint8, self.size_bytes(numel))
        if self.bits >= 8:
            return packed.view(self.holder)
        if self.bits == 1:
            return np.unpackbits(packed, count=numel)
        bits = np.unpackbits(packed, count=numel * self.bits, bitorder="little").reshape(numel, self.bits)
        return np.packbits(bits, axis=1, bitorder="little").ravel()

    def pack(self, elements: Array) -> NDArray[np.uint8]:
        """The reverse of `unpack`. The first element takes a byte's low bits; in `uint1`, its high bit."""
        codes = np.ascontiguousarray(elements).reshape(-1).view(np.uint8)
        if self.bits >= 8:
            return codes
        bits = np.unpackbits(codes[:, None], axis=1, count=self.bits, bitorder="little")
        return np.packbits(bits, bitorder="big" if self.bits == 1 else "little")

    def to_float64(self, elements: Array) -> NDArray[np.float64]:
        """The values of unpacked elements. A complex one gives two: its real and its imaginary part."""
        if self.width == 1:
            return self.byte_values.take(elements.view(np.uint8))
        if self.name == "float16":
            return _float16_values().take(elements.view(np.uint16))
        numbers = bfloat16_values(elements) if self.name == "bfloat16" else elements.view(self.part_type)
        with np.errstate(invalid="ignore"):  # Widening a signalling NaN is no error here.
            return numbers.astype(np.float64)

    @cached_property
    def byte_values(self) -> NDArray[np.float64]:
        """The value of each code of a type of 8 bits or fewer."""
        codes = np.arange(1 << self.bits, dtype=np.uint8)
        if self.meaning:
            return np.array([self.meaning(code) for code in codes.tolist()], np.float64)
        with np.errstate(invalid="ignore"):
            return codes.view(self.numpy).astype(np.float64)


def bfloat16_values(elements: Array) -> NDArray[np.float32]:
    bits = elements.view(np.uint16).astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32)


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


_IN_NUMPY = {
    **{f"{kind}{bits}": bits for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    "float16": 16,
    "float32": 32,
    "float64": 64,
    "complex64": 64,
    "complex128": 128,
    "bool": 8,
}
_IN_ML_DTYPES = {
    "bfloat16": 16,
    "complex32": 32,
    "float8_e5m2": 8,
    "float8_e4m3fn": 8,
    "int4": 4,
    "int2": 2,
    "uint2": 2,
}

#: Types with no fixed width (`string`, `variant`, ...) are not here: their tensors are kept as raw bytes.
DTYPES = {
    dtype.name: dtype
    for dtype in (
        *(
            DType(name, bits, name, bool if name == "bool" else None)
            for name, bits in (_IN_NUMPY | _IN_ML_DTYPES).items()
        ),
        *(DType(f"q{like}", _IN_NUMPY[like], like) for like in ("int8", "int16", "int32", "uint8", "uint16")),
        *(DType(f"dual_sub_{like}", 8, like) for like in ("int8", "uint8")),
        DType("uint1", 1, "uint8"),
        DType("resource", 64, "uint64"),
        DType("float8_e8m0", 8, "float8_e8m0fnu"),
        DType("float6_e3m2", 6, "float6_e3m2fn"),
        DType("float6_e2m3", 6, "float6_e2m3fn"),
        DType("float4_e2m1", 4, "float4_e2m1fn"),
        DType("hifloat8", 8, "uint8", _hifloat8),
        DType("float4_e1m2", 4, "uint8", _float4_e1m2),
        DType("hifloat4", 4, "uint8", is_numeric=False),
    )
}

#: What a tensor of any other type is made of.
RAW = DType("raw", 8, "uint8", is_numeric=False)


def stored_type(name: str | None) -> DType:
    """How the values of a tensor with this `dtype` are held."""
    return DTYPES.get(name or "", RAW)


def name_of(numpy: np.dtype[Any]) -> str | None:
    """The name of a NumPy or ml_dtypes type, of either byte order."""
    return next((dtype.name for dtype in DTYPES.values() if dtype.numpy_name == numpy.name), None)
