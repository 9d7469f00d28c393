"""Statistics in place of tensors: CANN's CSV per execution, and MindSpore's `statistic.csv` per folder."""

import csv
import re
from collections.abc import Callable, Iterator
from math import prod
from typing import Any

from kdump_etl.decoders.formats.dump_mapping import real_name
from kdump_etl.decoders.formats.operator_dump.layouts import may_be_padded
from kdump_etl.decoders.formats.operator_dump.names import folder_columns, instant, known_id, parse_name
from kdump_etl.decoders.formats.operator_dump.payloads import MAX_RANK
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.ge_codes import format_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.stated_figures import UNREADABLE_STATISTIC, finite_figures, stated_dtype
from kdump_etl.decoders.support.text import console_lines
from kdump_etl.problems import MALFORMED, TRUNCATED, Problem

STRAY_ROW = Problem(
    "stray_statistics_row",
    "info",
    "A row of a statistics CSV is not about a tensor, and was skipped. It may be a row of totals.",
)

_BLANKS = frozenset(("", "-", "n/a", "na", "null", "none", "#n/a"))
_BOOLEANS = {"true": 1.0, "false": 0.0}
_SPACES = re.compile(r"[\s']")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_SHAPE = re.compile(r"[(\[]?\s*(?:-?\d{1,18}\s*(?:[x×,;]\s*|(?![^)\]])))*[)\]]?", re.ASCII | re.IGNORECASE)
#: Both headings have these, whatever statistics were chosen.
_HEADING_HINT = re.compile(rb"data[ _]?type", re.IGNORECASE)
_BANNER_LINES = 50


def _figure(text: str, delimiter: str) -> float:
    """A comma is the decimal mark of a spreadsheet's locale, except where it can only group digits."""
    text = _SPACES.sub("", text.lower()).replace("\N{MINUS SIGN}", "-")
    if text.rfind(".") > text.rfind(",") or text.count(",") > 1 or (delimiter == "," and _GROUPED.fullmatch(text)):
        text = text.replace(",", "")
    else:
        text = text.replace(".", "").replace(",", ".")
    return _BOOLEANS[text] if text in _BOOLEANS else float(text)


def _count(text: str, delimiter: str) -> int:
    text = _SPACES.sub("", text)
    if text.isdecimal() or _GROUPED.fullmatch(text):
        return int(re.sub("[.,]", "", text))
    if not (number := _figure(text, delimiter)).is_integer():
        raise ValueError
    return int(number)


def _time(text: str, delimiter: str) -> int | None:
    """A spreadsheet rounds these long numbers to a few digits, and what is left says nothing."""
    return None if "e" in text.lower() else instant(_count(text, delimiter))


def _shape(text: str, _: str) -> list[int]:
    if not _SHAPE.fullmatch(text) or len(dims := re.findall(r"-?\d+", text)) > MAX_RANK:
        raise ValueError
    # A spreadsheet takes `(4)` for an accountant's -4.
    return [-int(text)] if text.startswith("-") and dims == [text] and text != "-1" else list(map(int, dims))


def _role(text: str, _: str) -> str:
    if text.lower() not in ("input", "output"):
        raise ValueError
    return text.lower()


#: By heading, less its case, spaces and punctuation.
_COLUMNS: dict[str, tuple[str, Callable[[str, str], Any]]] = {
    "optype": ("op_type", lambda text, _: text),
    "opname": ("op_name", lambda text, _: text),
    "taskid": ("task_id", lambda text, delimiter: known_id(_count(text, delimiter))),
    "streamid": ("stream_id", lambda text, delimiter: known_id(_count(text, delimiter))),
    "timestamp": ("dumped_at", _time),
    "io": ("role", _role),
    "inputoutput": ("role", _role),
    "slot": ("slot", _count),
    "index": ("slot", _count),
    "datasize": ("size_bytes", _count),
    "datatype": ("dtype", lambda text, _: stated_dtype(text)),
    "format": ("format", lambda text, _: format_named(text) or text),
    "shape": ("shape", _shape),
    "maxvalue": ("max_value", _figure),
    "minvalue": ("min_value", _figure),
    "avgvalue": ("mean_value", _figure),
    "l2norm": ("l2_norm", _figure),
    "l2normvalue": ("l2_norm", _figure),
    "count": ("numel", _count),
    "nancount": ("nan_count", _count),
    "negativeinfcount": ("neg_inf_count", _count),
    "positiveinfcount": ("pos_inf_count", _count),
    # MindSpore's `Negative Zero Count` and `Positive Zero Count` count what lies below and above zero.
    "zerocount": ("zero_count", _count),
}
_REQUIRED = {"role", "slot", "dtype", "shape"}


