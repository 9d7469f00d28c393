"""From the device's blocked layouts back to the original tensor, without the padding.

A layout is a rule from an original element's coordinates to its place in the payload. Applying the rule to one box of
coordinates at a time keeps memory bounded, whatever the size of the tensor or the width of its type.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kdump_etl.decoders.formats.operator_dump.header import Shape

Places = NDArray[np.int64]
Box = tuple[tuple[int, int], ...]

#: Layouts that store every element once, in the order of their shape.
UNPADDED = frozenset(("ND", "NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC", "NC", "CN", "NCL"))
#: A header does not name the axes of the original shape. These are the orders that each layout is made from.
_ORDERS = {"NC1HWC0": ("NCHW", "NHWC"), "NDC1HWC0": ("NCDHW", "NDHWC"), "FRACTAL_Z": ("NCHW", "NHWC", "HWCN")}
_BOX_ELEMENTS = 1 << 16


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to find an original tensor in a stored one."""

    shape: Shape
    #: Takes one array of coordinates per axis of `shape`, which broadcast against each other.
    place: Callable[..., Places]
    #: The order of axes that was taken, where another one fits too and selects other elements.
    assumed_order: str | None = None


def may_be_padded(layout: str | None) -> bool | None:
    """Whether a tensor that is left in this layout can hold padding."""
    return None if layout is None else layout not in UNPADDED


@lru_cache(maxsize=1024)
def find_reading(layout: str | None, stored: Shape, original: Shape, groups: int, order: str | None) -> Reading | None:
    """The reading of `original` that reproduces the stored shape, if there is one."""
    if not stored or not original or min(*stored, *original) <= 0:
        return None
    if layout == "FRACTAL_NZ":
        return _fractal_nz(stored, original)
    orders = _ORDERS.get(layout or "", ())
    fits = [
        (axes, extents, reading)
        for axes in orders
        for extents in _widened(original, axes)
        if (reading := _blocked(layout, stored, axes, extents, max(groups, 1)))
    ]
    fits = [fit for fit in fits if fit[0] == order] or fits
    if len({(extents["N"], extents["C"]) for _, extents, _ in fits}) == 1:
        return fits[0][2]
    if not fits or len(original) < len(orders[0]):
        return None
    # Depthwise filters fit in two ways. Most filters are square.
    axes, _, reading = max(fits, key=lambda fit: fit[1]["H"] == fit[1]["W"] > 1)
    return replace(reading, assumed_order=axes)


def _widened(original: Shape, axes: str) -> Iterator[dict[str, int]]:
    """Each way to give the dimensions to the axes, in order. An original of lower rank has 1 on the others."""
    for chosen in combinations(axes, len(original)):
        yield dict.fromkeys(axes, 1) | dict(zip(chosen, original, strict=True))


