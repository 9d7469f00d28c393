"""The rows that plain lines give whatever came before them: the lines themselves, and those of `frequent.RULES`."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kdump_etl.decoders.formats.cann_log.columns import Indices, LineBuffer, Lines, Mask, as_mask, whole_lines
from kdump_etl.decoders.messages.error_lines import DUMP_LINE, DUMPING_MODULES, ERROR_LEVELS
from kdump_etl.decoders.messages.fields import number
from kdump_etl.decoders.messages.framing import LINE_LIMIT_BYTES, dropped_levels
from kdump_etl.decoders.messages.frequent import RULES, Rule
from kdump_etl.decoders.support.literals import Literals
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import ERROR_LINES, FAULT_CLUES, LOG_LINES
from kdump_etl.tables.model import TEXT, Table

#: Arrow compiles a pattern at each call, which costs as much as `re` takes for this many lines.
MIN_LINES_FOR_RE2 = 1000
_RULE_TRIGGERS = tuple(trigger for rule in RULES for trigger in rule.triggers)


def sift(block: bytes, line_nos: NDArray[np.integer], out: Output, triggers: tuple[str, ...], origin: str) -> Indices:
    """Write the rows of the block's plain lines that hold none of `triggers`, and return the indices of the others."""
    buffer = LineBuffer(len(text := whole_lines(block)))
    buffer.add(text)
    lines = Lines(buffer, line_nos, np.full(len(line_nos), out.file_no))
    sifted = Sifted(lines, out, triggers, origin)
    is_left = ~sifted.is_plain | sifted.needs_parsers
    sifted.write_lines(~is_left)
    sifted.apply_rules()
    return np.flatnonzero(is_left)


