"""The lines around each failure of a console, and its end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.console_text.writers import stretches
from kdump_etl.decoders.messages.error_lines import MAX_LENGTH
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import ERROR_LINES, LOG_LINES

LINES_BEFORE, LINES_AFTER, LAST_LINES = 10, 20, 20
#: A test's text that is no longer is kept whole.
_WHOLE_TEXT_LINES = 100
_ROWS_AT_ONCE = 4096
#: Of lines that are megabytes long, fewer are kept.
_MOST_HELD_CHARS = 20_000_000


@dataclass(slots=True)
class Line:
    line_no: int
    as_written: str
    #: Without escapes, markup and wrapping.
    cleaned: str
    #: It has the words of a failure, or a parser read one in it.
    is_alarming: bool


def wanted_by_team(lines: list[str], out: Output) -> list[int]:
    """The indices of the lines that the team has a wording for."""
    if not out.options.kept_patterns:
        return []
    matches = pc.match_substring_regex(pa.array(lines, pa.large_string()), "|".join(out.options.kept_patterns))
    return pc.indices_nonzero(matches).to_pylist()


class Excerpts:
    """Takes a console block by block. A line near several failures is kept once."""

    def __init__(self, out: Output, test_id: str | None = None) -> None:
        """The text of a test's report, which has a `test_id`, is no log: it goes to `error_lines` alone."""
        self._out, self._test_id = out, test_id
        self._logs_all = out.options.log_level == "debug" and test_id is None
        self._held: list[Line] = []
        self._keep_until = self._piece_count = 0

    def add(self, lines: Sequence[Line]) -> None:
        if self._test_id is not None and len(lines) <= _WHOLE_TEXT_LINES:
            self._keep(lines)
            return
        if self._logs_all:
            self._log(lines)
        held, kept = self._held, []
        for line in lines:
            if line.is_alarming:
                kept += [near for near in held[-LINES_BEFORE:] if near.line_no >= line.line_no - LINES_BEFORE]
                held.clear()
                self._keep_until = line.line_no + LINES_AFTER
            (kept if line.line_no <= self._keep_until else held).append(line)
        self._keep(kept)
        del held[:-LAST_LINES]
        while len(held) > 1 and sum(len(line.as_written) for line in held) > _MOST_HELD_CHARS:
            del held[0]

    def close(self) -> None:
        self._keep([line for line in self._held if line.line_no > self._held[-1].line_no - LAST_LINES])

    def _log(self, lines: Sequence[Line]) -> None:
        self._out.rows(LOG_LINES, [{"line_no": it.line_no, "message": it.as_written, "line_count": 1} for it in lines])

    def _keep(self, lines: Sequence[Line]) -> None:
        if self._test_id is None and not self._logs_all:
            self._log(lines)
        pieces = self._pieces(lines)
        while some := list(islice(pieces, _ROWS_AT_ONCE)):
            self._out.rows(ERROR_LINES, some)

    def _pieces(self, lines: Sequence[Line]) -> Iterator[dict[str, Any]]:
        for line in lines:
            writer = ""
            for start, text, tag in stretches(line.cleaned):
                writer = tag or writer
                if text and not text.isspace():
                    # A report may hold many lines of text on one line of its file.
                    self._piece_count += 1
                    yield {
                        "line_no": line.line_no,
                        "line_pos": start if self._test_id is None else self._piece_count,
                        "origin": "console",
                        "writer": writer,
                        "test_id": self._test_id,
                        "message": text[:MAX_LENGTH],
                    }
