"""CANN's log files, and the driver, firmware and system logs that are collected with them."""

import re
from codecs import BOM_UTF8
from io import BytesIO
from itertools import islice

from kdump_etl.decoders.formats.cann_log.blocks import LogBlocks
from kdump_etl.decoders.messages.fields import timestamp
from kdump_etl.decoders.messages.framing import CANN_HEADER, known_header
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.literals import Literals
from kdump_etl.decoders.support.output import Output

_CANN_NAME = re.compile(r"(?:plog|host|device|event|ts)[-_][\w-]*\d{17}|ts\.txt|history\.log|slogdlog|host_kernel\.log")
_HOST_MODULES = (b"] RUNTIME(", b"] ASCENDCL(", b"] GE(")
#: Signs that a program's own output, or a web page's markup, is mixed in.
_CONSOLE_SIGNS = Literals(
    (
        *("][FILE:", "test session starts", "\nTraceback (most", "\nDump", "] DumpTensor: desc", "\n[ASSERT]"),
        *(", RankID:", "&nbsp;", "&gt;", "<span", "<br", "，", "\N{NO-BREAK SPACE}", "\x1b["),
    )
)
_LINES_JUDGED = 200


def _recognises(source: Source) -> bool:
    """CANN can also log to standard output. Such a console is left to the decoders that share it."""
    is_named = bool(_CANN_NAME.match(source.basename))
    framed = others = 0
    for line in islice(BytesIO(source.head), _LINES_JUDGED):
        text = line[:400].removeprefix(BOM_UTF8).decode(errors="replace")
        if text.startswith("<exception_print>") or known_header(text):
            if is_named:
                return True
            framed += 1
        elif text[:1].strip("{} \t\r\n"):
            others += 1
    return framed > 0 and others <= min(framed, 3 + framed // 20) and not _CONSOLE_SIGNS.any_in(source.data)


def _decode(source: Source, out: Output) -> None:
    _note_first_time(source, out)
    out.held(LogBlocks).add(source)


def _note_first_time(source: Source, out: Output) -> None:
    """A device's clock starts in 1970 and can be hours off, so only a host's log dates a run."""
    name, head = source.basename, source.head[:8192]
    if name.startswith(("device", "event", "ts")):
        return
    if name.startswith(("plog", "host-")) or any(module in head for module in _HOST_MODULES):
        headers = CANN_HEADER.finditer(head.decode("latin-1"))
        times = (timestamp(header["time"]) for header in headers if int(header["pid"]) != -1)
        if first := next((time for time in times if time and time.year >= 2000), None):
            out.fact("first_log_time", first.isoformat())


DECODER = Decoder("cann_log", 18, _recognises, _decode)
