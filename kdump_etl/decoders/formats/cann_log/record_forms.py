"""What many core records have in common with one that the parsers have read: all but their numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.formats.cann_log.columns import Indices, Lines, Mask, as_mask
from kdump_etl.decoders.messages import cores
from kdump_etl.decoders.messages.fields import ADDRESS, COUNT
from kdump_etl.decoders.messages.model import Message, Thread
from kdump_etl.decoders.messages.reader import HOST_PARSERS, Reader
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.options import DecodeOptions
from kdump_etl.tables.logs import AIC_ERRORS
from kdump_etl.tables.model import HEX, INT, TEXT, Table

Span = tuple[int, int]
_NUMBER = re.compile(r"\b(?:0[xX][0-9a-fA-F]+|[0-9]+)\b")
#: The longest match of `ADDRESS`, and the character that ends it.
_NUMBER_WINDOW = 20
#: The columns that a line's place gives.
_PLACE = (*Provenance._fields, "line_no", "origin")


@dataclass(frozen=True)
class _LineForm:
    """One ASCII message, with its numbers left open."""

    text: str
    #: Each open number, in order, and the columns that store it.
    numbers: dict[Span, list[str]]
    #: The part that the column `message` keeps.
    kept: Span | None

    @property
    def pattern(self) -> str:
        parts, position = [], 0
        for (start, end), names in self.numbers.items():
            parts += [_literal(self.text[position:start]), _any_like(self.text[start:end], names)]
            position = end
        return f"^{''.join(parts)}{_literal(self.text[position:])}$"

    def offsets(self, lines: Lines, rows: Indices) -> dict[int, Indices]:
        """For each edge of a number or of the kept part: where it lies in the block, in each of these lines."""
        shift, offsets = lines.message_starts[rows], {}
        ends = dict(self.numbers.keys())
        for edge in sorted({*ends, *(self.kept or ())}):
            offsets[edge] = shift + edge
            if end := ends.get(edge):
                is_ending = lines.windows(offsets[edge], _NUMBER_WINDOW) == ord(self.text[end : end + 1] or "\n")
                offsets[end] = offsets[edge] + is_ending.argmax(axis=1)
                shift = offsets[end] - end
        return offsets


@dataclass(frozen=True)
class RecordForm:
    """A record, and perhaps its extend line. The `rows` of its methods have a line of the block for each of those."""

    lines: Sequence[_LineForm]
    #: The row that the parsers made of it.
    row: dict[str, pa.Scalar]

    def fits(self, lines: Lines, rows: Indices) -> Mask:
        fits = np.ones(rows.shape[1], bool)
        for form, own_rows in zip(self.lines, rows, strict=True):
            fits[fits] = as_mask(pc.match_substring_regex(lines.messages(own_rows[fits]), form.pattern))
        return fits

    def columns(self, lines: Lines, rows: Indices) -> dict[str, Any]:
        """Those of `aic_errors`, for records that fit."""
        columns: dict[str, Any] = {}
        numbers: dict[str, list[pa.Array]] = {}
        kept = []
        for form, own_rows in zip(self.lines, rows, strict=True):
            offsets = form.offsets(lines, own_rows)
            for (start, end), names in form.numbers.items():
                for name in names:
                    numbers.setdefault(name, []).append(lines.spans(offsets[start], offsets[end]).cast(HEX))
            if form.kept:
                kept.append(lines.spans(offsets[form.kept[0]], offsets[form.kept[1]]).view(TEXT))
                columns.setdefault("line_pos", offsets[form.kept[0]] - lines.message_starts[own_rows])
        for name, arrays in numbers.items():
            columns[name] = _lists(arrays) if pa.types.is_list(AIC_ERRORS.schema.field(name).type) else arrays[0]
        return self.row | columns | {"message": pc.binary_join_element_wise(*kept, "\n")}


def learn(texts: Sequence[str]) -> RecordForm | None:
    """None unless the parsers make one sound core record of these messages, and nothing else."""
    written: dict[Table, pa.Table] = {}
    out = Output(written.__setitem__, [Provenance("", "", "", "", "")], DecodeOptions())
    reader, thread = Reader(out, HOST_PARSERS), Thread("host")
    for line_no, text in enumerate(texts):
        reader.read(Message(text, line_no), thread, reader.triggered(text))
    leaves_state = bool(thread.drafts.keys() - {"core"} or reader.firmware.task)
    thread.finish(out)
    out.close()
    if leaves_state or list(written) != [AIC_ERRORS] or written[AIC_ERRORS]["line_no"].to_pylist() != [0]:
        return None
    row = {name: written[AIC_ERRORS][name][0] for name in AIC_ERRORS.schema.names if name not in _PLACE}
    # The extend line of the first generation is not kept.
    parts = [*row["message"].as_py().split("\n"), ""]
    forms = [_line_form(text, parts[no], row["generation"].as_py(), is_extend=no > 0) for no, text in enumerate(texts)]
    if not all(forms):
        return None
    return RecordForm(list(filter(None, forms)), {name: cell for name, cell in row.items() if cell.is_valid})


def _line_form(text: str, part: str, generation: str | None, *, is_extend: bool) -> _LineForm | None:
    judged, start = cores.judged_spans(text), text.find(part)
    spans = (found.span() for found in _NUMBER.finditer(text))
    numbers: dict[Span, list[str]] = {
        span: [] for span in spans if not any(a < span[1] and span[0] < b for a, b in judged)
    }
    starting_at = {span[0]: names for span, names in numbers.items()}
    for column, offset in cores.stored_numbers(part, generation, is_extend=is_extend):
        if start + offset not in starting_at:
            return None
        starting_at[start + offset].append(column)
    return _LineForm(text, numbers, (start, start + len(part)) if part else None)


def _any_like(number: str, columns: list[str]) -> str:
    """Any number in either base, but a count keeps its base and must fit a signed column."""
    if not columns or AIC_ERRORS.schema.field(columns[0]).type != INT:
        return ADDRESS
    return COUNT if number.isdigit() else "0[xX][0-9a-fA-F]{1,15}"


def _literal(text: str) -> str:
    return re.sub(r"\W", lambda found: f"\\x{ord(found[0]):02x}", text)


def _lists(members: list[pa.Array]) -> pa.Array:
    """One list for each row of these columns."""
    flat = np.stack([member.to_numpy() for member in members], axis=1).ravel()
    return pa.ListArray.from_arrays(np.arange(0, len(flat) + 1, len(members), dtype=np.int32), flat)
