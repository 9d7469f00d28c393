"""msprobe's `dump.json`: statistics and checksums of the tensors of each API or module call, in the calls' order."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kdump_etl.decoders.formats.msprobe.calls import call_columns, placed_tensors
from kdump_etl.decoders.formats.msprobe.figures import figure_columns
from kdump_etl.decoders.formats.operator_dump.names import folder_columns
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import BrokenRecords
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, TRUNCATED

_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:task|level|framework|dump_data_dir|data)"\s*:')
_OWN_KEYS = re.compile(rb'"dump_data_dir"|"level"\s*:\s*"(?:L\d|mix)"|"(?:input_args|Max)"\s*:')
_DATA = re.compile(r'"data"\s*:\s*\{')
_NEXT_KEY = re.compile(r'\s*+,?\s*+(?:(\})|("(?:[^"\\]|\\.)*+")\s*:\s*)')
_CALL = re.compile(r'"[^"\n]{1,1000}\.(?:(?:for|back)ward|parameters_grad)(?:\.\d+)?"\s*:\s*\{')
#: The most that one call's record may have.
_AHEAD_CHARS = 8 << 20


class _Window:
    """The text of a file from `position` on, as far as a record may reach."""

    def __init__(self, source: Source) -> None:
        self._parts = codecs.iterdecode((part for _, part in source.parts()), "utf-8-sig", "replace")
        self.text, self.position, self.line_no = "", 0, 1
        self.move_to(0)

    def move_to(self, position: int) -> None:
        self.line_no, self.position = self.line_no + self.text.count("\n", self.position, position), position
        while len(self.text) - self.position < _AHEAD_CHARS and (part := next(self._parts, "")):
            self.text, self.position = self.text[self.position :] + part, 0

    def skip_to(self, pattern: re.Pattern[str], longest: int) -> re.Match[str] | None:
        """Move to the next match."""
        while not (found := pattern.search(self.text, self.position)):
            if len(self.text) - self.position < _AHEAD_CHARS:
                return None
            self.move_to(len(self.text) - longest)
        self.move_to(found.start())
        return pattern.match(self.text, self.position)


def _recognises(source: Source) -> bool:
    return bool(_OPENING.match(source.head) and _OWN_KEYS.search(source.head)) and b'"data"' in source.head


def _decode(source: Source, out: Output) -> None:
    of_file: dict[str, Any] = folder_columns(source.name) | {"origin": "msprobe"}
    for sequence_no, (line_no, name, call) in enumerate(_calls(_Window(source), out)):
        of_call: dict[str, Any] = of_file | call_columns(name, call) | {"sequence_no": sequence_no, "line_no": line_no}
        for place, tensor in placed_tensors(name, call):
            out.tensors.add(None, **of_call | place | figure_columns(tensor, line_no, out))


def _calls(window: _Window, out: Output) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """Line, name and record of each call. One is parsed at a time: a job that crashed leaves the file cut."""
    if not (opening := window.skip_to(_DATA, 1000)):
        out.problem(MALFORMED, 'expected an object of calls under "data"', line_no=1)
        return
    decoder, broken = json.JSONDecoder(), BrokenRecords()
    window.move_to(opening.end())
    while not ((key := _NEXT_KEY.match(text := window.text, window.position)) and key[1]):
        start = end = key.start(2) if key else window.position
        line_no = window.line_no + text.count("\n", window.position, start)
        name = call = None
        with suppress(ValueError, RecursionError):
            if key:
                name, (call, end) = json.loads(key[2]), decoder.raw_decode(text, key.end())
        window.move_to(start + 1 if name is None else end)
        if name is not None and isinstance(call, dict):
            yield line_no, name.encode(errors="replace").decode(), call
        elif name is None:
            what = f"the record of {key[2]:.100}" if key else "the list of calls"
            if not window.skip_to(_CALL, 2000):
                out.problem(TRUNCATED, f"{what} is cut off or is not JSON", line_no=line_no)
                return
            out.problem(MALFORMED, f"{what} is not JSON", line_no=line_no)
            broken.add(start)


DECODER = Decoder("msprobe", 18, _recognises, _decode)
