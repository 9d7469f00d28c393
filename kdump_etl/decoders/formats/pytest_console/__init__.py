"""Test results in pytest's console output, and which test each stretch of it belongs to."""

from kdump_etl.decoders.console_text.numbering import unnumbered
from kdump_etl.decoders.formats.pytest_console.reader import Reader
from kdump_etl.decoders.formats.pytest_console.wording import OF_INTEREST, SIGNS
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.searching import matching_lines, says
from kdump_etl.decoders.support.text import is_text


def _recognises(source: Source) -> bool:
    return is_text(source) and any(says(source, literal, pattern) for literal, pattern in SIGNS)


def _decode(source: Source, out: Output) -> None:
    reader = Reader(out)
    last_line = 0
    for block in matching_lines(source, out, OF_INTEREST):
        lines = unnumbered("\n".join(block.lines[index] for index in block.hits)).split("\n")
        for index, line in zip(block.hits, lines, strict=False):
            reader.read(block.first_line + index, line)
        last_line = block.first_line + len(block.lines) - 1
    reader.close(last_line)


DECODER = Decoder("pytest_console", 1, _recognises, _decode, shares_file=True)
