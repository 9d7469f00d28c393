"""A tensor's values as the runtime prints them: in brackets, over any number of lines."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from kdump_etl.decoders.console_text.writers import PREFIX
from kdump_etl.decoders.formats.kernel_dump.layout import DTYPES, MAX_DIMS
from kdump_etl.decoders.formats.kernel_dump.problems import SHAPE_MISMATCH
from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, TRUNCATED, UNKNOWN_DTYPE, Problem
from kdump_etl.tensors.dtypes import Array, DType, stored_type

PRINTED_IN_PART = Problem(
    "printed_in_part",
    "warning",
    "The console shows only the start of a large tensor. Set `ASCEND_DUMP_PATH` to get all values.",
)
_CODES = {name: code for code, name in DTYPES.items()}
# A line's prefix can be anything, so its values are matched from its end, on the reversed line.
_CELL = r"(?:\d*+(?:\.\d++)?+-?|nan-?|fni-?)(?![\d.]|nan|fni)"
_REVERSED_VALUES = re.compile(rf"\s*+,?+\]*+{_CELL}(?:\[*+\s?+,\]*+{_CELL})*+\[*+", re.ASCII)
#: What closes a line that was put into a string, a table or a frame.
_CELL_ENDS = " \"'`|\u2502"
_DIGITS = re.compile(r"\d+")
_NO_BRACKETS = str.maketrans("", "", "[] \n")


def _outline(prefix: str) -> str:
    return _DIGITS.sub("0", prefix).strip()


@dataclass
class PrintedTensor:
    """A `DumpTensor` line, and the values that have followed it so far."""

    columns: dict[str, Any]
    dtype: str
    stated_count: int | None
    #: What stood before it on its line.
    prefix: str
    #: A log cuts the text anywhere, while a console breaks it after a comma.
    is_logged: bool
    last_line_no: int
    stated_shape: list[int] | None = None
    is_shortened: bool = False
    is_finished: bool = False
    _texts: list[str] = field(default_factory=list)
    _depth: int = 0

    def take_line(self, line: str) -> bool:
        """Add a console line's values, unless the line is some other output."""
        line = line.rstrip().rstrip(_CELL_ENDS).removesuffix("...")
        found = _REVERSED_VALUES.match(line[::-1])
        if not found or found[0] == ",":
            return False
        prefix, text = line[: len(line) - found.end()], line[len(line) - found.end() :].strip()
        if not (_outline(self.prefix).startswith(_outline(prefix)) or PREFIX.fullmatch(prefix)):
            return False
        if not ("," in text or text.startswith("[") or text.endswith("]") or self.is_logged):
            return False
        self.add(text + " " * (not self.is_logged and text.endswith(",") and ", " in text))
        self.is_finished |= self._depth > 0 and not self.is_logged and not text.endswith(",")
        return True

    def add(self, text: str) -> None:
        self._texts.append(text)
        self._depth += text.count("[") - text.count("]")
        self.is_finished = self._depth <= 0 and text.rstrip().endswith("]")

    def write(self, out: Output) -> None:
        """Add the row, with those values that are sound."""
        text, name = "".join(self._texts), dtype_named(self.dtype) or self.dtype
        is_closed = self._depth == 0 and text.rstrip().endswith("]")
        cells = text.translate(_NO_BRACKETS).split(",")
        if not is_closed and not (self.is_shortened and cells[-1]):
            cells.pop()  # Empty after a comma, and else perhaps half a number.
        shape = self.stated_shape or (_shape_of(text, len(cells)) if is_closed else None)
        while cells and cells[-1] in ("-", ""):
            cells.pop()
        columns = {**self.columns, "dtype_code": _CODES.get(name), "shape": shape}
        values = self._values(out, name, cells, is_closed)
        numel = self.stated_count if values is None else len(values)
        out.tensors.add(values, dtype=name if name in _CODES else None, numel=numel, **columns)

    def _values(self, out: Output, dtype: str, cells: list[str], is_closed: bool) -> Array | None:
        def report(problem: Problem, what: str) -> None:
            out.problem(problem, f"desc {self.columns['desc_id']} {what}", line_no=self.columns["line_no"])

        expected = self.stated_count
        if self.stated_shape and expected is not None:
            report(SHAPE_MISMATCH, f"has {expected} elements, and is given the shape {self.stated_shape}")
            expected = min(expected, int(np.prod(self.stated_shape, dtype=object)))
        of_expected = "" if expected is None else f" of {expected}"
        if dtype not in _CODES or stored_type(dtype).bits < 8:
            report(UNKNOWN_DTYPE, f"has the data type {dtype!r}, which the runtime does not print")
            return None
        if (is_closed and expected not in (None, len(cells))) or len(cells) > (expected or len(cells)):
            report(MALFORMED, f"has {len(cells)} values where {expected} are announced")
            return None
        if self.is_shortened:
            report(PRINTED_IN_PART, f"shows {len(cells)}{of_expected} values; set ASCEND_DUMP_PATH to keep them all")
        elif not is_closed and expected != 0:
            report(TRUNCATED, f"breaks off after {len(cells)}{of_expected} values")
        try:
            return _parsed(cells, stored_type(dtype)) if cells else None
        except (ValueError, OverflowError) as error:
            report(MALFORMED, f"has a value that is not a {dtype}: {error}")
            return None


def _shape_of(text: str, count: int) -> list[int] | None:
    """Values with a shape are nested, and have no spaces."""
    rank = len(text) - len(text.lstrip("["))
    if not 0 < rank <= MAX_DIMS or (rank == 1 and (", " in text or count == 1)):
        return None
    sizes = [text.count(",", 0, text.find("]" * depth)) + 1 for depth in range(rank, 0, -1)]
    shape = [outer // inner for outer, inner in pairwise([*sizes, 1])]
    return shape if np.prod(shape) == count else None


def _parsed(cells: list[str], kind: DType) -> Array:
    if kind.name == "bool" or kind.name.startswith(("int", "uint")):
        return np.array(list(map(int, cells)), kind.numpy)
    numbers = np.array(cells, np.float64)
    if kind.bits > 8:
        with np.errstate(over="ignore"):
            return numbers.astype(kind.numpy)
    # The code whose value prints nearest. NaN sorts last, and Inf less Inf is no smaller than anything.
    order = np.argsort(kind.byte_values, kind="stable")
    ranked = kind.byte_values[order]
    above = np.searchsorted(ranked, numbers).clip(1, len(ranked) - 1)
    with np.errstate(invalid="ignore"):
        is_below = (numbers - ranked[above - 1] < ranked[above] - numbers) | (numbers == ranked[above - 1])
    return order[above - is_below].astype(np.uint8)
