"""The lines around each failure, for `log_lines`."""

from collections.abc import Sequence

from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import LOG_LINES

LINES_BEFORE, LINES_AFTER = 10, 20


class Excerpts:
    """Takes a console block by block. A line near several failures is kept once."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._held: list[tuple[int, str]] = []
        self._keep_until = 0

    def add(self, lines: Sequence[tuple[int, str]], failures: Sequence[int]) -> None:
        """`lines` are numbered, and `failures` holds the numbers of those that tell of one, in order."""
        keeps_all = self._out.options.log_level == "debug"
        if not (failures or keeps_all) and (not lines or lines[0][0] > self._keep_until):
            self._held = [*self._held, *lines[-LINES_BEFORE:]][-LINES_BEFORE:]
            return
        upcoming = list(reversed(failures))
        skipped: list[tuple[int, str]] = []
        for line_no, text in (*self._held, *lines):
            while upcoming and upcoming[-1] - LINES_BEFORE <= line_no:
                self._keep_until = upcoming.pop() + LINES_AFTER
            if keeps_all or line_no <= self._keep_until:
                self._out.row(LOG_LINES, line_no=line_no, message=text, line_count=1)
                skipped.clear()
            else:
                skipped.append((line_no, text))
        self._held = skipped[-LINES_BEFORE:]
