"""The stored form of values: a tensor's unpacked elements, cut into chunks, as lists of 64-bit words.

One form holds every type bit for bit. Parquet works per list item, so words cost a quarter of what float16 items
would, and byte-stream-split still puts the elements' like bytes together for zstd.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from kdump_etl.tables.tensors import CHUNK_ELEMENTS, WORDS
from kdump_etl.tensors.dtypes import Array, DType

WORD_BYTES = 8


def padded(size_bytes: Any) -> Any:
    """Sizes rounded up to whole words."""
    return size_bytes + -size_bytes % WORD_BYTES


def chunk_columns(data: Array, numels: Array, widths: Array | int) -> tuple[Array, dict[str, Any]]:
    """Cut up tensors that lie in `data` one after another, each starting on a word, with elements `widths` bytes wide.

    Returns the tensor that each chunk belongs to, and the chunks' columns.
    """
    counts = -(-numels // CHUNK_ELEMENTS)
    owners = np.repeat(np.arange(len(numels)), counts)
    first_idx = (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]) * CHUNK_ELEMENTS
    lengths = np.minimum(numels[owners] - first_idx, CHUNK_ELEMENTS)
    bounds = np.zeros(len(owners) + 1, np.int32)
    bounds[1:] = np.cumsum(padded(lengths * np.broadcast_to(widths, numels.shape)[owners])) // WORD_BYTES
    if len(data) % WORD_BYTES or data.ctypes.data % WORD_BYTES:
        data = np.concatenate([data, np.zeros(-len(data) % WORD_BYTES, np.uint8)])
    words = pa.ListArray.from_arrays(bounds, data.view(np.int64), WORDS.type)
    return owners, {"first_idx": first_idx, "numel": lengths, "words": words}


def groups(keys: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct key, and the indices that hold it. No key may be negative."""
    if len(keys):
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")  # Narrow keys sort by radix.
        for members in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield int(keys[members[0]]), members


def windows(data: Array, size: int) -> Array:
    """A view whose row i is the `size` bytes from byte i on. NumPy's `sliding_window_view` is slow to call."""
    return np.ndarray((len(data) - size + 1, size), np.uint8, data, strides=(1, 1))


def matrix(data: Array, starts: Array, numel: int, kind: DType) -> Array:
    """A copy of stretches of equal length that start at these bytes of `data`, one to a row."""
    return windows(data, numel * kind.width)[starts].view(kind.holder)
