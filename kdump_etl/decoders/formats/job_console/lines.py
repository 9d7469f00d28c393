"""The few lines of a long console that a reader cares about, with a way to see those that follow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kdump_etl.decoders.console_text.numbering import unnumbered
from kdump_etl.decoders.console_text.sifting import Block

#: A runner's own words are at either end of a line, and what lies between is a test's output.
_LINE_CHARS = 8000
_PREFIX_CHARS = 300


@dataclass(slots=True)
class Line:
    """A line without colours, or one of its stretches between carriage returns."""

    line_no: int
    text: str
    #: The lines, or the stretches, among which it stands.
    around: Block | Sequence[str]
    place: int

    def preceding(self, count: int) -> list[str]:
        return [self.around[place] for place in range(max(self.place - count, 0), self.place)]

    def following(self, prefix: str, count: int) -> Iterator[str]:
        """Up to `count` next lines, each less what CI or a launcher put before it, as it put `prefix` here."""
        words = prefix[:_PREFIX_CHARS].rstrip(" ")
        shape = re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", words))) + f" {{0,{len(prefix) - len(words)}}}")
        for place in range(self.place + 1, min(self.place + 1 + count, len(self.around))):
            line = _plain_spaces(self.around[place][:_LINE_CHARS])
            yield line[found.end() :] if prefix and (found := shape.match(line)) else line


def lines_matching(block: Block, pattern: str) -> Iterator[Line]:
    places = block.matching(pattern)
    texts = unnumbered(_plain_spaces("\n".join(block.lines(places)))).split("\n")
    for place, text in zip(places.tolist(), texts, strict=False):
        line_no = block.first_line + place
        if "\r" in text:
            *pieces, text = whole = text.split("\r")
            yield from (Line(line_no, _ends(piece), whole, index) for index, piece in enumerate(pieces))
        yield Line(line_no, _ends(text), block, place)


def _ends(text: str) -> str:
    text = text.rstrip()
    return text if len(text) <= _LINE_CHARS else text[: _LINE_CHARS // 2] + text[-_LINE_CHARS // 2 :]


def _plain_spaces(text: str) -> str:
    return text.replace("\N{NO-BREAK SPACE}", " ")
