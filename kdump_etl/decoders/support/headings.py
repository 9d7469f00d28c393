"""Finds the heading of a table of comma-, semicolon- or tab-separated values, under whatever stands above it."""

from collections.abc import Iterator
from dataclasses import dataclass

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.cells import rows_of
from kdump_etl.decoders.support.text import decoded

_SAMPLE_BYTES = 16 << 10
_BANNER_LINES = 20


@dataclass(frozen=True)
class Heading:
    line_no: int
    delimiter: str
    cells: list[str]


def headings_with(word: str, source: Source) -> Iterator[Heading]:
    """Each of the first lines that holds the word, in any letter case, split into cells."""
    lines = decoded(source.head[:_SAMPLE_BYTES]).splitlines()[:_BANNER_LINES]
    for line_no, line in enumerate(lines, 1):
        delimiter = max(",;\t", key=line.count)
        if delimiter in line and word in line.casefold():
            cells = next(rows_of([line], delimiter))
            yield Heading(line_no, delimiter, [cell.strip() for cell in cells])
