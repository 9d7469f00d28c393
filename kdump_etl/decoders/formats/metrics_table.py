"""A team's own results as CSV: `case, metric, value`, with `unit` and `better` if they like."""

import re
from collections.abc import Iterator
from contextlib import suppress

from kdump_etl.decoders.formats import results_csv
from kdump_etl.decoders.formats.benchmark.document import Document
from kdump_etl.decoders.formats.benchmark.own_results import read_records
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.cells import number_in
from kdump_etl.decoders.support.headings import Heading, headings_with
from kdump_etl.decoders.support.metrics import plain_name
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.result_files import table_rows
from kdump_etl.problems import MALFORMED

_SIGN = re.compile(rb"(?i)metric[\"' ]*[,;\t\r\n]")
_NOT_MEASURED = ("", "n/a", "na", "-", "null", "none")


def _heading(source: Source) -> Heading | None:
    candidates = headings_with("metric", source) if _SIGN.search(source.head, 0, 4096) else ()
    return next((found for found in candidates if {"metric", "value"} <= set(map(plain_name, found.cells))), None)


def _value(cell: str, delimiter: str) -> float | str | None:
    """The number; else the text, which is then reported."""
    with suppress(ValueError):
        return number_in(cell.removesuffix("%"), delimiter)
    return None if cell.casefold() in _NOT_MEASURED else cell


def _records(source: Source, out: Output, heading: Heading) -> Iterator[Document]:
    names = list(map(plain_name, heading.cells))
    for line_no, written in table_rows(source, out, heading.delimiter, heading.line_no):
        if (cells := [cell.strip() for cell in written]) == heading.cells:
            continue
        if len(cells) <= names.index("value") or any(cells[len(names) :]):
            out.problem(MALFORMED, f"expected {len(names)} cells, found {len(cells)}", line_no=line_no)
            continue
        fields = dict(zip(names, cells, strict=False))
        unit = fields.get("unit") or "%" * fields["value"].endswith("%")
        yield Document(line_no, {**fields, "value": _value(fields["value"], heading.delimiter), "unit": unit})


def _decode(source: Source, out: Output) -> None:
    if heading := _heading(source):
        read_records(list(_records(source, out, heading)), source, out)
    if results_csv.DECODER.recognises(source):  # It has a column of outcomes too.
        results_csv.DECODER.decode(source, out)


DECODER = Decoder("metrics_table", 18, lambda source: _heading(source) is not None, _decode)