class Sifted:
    """A block's lines, and the triggers in them. Those that are given here need the parsers; the rules' own do not."""

    def __init__(self, lines: Lines, out: Output, triggers: tuple[str, ...], origin: str) -> None:
        self.lines, self.out, self.origin = lines, out, origin
        self._literals = _literals(triggers)
        self._trigger_nos, self._trigger_ends = self._literals.find(lines.bytes.data)
        self._trigger_rows = np.searchsorted(lines.ends, self._trigger_ends)
        self._found = {self._literals.texts[no] for no in np.flatnonzero(np.bincount(self._trigger_nos))}
        self.trigger_counts = np.bincount(self._trigger_rows, minlength=len(lines))
        self._is_kept = ~lines.sent_with("level", dropped_levels(out.options.log_level))
        self.is_plain = lines.read_headers(self._is_kept | (self.trigger_counts > 0))

        # The parsers judge a line that may be cut, and read all the messages of a line that holds several.
        needs_parsers = (self.trigger_counts > 0) & (lines.ends - lines.starts >= LINE_LIMIT_BYTES)
        needs_parsers |= self.holding(triggers)
        self._candidates = {}
        for rule_triggers in {rule.triggers for rule in RULES if self._found.intersection(rule.triggers)}:
            rows, counts = np.unique(self.finds(rule_triggers)[0], return_counts=True)
            needs_parsers[rows[counts > 1]] = True
            self._candidates[rule_triggers] = rows
        self.needs_parsers = needs_parsers & self.is_plain

    def finds(self, triggers: Collection[str]) -> tuple[Indices, Indices]:
        """For each time that one of these stands in the block: its line, and the offset just after it."""
        is_wanted = np.array([text in triggers for text in self._literals.texts])[self._trigger_nos]
        return self._trigger_rows[is_wanted], self._trigger_ends[is_wanted]

    def holding(self, triggers: Collection[str]) -> Mask:
        holds = np.zeros(len(self.lines), bool)
        holds[self.finds(self._found.intersection(triggers))[0]] = True
        return holds

    def triggers_of(self, rows: Indices) -> list[frozenset[str]]:
        """Those that each of these lines holds."""
        held: dict[int, list[str]] = {row: [] for row in rows.tolist()}
        is_wanted = np.isin(self._trigger_rows, rows, kind="table")
        for row, no in zip(self._trigger_rows[is_wanted].tolist(), self._trigger_nos[is_wanted].tolist(), strict=True):
            held[row].append(self._literals.texts[no])
        return list(map(frozenset, held.values()))

    def write(self, table: Table, rows: Indices, columns: Mapping[str, Any]) -> None:
        """One row of the table for each of these lines."""
        if len(rows):
            self.out.batch(table, self.lines.places(rows) | dict(columns), file_nos=self.lines.file_nos[rows])

    def write_lines(self, is_wanted: Mask) -> None:
        """Fill `log_lines`, and `error_lines` as `keep_record` does, from these plain lines."""
        lines, rows = self.lines, np.flatnonzero(is_wanted & self._is_kept)
        if not len(rows):
            return
        senders = {name: lines.senders(rows, name) for name in ("level", "module", "process")}
        self.write(LOG_LINES, rows, senders | {"message": lines.messages(rows).view(TEXT), "line_count": pa.scalar(1)})
        rows = rows[(lines.sent_with("level", ERROR_LEVELS) & ~lines.sent_with("module", DUMPING_MODULES))[rows]]
        if len(rows):
            rows = rows[~as_mask(pc.match_substring_regex(lines.messages(rows), DUMP_LINE))]
            columns = {"module": lines.senders(rows, "module"), "message": lines.messages(rows).view(TEXT)}
            self.write(ERROR_LINES, rows, columns | {"line_pos": pa.scalar(0), "origin": pa.scalar(self.origin)})

    def apply_rules(self) -> None:
        """To the plain lines that need no parser."""
        is_free = self.is_plain & ~self.needs_parsers
        for triggers in sorted(self._candidates):
            rows = self._candidates[triggers]
            if len(rows := rows[is_free[rows]]):
                messages = self.lines.messages(rows)
                for rule in RULES:
                    if rule.triggers == triggers:
                        self._apply(rule, rows, messages)

    def _apply(self, rule: Rule, rows: Indices, messages: pa.BinaryArray) -> None:
        is_found, groups = _search(messages, rule.pattern)
        if not len(rows := rows[is_found]):
            return
        columns = {name: _values(cells, rule.table.schema.field(name)) for name, cells in groups.items()}
        constants = {**rule.constants, **({"origin": self.origin, "line_pos": 0} if rule.table is FAULT_CLUES else {})}
        if rule.keeps_message:
            columns["message"] = self.lines.messages(rows).view(TEXT)
        self.write(rule.table, rows, columns | {name: pa.scalar(value) for name, value in constants.items()})


@cache
def _literals(triggers: tuple[str, ...]) -> Literals:
    return Literals((*triggers, *_RULE_TRIGGERS))


def _search(messages: pa.BinaryArray, pattern: str) -> tuple[Mask, dict[str, pa.BinaryArray]]:
    """Which messages match, and the groups of those."""
    if len(messages) >= MIN_LINES_FOR_RE2:
        found = pc.extract_regex(messages, pattern)
        return as_mask(found.is_valid()), dict(zip(found.type.names, found.drop_null().flatten(), strict=True))
    regex = re.compile(pattern.encode())
    matches = list(map(regex.search, messages.to_pylist()))
    groups = zip(*(found.groups(b"") for found in matches if found), strict=True)
    cells = (pa.array(group, pa.binary()) for group in groups)
    return np.array(list(map(bool, matches))), dict(zip(regex.groupindex, cells, strict=False))


def _values(cells: pa.BinaryArray, column: pa.Field) -> pa.Array | list[int | None]:
    """A group that is empty, or took no part, is null."""
    is_filled = pc.cast(pc.binary_length(cells), pa.bool_())
    texts = pa.Array.from_buffers(TEXT, len(cells), [is_filled.buffers()[1], *cells.buffers()[1:]])
    try:
        return texts.cast(column.type)
    except pa.ArrowInvalid:  # The output reports the number that does not fit.
        return [number(text) if text else None for text in texts.to_pylist()]
