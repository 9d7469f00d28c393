"""Rows and numbers as spreadsheets write them into CSV files."""

import csv
import re
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _csv import Reader

#: An input method for Chinese types letters, digits and points at full width.
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
#: Digits in groups of three.
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_PART = re.compile(r".{1,1000000}[^\r\n]*\r?\n?", re.DOTALL)


def lines_of(text: str) -> Iterator[str]:
    """Each ends in a LF, whatever it ended in. A `StringIO` takes four bytes a character, so it gets only a part."""
    return chain.from_iterable(StringIO(part[0], None) for part in _PART.finditer(text))


def rows_of(lines: Iterable[str], delimiter: str) -> "Reader":
    """A cell may hold a whole traceback, so it can be of any length."""
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def number_in(cell: str, delimiter: str) -> float:
    """A comma is the decimal mark of the spreadsheet's locale, except where it can only group digits.

    Raises `ValueError` for what is no number.
    """
    text = re.sub(r"[\s']", "", cell.translate(NARROW)).replace("\N{MINUS SIGN}", "-")
    is_grouped = text.count(",") > 1 or (delimiter == "," and GROUPED.fullmatch(text))
    if text.count(".") < 2 and (is_grouped or text.rfind(".") > text.rfind(",")):
        return float(text.replace(",", ""))
    if text.count(".") > 1 and not GROUPED.match(text):
        raise ValueError(cell)
    return float(text.replace(".", "").replace(",", "."))