class _Heading:
    """The first line of a table, which says how to read the others."""

    def __init__(self, line: str) -> None:
        self.delimiter = max(",;\t|", key=line.count)
        self.titles = self.cells(line)
        self.columns = [_COLUMNS.get(re.sub("[^a-z0-9]", "", title.lower())) for title in self.titles]
        #: Cells after the last that we read may be missing.
        self.width = max((index + 1 for index, column in enumerate(self.columns) if column), default=0)
        self.is_known = {column[0] for column in self.columns if column} >= _REQUIRED

    def cells(self, line: str) -> list[str]:
        try:
            return [cell.strip() for cell in next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))]
        except csv.Error:
            return [line]

    def read(self, cells: list[str]) -> tuple[dict[str, Any], list[str]]:
        """The columns that the cells give, and what is wrong with the others."""
        row, faults = {}, []
        for title, column, cell in zip(self.titles, self.columns, cells, strict=False):
            if column and (cell.lower() not in _BLANKS or (cell and column[0] in ("op_type", "op_name"))):
                try:
                    row[column[0]] = column[1](cell, self.delimiter)
                except ValueError:
                    faults.append(f"{title} cannot be {cell!r:.60}")
        return row, faults


def _heading(line: str) -> _Heading | None:
    if "shape" not in line.lower():
        return None
    heading = _Heading(line)
    return heading if heading.is_known else None


def _recognises(source: Source) -> bool:
    start = source.head[:8192]
    if not _HEADING_HINT.search(start):
        return False
    return any(map(_heading, start.decode("utf-8-sig", "replace").splitlines()[:_BANNER_LINES]))


def _rows(source: Source, out: Output) -> Iterator[dict[str, Any]]:
    heading = None
    for line_no, text in console_lines(source, out):
        for line in filter(None, text.split("\r")):
            # Tables that were appended to each other repeat the heading.
            if found := _heading(line):
                heading = found
            elif heading and (row := _row(heading, line, line_no, source, out)):
                yield row


def _row(heading: _Heading, line: str, line_no: int, source: Source, out: Output) -> dict[str, Any] | None:
    cells = heading.cells(line)
    if not any(cells) or line.startswith("#"):
        return None
    if any(cells[len(heading.titles) :]):
        message = (
            f"the row has {len(cells)} cells, but the heading has {len(heading.titles)}; put quotes around a shape "
            "that holds commas"
        )
        out.problem(MALFORMED, message, line_no=line_no)
        return None
    # Spreadsheets drop blank cells at the end of a row, but never its line end.
    if len(cells) < heading.width and source.data[-len(line.encode()) :] == line.encode():
        out.problem(TRUNCATED, f"the file ends after {len(cells)} of the row's {heading.width} cells", line_no=line_no)
        return None
    row, faults = heading.read(cells)
    if "role" not in row and "dtype" not in row:
        out.problem(STRAY_ROW, f"the row names no tensor, and was skipped: {line!r:.80}", line_no=line_no)
        return None
    if "role" not in row:
        out.problem(MALFORMED, f"the row is neither an input nor an output: {line!r:.80}", line_no=line_no)
        return None
    for fault in faults:
        out.problem(UNREADABLE_STATISTIC, fault, line_no=line_no)
    return row | {"line_no": line_no}


def _decode(source: Source, out: Output) -> None:
    name = parse_name(re.sub(r"(?i)\.[ct]sv$", "", real_name(source, out)))
    shared = folder_columns(source.name) | (name.columns if name else {})
    sequence_no, operator = 0, None
    seen: set[tuple[str, int | None]] = set()
    for row in _rows(source, out):
        place = (row["role"], row.get("slot"))
        if "op_name" in row:  # An execution ends where another operator begins, or a slot comes again.
            if (row["op_name"], row.get("task_id")) != operator or place in seen:
                sequence_no, operator, seen = sequence_no + 1, (row["op_name"], row.get("task_id")), set()
            seen.add(place)
            row["sequence_no"] = sequence_no
        out.tensors.add(None, origin="statistics", **{"dtype": None} | shared | _completed(row))


def _completed(row: dict[str, Any]) -> dict[str, Any]:
    shape = row.get("shape")
    if "numel" not in row:
        row["numel"] = prod(shape) if shape is not None and min(shape, default=0) >= 0 else None
    elif shape is None and row["numel"] == 1:
        row["shape"] = []
    negative, positive = row.get("neg_inf_count"), row.pop("pos_inf_count", None)
    if negative or positive or None not in (negative, positive):
        row["inf_count"] = (negative or 0) + (positive or 0)
    row["may_include_padding"] = may_be_padded(row.get("format"))
    return finite_figures(row)


DECODER = Decoder("statistics_csv", 1, _recognises, _decode)
