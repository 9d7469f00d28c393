"""What the runtime prints of a kernel's debug records, on a console or into a host log."""

import re

import numpy as np

from kdump_etl.decoders.console_text.cleaning import clean
from kdump_etl.decoders.console_text.numbering import unnumbered
from kdump_etl.decoders.console_text.patterns import any_of
from kdump_etl.decoders.console_text.sifting import blocks, holds, sieve, sign
from kdump_etl.decoders.console_text.wrapping import unwrap
from kdump_etl.decoders.console_text.writers import stretches
from kdump_etl.decoders.formats.kernel_text.reader import HINTS, Reader
from kdump_etl.decoders.messages.framing import CANN_HEADER, cann_header
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import is_text

#: A log record with none of these holds nothing that a kernel wrote.
MARKERS = ("[ASSERT]", "PrintInfo:", "DumpTensor", "DumpHead:", "descId is")
_SIGNS = sign(
    r"DumpTensor:.{1,6}desc=|DumpHead:.{1,6}AI|descId is \d|\[ASSERT\].+Assertion|\[AI[CV] Block \d|\] PrintInfo:"
)
_OF_INTEREST = sieve(any_of(*HINTS))
#: Cleaning would change a kernel's own text, so it is kept for lines that went through a web page or a string.
_MANGLED = re.compile(r"&(?:nbsp|lt|gt|#\w{1,6});|[\xa0\u200b\u2028\u2502]|<br|\\n|\^M$")


def _recognises(source: Source) -> bool:
    return is_text(source) and holds(source, _SIGNS)


def _decode(source: Source, out: Output) -> None:
    reader = Reader(out)
    for block in blocks(source, out):
        hinted = set(block.matching(_OF_INTEREST).tolist())
        if reader.awaits_values or hinted:
            written = block.lines(np.arange(len(block)))
            for index, line in enumerate(_lines("\n".join(written))):
                # A line that was wrapped has its hint in any of its pieces.
                if reader.awaits_values or index in hinted or len(line) > len(written[index]):
                    _read_line(reader, block.first_line + index, _restored(line))
    reader.close()


def _lines(text: str) -> list[str]:
    lines = unnumbered(text).split("\n")
    if "[ASSERT]" in text:  # Its message comes last, so a wrap would lose it.
        lines = list(map(_restored, lines))
        unwrap(lines)
    return lines


def _restored(line: str) -> str:
    return clean(line) if _MANGLED.search(line) else line


def _read_line(reader: Reader, line_no: int, line: str) -> None:
    for _, text, writer in stretches(line):
        if not (header := CANN_HEADER.search(text)):
            reader.printed(line_no, writer, text)
        elif not reader.has_printed:  # CANN can log to standard output too, and then says everything twice.
            reader.logged(line_no, writer, cann_header(header).message)


DECODER = Decoder("console", 1, _recognises, _decode, shares_file=True)
