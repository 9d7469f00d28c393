"""The cells of a profiler table as Arrow columns, a block of lines at a time. A damaged row is reported whole."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kdump_etl.decoders.formats.profile.layout import RATIOS, Layout
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.recoding import with_line_feeds
from kdump_etl.decoders.support.text import blocks, decoded
from kdump_etl.problems import MALFORMED

_BLOCK_BYTES = 4 << 20
_THREADS = 2
_MISSING = ["", "N/A", "NA", "n/a", "N/A\t", "#N/A", "None", "nan", "NaN"]
#: A sum that someone added below the table.
_TOTAL = re.compile(rb"(?i)\n(?:total|sum)[,;\t]")
_LAST_LINE_BYTES = 1000
_WHOLE = r"^-?\d{1,18}(\.0*)?$"
_REAL = r"^-?(\d{1,30}\.?\d*|\.\d+)([eE][-+]?\d\d?)?$"
#: A start has 19 digits, more than a float holds.
_START = r"^(\d{1,16}(\.\d{0,9})?|\d(\.\d{1,18})?[eE]\+?(1[0-5]|0?\d))$"
_NUMBERS = {
    **dict.fromkeys(("step", "device_id", "stream_id", "task_id", "block_dim", "mix_block_dim"), (_WHOLE, pa.int64())),
    **dict.fromkeys(("duration_us", "wait_us", "allocated_mb", "reserved_mb", *RATIOS), (_REAL, pa.float64())),
    "start_us": (_START, pa.decimal128(25, 9)),
}


@dataclass
class _Block:
    """Whole lines of a table. Threads fill it, so it keeps its damage until its turn comes."""

    layout: Layout
    first_line: int
    has_spaces: bool = False
    damage: dict[int, str] = field(default_factory=dict)

    def parse(self, data: bytes) -> pa.Table:
        if not data.isascii():
            data = decoded(data).encode()
        self.has_spaces = b" " in data
        rows = self._split(data)
        if rows is None:
            self.damage.clear()
            rows = self._split(self._without_open_quotes(data))
        assert rows is not None
        if is_total := _TOTAL.search(data, max(len(data) - _LAST_LINE_BYTES, 0)):
            rows = rows.filter(
                pc.not_equal(rows["line_no"], self.first_line + data.count(b"\n", 0, is_total.start() + 1))
            )
        columns = {name: self._column(rows, name) for name in rows.column_names}
        sound = ~np.isin(rows["line_no"].to_numpy(), list(self.damage))
        return pa.table(columns).filter(sound) if self.damage else pa.table(columns)

    def _split(self, data: bytes) -> pa.Table | None:
        """The cells as text. None if a quote that was left open has joined lines."""
        heading, places = self.layout.heading, self.layout.places

        def note(row: csv.InvalidRow) -> str:
            is_blank = not row.text.strip(" \t,;")
            message = f"expected {row.expected_columns} cells, found {row.actual_columns}"
            self.damage[self.first_line + row.number - 1] = "" if is_blank else message
            return "skip"

        wanted = [str(place) for place in places.values()]
        rows = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=list(map(str, range(len(heading.cells))))
            ),
            csv.ParseOptions(delimiter=heading.delimiter, ignore_empty_lines=False, invalid_row_handler=note),
            csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.string()),
                null_values=_MISSING,
                strings_can_be_null=True,
                check_utf8=False,
            ),
        ).rename_columns(list(places))
        line_count = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")) + (not data.endswith(b"\n"))
        if rows.num_rows + len(self.damage) != line_count:
            return None
        line_nos = np.arange(self.first_line, self.first_line + line_count)
        return rows.append_column("line_no", pa.array(line_nos[~np.isin(line_nos, list(self.damage))]))

    def _without_open_quotes(self, data: bytes) -> bytes:
        """The same lines, with one cell in place of each whose quotes do not pair up. A lone CR ends a line too."""
        lines = data.splitlines()
        return b"".join((line if _closes_quotes(line, self.layout) else b"?") + b"\n" for line in lines)

    def _column(self, rows: pa.Table, name: str) -> pa.ChunkedArray:
        if name in _NUMBERS:
            return self._numbers(rows, name)
        if name == "line_no" or not self.has_spaces:
            return rows[name]
        text = pc.ascii_trim_whitespace(rows[name])
        return pc.if_else(pc.is_in(text, pa.array(_MISSING)), None, text)

    def _numbers(self, rows: pa.Table, name: str) -> pa.ChunkedArray:
        """Text where a number belongs means that the row's cells have shifted."""
        form, arrow_type = _NUMBERS[name]
        text = pc.ascii_trim_whitespace(rows[name]) if name == "start_us" else rows[name]
        try:
            return text.cast(arrow_type)
        except pa.ArrowInvalid:
            text = pc.ascii_trim_whitespace(text)
        # A spreadsheet writes its locale's decimal mark, or groups digits.
        text = pc.replace_substring(text, ",", "" if self.layout.heading.delimiter == "," else ".")
        fits = pc.match_substring_regex(text, form)
        is_wrong = pc.and_not(pc.invert(fits), pc.is_in(text, pa.array(_MISSING)))
        title = self.layout.heading.cells[self.layout.places[name]]
        for row in rows.select(["line_no", name]).filter(is_wrong).to_pylist():
            is_repeated_heading = row[name].strip() == title
            message = f"expected a number under {title!r}, found {row[name]!r:.60}"
            self.damage.setdefault(row["line_no"], "" if is_repeated_heading else message)
        text = pc.if_else(fits, text, None)
        return (pc.replace_substring_regex(text, r"\.0*$", "") if form == _WHOLE else text).cast(arrow_type)


def _closes_quotes(line: bytes, layout: Layout) -> bool:
    cells = line.split(layout.heading.delimiter.encode())
    is_open = False
    for cell in cells:
        if is_open or cell.startswith(b'"'):
            is_open ^= cell.count(b'"') % 2 == 1
        elif b'"' in cell:
            return False
    return not is_open


def _below_heading(source: Source, out: Output, layout: Layout) -> Iterator[tuple[int, bytes]]:
    if b"\n" not in source.head.rstrip():
        source = with_line_feeds(source)
    for line_no, data in blocks(source, out, _BLOCK_BYTES):
        while data and line_no <= layout.heading.line_no:
            line_no, data = line_no + 1, data.partition(b"\n")[2]
        if data:
            yield line_no, data


def sound_rows(source: Source, out: Output, layout: Layout) -> Iterator[pa.Table]:
    """The columns of `layout.places`, and `line_no`."""
    under_way: deque[tuple[_Block, Future[pa.Table]]] = deque()

    def oldest() -> pa.Table:
        block, parsing = under_way.popleft()
        rows = parsing.result()
        for line_no, message in sorted(block.damage.items()):
            if message:
                out.problem(MALFORMED, message + "; the row is left out", line_no=line_no)
        return rows

    with ThreadPoolExecutor(_THREADS) as threads:
        for line_no, data in _below_heading(source, out, layout):
            block = _Block(layout, line_no)
            under_way.append((block, threads.submit(block.parse, data)))
            if len(under_way) > _THREADS:
                yield oldest()
        while under_way:
            yield oldest()
