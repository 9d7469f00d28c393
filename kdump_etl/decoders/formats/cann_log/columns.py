"""A block of log lines as columns: where each line lies, and what its header says."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kdump_etl.decoders.messages.error_lines import MAX_LENGTH
from kdump_etl.decoders.messages.framing import SENDER, TID
from kdump_etl.tables.model import INT, LOCAL_TIME, TEXT

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
NO_THREAD = -1

#: What follows the sender in a header. Each 0 stands for a digit.
_STAMP = np.frombuffer(b"):0000-00-00-00:00:00.000.000", np.uint8)
_IS_DIGIT = ord("0") == _STAMP
#: The longest thread id, and the space after it.
_TID_WINDOW = 11
#: So much text and its masks fit the processor's cache.
_STEP_BYTES = 256 << 10


def whole_lines(text: bytes) -> bytes:
    """With LF alone at the end of each."""
    text = text if text.endswith(b"\n") else text + b"\n"
    return text.replace(b"\r\n", b"\n") if b"\r" in text else text


class LineBuffer:
    """Takes `whole_lines` while they are still in the processor's cache, so that they are copied once."""

    def __init__(self, capacity_bytes: int) -> None:
        self._bytes = np.empty(capacity_bytes + len(_STAMP), np.uint8)
        self._size_bytes, self.free_bytes = 0, capacity_bytes

    def add(self, text: bytes) -> None:
        self._bytes.data[self._size_bytes : self._size_bytes + len(text)] = text
        self._size_bytes += len(text)
        self.free_bytes -= len(text)

    def padded(self) -> NDArray[np.uint8]:
        """With zeros after it, since a window may reach past the last line."""
        padded = self._bytes[: self._size_bytes + len(_STAMP)]
        padded[self._size_bytes :] = 0
        return padded


class Text:
    """Bytes, and ways to take many stretches of them at once."""

    def __init__(self, buffer: LineBuffer) -> None:
        self.bytes = buffer.padded()

    def spans(self, starts: Indices, ends: Indices) -> pa.BinaryArray:
        """The spans must not overlap."""
        if (starts[1:] < starts[:-1]).any():
            order = np.argsort(starts)
            return self.spans(starts[order], ends[order]).take(np.argsort(order))
        offsets = np.zeros(2 * len(starts) + 1, np.int32)
        offsets[1::2], offsets[2::2] = starts, ends
        return self._cut_at(offsets).take(np.arange(1, len(offsets), 2))

    def first(self, literal: str, starts: Indices) -> Indices:
        """Where it next stands after each of these rising offsets; one less than the offset if only after the next."""
        return starts + pc.find_substring(self._cut_at(np.append(starts, len(self.bytes))), literal).to_numpy()

    def windows(self, starts: Indices, width: int) -> NDArray[np.uint8]:
        """One row of `width` bytes for each start."""
        return sliding_window_view(self.bytes, width)[starts]

    def _cut_at(self, offsets: NDArray[np.integer]) -> pa.BinaryArray:
        """With no copy."""
        buffers = [None, pa.py_buffer(offsets.astype(np.int32, copy=False)), pa.py_buffer(self.bytes)]
        return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


