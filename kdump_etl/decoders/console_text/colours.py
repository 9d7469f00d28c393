"""Removes colour and cursor sequences from many lines at once."""

import numpy as np
import pyarrow as pa

from kdump_etl.decoders.support.text import without_colours

_ESCAPE = 0x1B
_PARAMETER, _LETTER = 1, 2
_KINDS = np.zeros(256, np.uint8)
_KINDS[list(b"0123456789;?")] = _PARAMETER
_KINDS[[*range(ord("A"), ord("Z") + 1), *range(ord("a"), ord("z") + 1)]] = _LETTER
#: NumPy is the quicker for texts of this size, if no sequence has more parameters than this.
_FEWEST_BYTES, _MOST_PARAMETER_BYTES = 20_000, 40


def uncoloured(data: bytes) -> bytes:
    """What `without_colours` does to a text, several times as fast."""
    # The search for one byte is so quick that it pays to ask for it first.
    if len(data) < _FEWEST_BYTES or (b"^" in data and b"^[[" in data) or (b"\x9b" in data and b"\xe2\x90\x9b" in data):
        return _one_by_one(data)
    if _ESCAPE not in data:
        return data
    text = np.frombuffer(data, np.uint8)
    starts = np.flatnonzero(text[:-2] == _ESCAPE)
    starts = starts[text[starts + 1] == ord("[")]
    lasts, going_on = starts + 2, np.arange(len(starts))
    for _ in range(_MOST_PARAMETER_BYTES):
        going_on = going_on[_KINDS[text.take(lasts[going_on], mode="clip")] == _PARAMETER]
        if not len(going_on):
            is_sequence = _KINDS[text[lasts]] == _LETTER
            return _without(data, starts[is_sequence], lasts[is_sequence] + 1)
        lasts[going_on] += 1
    return _one_by_one(data)


def _one_by_one(data: bytes) -> bytes:
    return without_colours(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _without(data: bytes, starts: np.ndarray, ends: np.ndarray) -> bytes:
    """Arrow sees the bytes as pieces to keep and to drop in turn, and copies every other one."""
    bounds = np.concatenate(([0], np.column_stack((starts, ends)).ravel(), [len(data)]))
    pieces = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(data)])
    kept = pieces.take(np.arange(0, len(pieces), 2))
    return bytes(kept.buffers()[2][: len(data) - int((ends - starts).sum())])
