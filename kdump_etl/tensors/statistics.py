"""Statistics of tensors, in float64. A tensor's figures do not depend on what it is measured with.

Work goes by pieces that fit the processor's cache: a stretch of one large tensor, or many small ones of equal length.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kdump_etl.tensors.dtypes import Array, DType, bfloat16_values

#: Elements. With `_BLOCK` and `_weights` it defines `position_sums`, which old lakes hold: none of them may change.
PIECE = 1 << 16
_BLOCK = 1 << 10
POSITION_SUMS = 4
_FLOAT16_MAX = 65504.0
NOWHERE = np.iinfo(np.int64).max

COUNTS = ("nan_count", "inf_count", "neg_inf_count", "zero_count")
PLACES = ("first_nan_idx", "first_inf_idx", "first_saturated_idx")
#: What is known of a tensor or a piece of one. `sums` are the plain sum and the position sums. To keep them in range,
#: they and the root of `squares` are in units of two to the power of `exponent`.
SUMMARY = np.dtype(
    [
        *((name, np.int64) for name in (*COUNTS, *PLACES, "finite_count", "exponent")),
        *((name, np.float64) for name in ("min_value", "max_value", "squares")),
        ("sums", np.float64, 1 + POSITION_SUMS),
    ]
)
_BLANK = np.array((*[0] * len(COUNTS), *[NOWHERE] * len(PLACES), 0, 0, np.inf, -np.inf, 0, 0), SUMMARY)


def blank(count: int) -> Array:
    """Summaries of tensors with no elements."""
    return _BLANK.repeat(count)


def summarise(rows: Array, dtype: DType) -> Array:
    """One summary per row of a matrix of unpacked elements, whose rows are at most a piece long."""
    found = blank(len(rows))
    values, exponent = _quick_values(rows, dtype)
    low, high = values.min(axis=1), values.max(axis=1)
    limit = np.ldexp(_FLOAT16_MAX, -exponent) if exponent else np.inf
    if dtype.parts == 1 and -limit < low.min() and high.max() < limit:
        found["finite_count"], found["zero_count"] = rows.shape[1], _count(values == 0)
    else:
        values, exponent = dtype.to_float64(rows), 0
        low, high = _set_aside_nonfinite(values, dtype, found)
    found["min_value"], found["max_value"] = low, high
    if dtype.part_type == np.float64:
        exponents = np.frexp(np.maximum(abs(low), abs(high)))[1]
        found["exponent"], values = exponents, np.ldexp(values, -exponents[:, None])
    elif exponent:
        found["exponent"] = exponent
        found["min_value"] *= 2.0**exponent
        found["max_value"] *= 2.0**exponent
    found["sums"], found["squares"] = _sums(values)
    return found


def combine(pieces: Sequence[Array]) -> Array:
    """The summary of a tensor from those of its consecutive pieces."""
    parts, found = np.concatenate([*pieces, blank(0)], dtype=SUMMARY), blank(1)
    if not len(parts):
        return found
    for name in (*COUNTS, "finite_count"):
        found[name] = parts[name].sum()
    for name in PLACES:
        if len(holders := np.flatnonzero(parts[name] != NOWHERE)):
            found[name] = holders[0] * PIECE + parts[name][holders[0]]
    found["min_value"], found["max_value"] = parts["min_value"].min(), parts["max_value"].max()
    found["exponent"] = max(parts["exponent"][parts["squares"] > 0], default=0)
    shifts = parts["exponent"] - found["exponent"]
    found["squares"] = np.ldexp(parts["squares"], 2 * shifts).sum()
    found["sums"] = (np.ldexp(parts["sums"], shifts[:, None]) * _weights(len(parts), level=2)).sum(axis=0)
    return found


def figures(summaries: Array) -> dict[str, Array]:
    """The columns of `tensors`. Those of a tensor with no finite value mean nothing."""
    exponents, sums = summaries["exponent"], summaries["sums"]
    with np.errstate(over="ignore"):
        return {
            "min_value": summaries["min_value"] + 0.0,  # Which zero is the least depends on the order of comparing.
            "max_value": summaries["max_value"] + 0.0,
            "mean_value": np.ldexp(sums[:, 0] / np.maximum(summaries["finite_count"], 1), exponents),
            "l2_norm": np.ldexp(np.sqrt(summaries["squares"]), exponents),
            "position_sums": np.ldexp(sums[:, 1:], exponents[:, None]),
        }


def _quick_values(rows: Array, dtype: DType) -> tuple[Array, int]:
    """The values in a type that NumPy is quick with, divided by two to the power of the second result."""
    if dtype.name == "float16":
        # NumPy converts float16 one element at a time. Moving the bits into a float32 keeps the old exponent bias,
        # and turns Inf and NaN into numbers above the greatest float16.
        bits = rows.view(np.int16).astype(np.int32)
        bits <<= 13
        bits &= ~0x70000000
        return bits.view(np.float32), 127 - 15
    if dtype.name == "bfloat16":
        return bfloat16_values(rows), 0
    is_native = dtype.part_type.kind in "iuf" and not dtype.is_foreign
    return (rows.view(dtype.part_type) if is_native else dtype.to_float64(rows)), 0


def _set_aside_nonfinite(values: NDArray[np.float64], dtype: DType, found: Array) -> tuple[Array, Array]:
    """Count NaN and Inf, and make them zero. Returns the least and greatest of the rest."""

    def by_element(mask: Array) -> Array:
        return mask[:, 0::2] | mask[:, 1::2] if dtype.parts == 2 else mask

    finite, nan = np.isfinite(values), by_element(np.isnan(values))
    inf = by_element(np.isinf(values)) & ~nan
    found["finite_count"], found["zero_count"] = _count(finite), _count(~by_element(values != 0))
    found["nan_count"], found["first_nan_idx"] = _count(nan), _first(nan)
    found["inf_count"], found["first_inf_idx"] = _count(inf), _first(inf)
    found["neg_inf_count"] = _count(by_element(values == -np.inf) & inf)
    if dtype.name == "float16":
        found["first_saturated_idx"] = _first(abs(values) == _FLOAT16_MAX)
    low, high = np.where(finite, values, np.inf).min(axis=1), np.where(finite, values, -np.inf).max(axis=1)
    np.putmask(values, ~finite, 0)
    return low, high


def _count(mask: Array) -> Array | np.intp:
    return np.count_nonzero(mask) if len(mask) == 1 else mask.sum(axis=1, dtype=np.int32)


def _first(mask: Array) -> Array:
    return np.where(mask.any(axis=1), mask.argmax(axis=1), NOWHERE)


def _sums(values: Array) -> tuple[Array, Array]:
    """Weighted sums and the sum of squares. Each short dot product is summed alike, whatever lies around it."""
    count, length = values.shape
    width = min(length, _BLOCK)
    if length % width:
        wide = np.zeros((count, length + -length % width))
        wide[:, :length] = values
    else:
        wide = values.astype(np.float64, copy=False)
    blocks = wide.reshape(count, -1, width)
    in_block, of_block = _piece_weights()
    sums = np.vecdot(blocks[:, :, None, :], in_block[:, :width]) * of_block[: blocks.shape[1]]
    return sums.sum(axis=1), np.vecdot(blocks, blocks).sum(axis=1)


@cache
def _piece_weights() -> tuple[Array, Array]:
    return np.ascontiguousarray(_weights(_BLOCK, level=0).T), _weights(2 * PIECE // _BLOCK, level=1)


def _weights(count: int, level: int) -> Array:
    """A row per position: 1 for the plain sum, then pseudo-random weights whose squares average 1.

    An element's weight is the product of those of its place in the block, its block and its piece. The first block
    and the first piece weigh 1.
    """
    state = np.arange(count * POSITION_SUMS, dtype=np.uint64) + np.uint64(1 + (level << 48))
    for multiplier, shift in ((0x9E3779B97F4A7C15, 30), (0xBF58476D1CE4E5B9, 27), (0x94D049BB133111EB, 31)):
        state *= np.uint64(multiplier)  # SplitMix64.
        state ^= state >> np.uint64(shift)
    uniform = ((state >> np.uint64(11)) / 2.0**52 - 1).reshape(count, POSITION_SUMS)
    weights = np.ones((count, 1 + POSITION_SUMS))
    weights[:, 1:] = uniform / np.sqrt(np.square(uniform).mean(axis=1, keepdims=True))
    if level:
        weights[0] = 1
    return weights