class Lines(Text):
    """Whole lines. A line is *plain* if it is one whole record under a sound CANN header.

    Only the lines that were given to `read_headers` have a time, a thread and a message.
    """

    def __init__(self, buffer: LineBuffer, line_nos: NDArray[np.integer], file_nos: NDArray[np.integer]) -> None:
        super().__init__(buffer)
        self.line_nos, self.file_nos = line_nos, file_nos
        marks, is_end, is_ascii = _marks(self.bytes)
        self.ends, stamp_nos = marks[is_end], np.flatnonzero(~is_end)
        self.starts = np.append(0, self.ends[:-1] + 1)
        stamps, stamped = marks[stamp_nos], stamp_nos - np.arange(len(stamp_nos))
        self._stamps = self.starts.copy()
        self._stamps[stamped] = stamps
        # A block has few different senders, so each is read once.
        senders = self.spans(self.starts, self._stamps).dictionary_encode()
        self._sender_nos = senders.indices.to_numpy()
        self._senders = _read_senders(senders.dictionary)
        self._has_header = as_mask(self._senders["level"].is_valid())[self._sender_nos]
        self.pids = self._senders["pid"].fill_null("0").cast(INT).to_numpy()[self._sender_nos]

        self.is_ascii = np.ones(len(self), bool)
        #: False for a line that is long, is not UTF-8, or holds a second header, as where files were joined.
        self.is_usual = (np.bincount(stamped, minlength=len(self)) == 1) & (self.ends - self.starts <= MAX_LENGTH)
        if not is_ascii:
            self.is_ascii = np.maximum.reduceat(self.bytes, self.starts) < 0x80
            self.is_usual &= self.is_ascii | self._is_utf8(np.flatnonzero(~self.is_ascii))
        self.message_starts = self._stamps + len(_STAMP)
        self.times = np.zeros(len(self), "datetime64[us]")
        self.tids = np.full(len(self), NO_THREAD)

    def __len__(self) -> int:
        return len(self.ends)

    def sent_with(self, name: str, values: Sequence[str]) -> Mask:
        """Which lines have one of these values as their `level` or `module`."""
        return as_mask(pc.is_in(self._senders[name], pa.array(values, TEXT)))[self._sender_nos]

    def read_headers(self, is_wanted: Mask) -> Mask:
        """Read the rest of these lines' headers, and return which lines of all are plain."""
        rows = np.flatnonzero(is_wanted & self._has_header)
        self.times[rows], self._has_header[rows] = _times(self.windows(self._stamps[rows], len(_STAMP)))
        # The first line of the next block may continue the last of this one.
        is_plain = self._has_header & self.is_usual & np.append(self._has_header[1:], False)
        rows = rows[is_plain[rows]]
        self.message_starts[rows] += self.bytes[self.message_starts[rows]] == ord(" ")
        if len(rows):
            self._read_threads(rows)
        return is_plain

    def messages(self, rows: Indices) -> pa.BinaryArray:
        """As bytes, which RE2 searches faster than text."""
        return self.spans(self.message_starts[rows], self.ends[rows])

    def senders(self, rows: Indices, name: str) -> pa.StringArray:
        """The `level`, `module` or `process` of these lines."""
        return self._senders[name].take(self._sender_nos[rows])

    def places(self, rows: Indices) -> dict[str, Any]:
        """The columns that every table of logs has."""
        tids = self.tids[rows]
        return {
            "line_no": self.line_nos[rows],
            "logged_at": pa.array(self.times[rows].view(np.int64), LOCAL_TIME),
            "pid": self.pids[rows],
            "tid": pa.array(tids, mask=tids == NO_THREAD),
        }

    def _read_threads(self, rows: Indices) -> None:
        """Most lines give theirs as `[file.cc:10]1234 `, which takes no pattern to read."""
        starts = self.message_starts[rows]
        after = self.first("]", starts) + 1
        characters = np.ascontiguousarray(self.windows(after + (self.bytes[after] == ord(" ")), _TID_WINDOW).T)
        tids, is_usual = np.zeros(len(rows), np.int64), np.zeros(len(rows), bool)
        in_number = (starts < after) & (after <= self.ends[rows]) & (self.bytes[starts] == ord("["))
        for digit, following in zip(characters - ord("0"), characters[1:], strict=False):
            in_number &= digit <= 9
            if not in_number.any():
                break
            tids = np.where(in_number, tids * 10 + digit, tids)
            is_usual |= in_number & (following == ord(" "))
        self.tids[rows[is_usual]] = tids[is_usual]
        if len(rows := rows[~is_usual]):
            # RE2 refuses a line many times as fast if it is not asked for groups.
            has_tid = pc.match_substring_regex(messages := self.messages(rows), TID)
            self.tids[rows[as_mask(has_tid)]] = pc.extract_regex(messages.filter(has_tid), TID).field("tid").cast(INT)

    def _is_utf8(self, rows: Indices) -> bool:
        try:
            self.spans(self.starts[rows], self.ends[rows]).cast(TEXT)
        except pa.ArrowInvalid:
            return False
        return True


def as_mask(flags: pa.BooleanArray) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def _marks(data: NDArray[np.uint8]) -> tuple[Indices, Mask, bool]:
    """Where each line ends and each stamp starts, in order; which of those are ends; and whether all is ASCII."""
    marks, are_ends, is_ascii = [], [], True
    for start in range(0, len(data) - len(_STAMP), _STEP_BYTES):
        text = data[start : start + _STEP_BYTES + 6]
        is_mark = text[:-6] == ord(")")
        is_mark &= text[1:-5] == ord(":")
        is_mark &= text[6:] == ord("-")
        is_mark |= text[:-6] == ord("\n")
        found = is_mark.nonzero()[0]
        marks.append(found + start)
        are_ends.append(text[found] == ord("\n"))
        is_ascii = is_ascii and bool(text.max() < 0x80)
    return np.concatenate(marks), np.concatenate(are_ends), is_ascii


def _read_senders(texts: pa.BinaryArray) -> dict[str, pa.StringArray]:
    """The groups of `SENDER`; null where a text is none."""
    found = pc.extract_regex(texts, f"^{SENDER}$")
    return {name: group.view(TEXT) for name, group in zip(found.type.names, found.flatten(), strict=True)}


def _times(stamps: NDArray[np.uint8]) -> tuple[NDArray[np.datetime64], Mask]:
    """The time in each row of bytes, and whether it is a real one."""
    digits = np.ascontiguousarray(stamps.T) - _STAMP[:, None]
    is_sound = (digits[_IS_DIGIT].max(axis=0) <= 9) & (digits[~_IS_DIGIT].max(axis=0) == 0)
    digits = digits[_IS_DIGIT]
    spans = ((0, 8), (8, 10), (10, 12), (12, 14), (14, 20))
    day, hour, minute, second, microsecond = (_decimal(digits[start:end]) for start, end in spans)
    days = pa.array(day).dictionary_encode()
    midnight = np.array(list(map(_midnight, days.dictionary.to_pylist())), "datetime64[us]")[days.indices.to_numpy()]
    is_sound &= ~np.isnat(midnight) & (hour < 24) & (minute < 60) & (second < 60)
    seconds = ((hour * 60 + minute) * 60 + second).astype(np.int64)
    return midnight + (seconds * 1_000_000 + microsecond).view("timedelta64[us]"), is_sound


def _decimal(digits: NDArray[np.uint8]) -> NDArray[np.int32]:
    number = digits[0].astype(np.int32)
    for digit in digits[1:]:
        number *= 10
        number += digit
    return number


def _midnight(day: int) -> datetime | None:
    with suppress(ValueError):
        return datetime(day // 10_000, day // 100 % 100, day % 100)
    return None
