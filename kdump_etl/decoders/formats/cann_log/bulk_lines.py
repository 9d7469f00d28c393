"""Reads the ordinary lines of a large block with Polars, and leaves the few others to Python.

An ordinary line has CANN's header, no continuation, and no message but those of `frequent.RULES`. Both ways give the
same rows.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from kdump_etl.decoders.messages.error_lines import DUMP_LINE, DUMPING_MODULES, ERROR_LEVELS, MAX_LENGTH
from kdump_etl.decoders.messages.framing import HEADER, LINE_LIMIT_BYTES, TID, dropped_levels
from kdump_etl.decoders.messages.frequent import RULES, Rule
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import ERROR_LINES, FAULT_CLUES, LOG_LINES
from kdump_etl.tables.model import HEX, Table

Mask = NDArray[np.bool_]
_HEAD_BYTES = 8
#: Polars searches for up to this many literals with vector instructions, three times as fast as for more.
_LITERALS_PER_SEARCH = 64
_LINE = ("line_no", "logged_at", "pid", "tid")


def sift(
    block: bytes, first_line_no: int, out: Output, triggers: Sequence[str], origin: str, margin: int | None, alarm: str
) -> list[tuple[int, bytes]]:
    """Write the rows of the ordinary lines, and return the others. A line with one of `triggers` is not ordinary.

    With a `margin`, a line that has no header is returned only if it lies that near a trigger, a match of the
    pattern `alarm`, or the block's ends.
    """
    lines = _Lines(block)
    is_frequent = np.zeros(len(lines.starts), bool)
    is_left = lines.is_undecodable.copy()
    hits = np.flatnonzero(_holds_any(lines.text, (*triggers, *_frequent_triggers())))
    is_frequent[hits] = True
    is_left[hits] |= _holds_any(lines.text[hits], tuple(triggers))
    is_left[hits] |= lines.ends[hits] - lines.starts[hits] >= LINE_LIMIT_BYTES

    is_dropped = lines.start_with(f"[{level}]" for level in dropped_levels(out.options.log_level))
    parsed = np.flatnonzero(~is_dropped | is_frequent)
    records = _records(lines.text[parsed], parsed + first_line_no)
    is_odd = np.zeros_like(is_left)
    is_odd[parsed] = is_unframed = records["logged_at"].is_null().to_numpy()
    if margin is not None:
        unframed = np.flatnonzero(is_odd)
        is_left[unframed] |= lines.text[unframed].str.contains("(?m)" + alarm.replace(r"\b", r"(?-u:\b)")).to_numpy()
        is_odd &= _near(is_left | (is_frequent & is_odd), margin)
    # An odd line may continue the one before it, as the next block's first may continue this block's last.
    is_left |= is_odd | np.append(is_odd[1:], True)

    kept = records.filter(~((is_left | is_dropped)[parsed] | is_unframed))
    _write(out, LOG_LINES, kept.with_columns(line_count=1))
    _write(out, ERROR_LINES, _errors(kept, origin))
    frequent = records.filter((is_frequent & ~is_left)[parsed])
    if len(frequent):
        _apply_rules(frequent, out, origin)
    left = np.flatnonzero(is_left)
    spans = zip(left.tolist(), lines.starts[left].tolist(), lines.ends[left].tolist(), strict=True)
    return [(first_line_no + index, block[start:end]) for index, start, end in spans]


def _holds_any(lines: pl.Series, literals: tuple[str, ...]) -> Mask:
    groups = (literals[first : first + _LITERALS_PER_SEARCH] for first in range(0, len(literals), _LITERALS_PER_SEARCH))
    return np.logical_or.reduce([lines.str.contains(_any_of(group)).to_numpy() for group in groups])


def _errors(records: pl.DataFrame, origin: str) -> pl.DataFrame:
    """What `error_lines.keep_record` keeps."""
    errors = records.filter(pl.col("level").is_in(ERROR_LEVELS), ~pl.col("module").is_in(DUMPING_MODULES))
    return errors.filter(~pl.col("message").str.contains(DUMP_LINE)).select(
        *_LINE, "module", pl.col("message").str.head(MAX_LENGTH), line_pos=0, origin=pl.lit(origin)
    )


def _near(marked: Mask, margin: int) -> Mask:
    seen = np.cumsum(np.pad(marked, (margin + 1, margin), constant_values=True))
    return seen[2 * margin + 1 :] > seen[: len(marked)]


class _Lines:
    """A block as a column of lines, without a copy. Each keeps its line end."""

    def __init__(self, block: bytes) -> None:
        self._bytes = np.frombuffer(block, np.uint8)
        self.ends = np.flatnonzero(self._bytes == ord("\n"))
        if not block.endswith(b"\n"):
            self.ends = np.append(self.ends, len(block))
        self.starts = np.append(0, self.ends[:-1] + 1)
        self.is_undecodable = np.zeros(len(self.starts), bool)
        offsets = pa.py_buffer(np.append(self.starts, len(block)))
        array = pa.Array.from_buffers(pa.large_string(), len(self.starts), [None, offsets, pa.py_buffer(block)])
        try:
            array.validate(full=not block.isascii())
        except pa.ArrowInvalid:
            self.is_undecodable[np.searchsorted(self.ends, np.flatnonzero(self._bytes >= 0x80))] = True
            ascii_only = pa.py_buffer(self._bytes & 0x7F)
            array = pa.Array.from_buffers(pa.large_string(), len(self.starts), [None, offsets, ascii_only])
        self.text = pl.Series("line", array)

    def start_with(self, prefixes: Iterable[str]) -> Mask:
        """Compares the first eight bytes of every line at once, as one number."""
        found = np.zeros(len(self.starts), bool)
        if len(self._bytes) < _HEAD_BYTES:
            return found
        words = np.ndarray(len(self._bytes) - _HEAD_BYTES + 1, "<u8", self._bytes, strides=(1,))
        heads = words[np.minimum(self.starts, len(words) - 1)]
        for prefix in prefixes:
            start = prefix.encode()[:_HEAD_BYTES]
            found |= heads & np.uint64((1 << 8 * len(start)) - 1) == np.uint64(int.from_bytes(start, "little"))
        return found


@cache
def _frequent_triggers() -> tuple[str, ...]:
    return tuple({trigger: None for rule in RULES for trigger in rule.triggers})


@cache
def _any_of(literals: tuple[str, ...]) -> str:
    return "|".join(re.sub(r"[\[\]().*+?|\\^$]", r"\\\g<0>", literal) for literal in dict.fromkeys(literals))


def _records(lines: pl.Series, line_nos: NDArray[np.integer]) -> pl.DataFrame:
    """The columns of `log_lines`; `logged_at` is null where a line has no sound header."""
    message = pl.col("line").str.strip_prefix(pl.col("header")).str.strip_suffix("\n").str.strip_suffix("\r")
    # Most lines give the thread right after their first bracket, where it costs next to nothing.
    usual_tid = r"(?:\[[^\]]*\] ?(?P<tid>[0-9]{1,10}) )?"
    other_tid = pl.when(pl.col("tid").is_null()).then("message").str.extract(TID)
    return (
        lines.str.extract_groups(f"^(?P<header>{HEADER}){usual_tid}")
        .struct.unnest()
        .lazy()
        .with_columns(lines, line_no=line_nos)
        .with_columns(message=message)
        .select(
            "line_no",
            "level",
            "module",
            "process",
            "message",
            pid=pl.col("pid").cast(pl.Int64),
            tid=pl.coalesce("tid", other_tid).cast(pl.Int64),
            logged_at=_time(pl.col("time")),
        )
        .collect()
    )


def _time(text: pl.Expr) -> pl.Expr:
    milliseconds = text.str.head(23).str.to_datetime("%Y-%m-%d-%H:%M:%S.%3f", time_unit="us", strict=False, cache=False)
    return milliseconds + pl.duration(microseconds=text.str.tail(3).cast(pl.Int64))


def _apply_rules(records: pl.DataFrame, out: Output, origin: str) -> None:
    found = records.select(pl.col("message").str.extract_all(_any_of(_frequent_triggers())).alias("trigger"))
    hits = found.with_row_index().explode("trigger").group_by("trigger").agg("index")
    lines_with = {trigger: indices.to_numpy() for trigger, indices in zip(hits["trigger"], hits["index"], strict=True)}
    for rule in RULES:
        if candidates := [lines_with[trigger] for trigger in rule.triggers if trigger in lines_with]:
            is_candidate = np.zeros(len(records), bool)
            is_candidate[np.concatenate(candidates)] = True
            _write(out, rule.table, _rows(rule, records.filter(is_candidate), origin))


def _rows(rule: Rule, records: pl.DataFrame, origin: str) -> pl.DataFrame:
    cells = records["message"].str.extract_groups(f"(?P<matched>{rule.pattern})").struct.unnest()
    if cells["matched"].null_count() == len(cells):
        return pl.DataFrame()
    constants = {**rule.constants, **({"origin": origin, "line_pos": 0} if rule.table is FAULT_CLUES else {})}
    kept = (*_LINE, "message") if rule.keeps_message else _LINE
    return (
        cells.hstack([records[name] for name in kept])
        .lazy()
        .drop_nulls("matched")
        .select(
            *kept,
            **{name: _value(rule, name) for name in cells.columns[1:]},
            **{name: pl.lit(constant) for name, constant in constants.items()},
        )
        .collect()
    )


def _value(rule: Rule, name: str) -> pl.Expr:
    cell = pl.col(name)
    if rule.is_text(name):
        return pl.when(cell != "").then(cell)
    if rule.table.schema.field(name).type != HEX:
        return cell.cast(pl.Int64)
    return cell.cast(pl.UInt64, strict=False).fill_null(
        cell.str.slice(2).str.to_integer(base=16, dtype=pl.UInt64, strict=False)
    )


def _write(out: Output, table: Table, rows: pl.DataFrame) -> None:
    if len(rows):
        out.batch(table, rows.to_arrow())