def _blocks(count: int, size: int) -> int:
    return -(-count // size)


def _fractal_nz(stored: Shape, original: Shape) -> Reading | None:
    *batch, rows, columns = (1, *original)
    if len(stored) < 4:
        return None
    n1, m1, m0, n0 = stored[-4:]
    if (math.prod(stored[:-4]), n1, m1) != (math.prod(batch), _blocks(columns, n0), _blocks(rows, m0)):
        return None
    height = m1 * m0
    return Reading(
        (math.prod(batch), rows, columns), lambda b, m, n: (b * n1 * height + m) * n0 + _split(n, n0, height)
    )


def _split(index: Places, block: int, between: int) -> Places:
    """The part of a place that a blocked axis gives, with `between` elements of other axes inside each outer block."""
    return index // block * (between * block) + index % block


def _blocked(layout: str | None, stored: Shape, axes: str, extents: dict[str, int], groups: int) -> Reading | None:
    rule = _fractal_z(stored, extents, groups) if layout == "FRACTAL_Z" else _channel_blocks(stored, extents)
    if rule is None:
        return None
    return Reading(tuple(extents[axis] for axis in axes), lambda *at: rule(dict(zip(axes, at, strict=True))))


def _channel_blocks(stored: Shape, extents: dict[str, int]) -> Callable[[dict[str, Any]], Places] | None:
    """NC1HWC0 and NDC1HWC0."""
    c0, height, width = stored[-1], extents["H"], extents["W"]
    c1, depth = _blocks(extents["C"], c0), extents.get("D", 1)
    if stored != (extents["N"], *((depth,) if "D" in extents else ()), c1, height, width, c0):
        return None

    def place(at: dict[str, Any]) -> Places:
        plane = (at["N"] * depth + at.get("D", 0)) * c1 * height * width
        return plane * c0 + _split(at["C"], c0, height * width) + (at["H"] * width + at["W"]) * c0

    return place


def _fractal_z(stored: Shape, extents: dict[str, int], groups: int) -> Callable[[dict[str, Any]], Places] | None:
    """Filters. Groups are merged until their channels fill blocks, and lie along the diagonal of the merged filter."""
    filters, leftover = divmod(extents["N"], groups)
    if len(stored) != 4 or leftover:
        return None
    channels, width, area = extents["C"], extents["W"], extents["H"] * extents["W"]
    _, n1, n0, c0 = stored
    merged = min(math.lcm(math.lcm(channels, c0) // channels, math.lcm(filters, n0) // filters), groups)
    c1 = _blocks(merged * channels, c0)
    if stored[:2] != (_blocks(groups, merged) * c1 * area, _blocks(merged * filters, n0)):
        return None
    row = n1 * n0

    def place(at: dict[str, Any]) -> Places:
        outer, inner = np.divmod(at["N"] // filters, merged)
        filter_start = (outer * c1 * area * row + inner * filters + at["N"] % filters) * c0
        channel = _split(inner * channels + at["C"], c0, area * row)
        return filter_start + channel + (at["H"] * width + at["W"]) * row * c0

    return place


def boxes(shape: Sequence[int]) -> Iterator[Box]:
    """Ranges on each axis that cover a tensor in row-major order, a bounded number of elements at a time."""
    steps: list[int] = []
    room = _BOX_ELEMENTS
    for extent in reversed(shape):
        steps.insert(0, max(1, min(extent, room)))
        room = room // steps[0] if steps[0] == extent else 1
    grid = [_blocks(extent, step) for extent, step in zip(shape, steps, strict=True)]
    for number in range(math.prod(grid)):
        cell = map(int, np.unravel_index(number, grid)) if number else [0] * len(grid)
        yield tuple((at * step, min(at * step + step, end)) for at, step, end in zip(cell, steps, shape, strict=True))


@lru_cache(maxsize=32)  # A network repeats its shapes.
def _places(reading: Reading, box: Box) -> Places:
    return reading.place(*np.ix_(*(np.arange(*ends) for ends in box))).reshape(-1)


def original_elements(payload: memoryview, bits: int, reading: Reading) -> Iterator[NDArray[np.uint8]]:
    """The packed elements of the original tensor, in consecutive pieces."""
    pieces = (_places(reading, box) for box in boxes(reading.shape))
    if bits < 8:
        return _narrow_elements(np.frombuffer(payload, np.uint8), bits, pieces)
    # As opaque items, because NumPy copies the whole of an array of numbers that is not aligned.
    stored = np.frombuffer(payload, f"V{bits // 8}", len(payload) * 8 // bits)
    return (stored.take(places).view(np.uint8) for places in pieces)


def _narrow_elements(stored: NDArray[np.uint8], bits: int, pieces: Iterator[Places]) -> Iterator[NDArray[np.uint8]]:
    is_high_first = bits == 1  # As `DType.pack` has it.
    carried = np.empty(0, np.uint8)
    for places in pieces:
        byte, bit = np.divmod((places[:, None] * bits + np.arange(bits)).reshape(-1), 8)
        found = np.concatenate([carried, stored[byte] >> (7 - bit if is_high_first else bit).astype(np.uint8) & 1])
        whole, carried = np.split(found, [len(found) // 8 * 8])
        yield np.packbits(whole, bitorder="big" if is_high_first else "little")
    yield np.packbits(carried, bitorder="big" if is_high_first else "little")
