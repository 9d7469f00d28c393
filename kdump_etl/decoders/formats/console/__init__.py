"""Faults and other failures in a program's console output, as CI and people save it."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.formats.cann_log.lines import unread_lines
from kdump_etl.decoders.formats.console import openings
from kdump_etl.decoders.formats.console.excerpts import LINES_AFTER, Excerpts, alarm_pattern
from kdump_etl.decoders.formats.console.scanner import Scanner
from kdump_etl.decoders.messages.error_lines import SURE_ALARM
from kdump_etl.decoders.messages.reader import RARE, by_trigger
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import decoded, is_text, without_colours

#: Most have no space in them, so that they survive a web page.
_SIGNS = (
    *(b"[FUNC:", b"] RUNTIME(", b"] GE(", b"] ASCENDCL(", b"] TSCH(", b"[AIC_INFO]", b"<exception_print>", b"[devmm]"),
    *(b"chipId", b"errorStr", b"kernel_name=", b"kernel\\_name=", b"retCode", b"ErrCode=", b"[ASSERT]", b"RankID:"),
    *(b"serial number is", b"serial&nbsp;", b"serial\xc2\xa0", b"pc start:", b"ernel execut", b"task execut"),
    *(b"EZ99", b"EE9999", b"EH9999", b"E19999", b"EL0004", b"EE1013", b"DeviceMemory", b"halMemAlloc", b"NPU out of"),
    *(b"NPU&nbsp;out", b"NPU\xc2\xa0out", b"error code is", b"runtime result", b"failed: 507"),
    *(b"Traceback (most", b"Segmentation fault", b"core dumped", b"HCCL", b"CANN failure", b"ACL error"),
)
_TRIGGERS = (*by_trigger((*RARE, *openings.PARSERS)), "&nbsp;", "\N{NO-BREAK SPACE}")
#: Sources and documents quote errors.
_NO_OUTPUT = re.compile(r"\.(?:py|sh|c|cc|cpp|h|hpp|md|rst|json|toml|ya?ml|ini|cfg|xml|html)$")
_ANY_SIGN = "|".join("".join(f"\\x{byte:02x}" for byte in sign) for sign in _SIGNS)


def has_signs(source: Source) -> bool:
    """Whether a short text holds CANN's messages, a traceback or a crash."""
    return source.contains(*_SIGNS)


def is_wanted(source: Source, out: Output) -> bool:
    """Whether a file that no format recognises holds a line that the team has a wording for."""
    patterns = out.options.kept_patterns
    return bool(patterns) and is_text(source) and not _NO_OUTPUT.search(source.name) and _holds(source, *patterns)


def _recognises(source: Source) -> bool:
    return is_text(source) and _holds(source, _ANY_SIGN, *[SURE_ALARM] * (not _NO_OUTPUT.search(source.name)))


def _holds(source: Source, *patterns: str) -> bool:
    """One pass of RE2 over the bytes where they lie, however many the patterns."""
    ends = pa.array([0, len(source.data)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(source.data)])
    return bool(pc.match_substring_regex(whole, "(?m)" + "|".join(patterns))[0].as_py())


def _decode(source: Source, out: Output) -> None:
    scanner, excerpts = Scanner(out), Excerpts(out)
    margin = None if out.options.log_level == "debug" else LINES_AFTER
    for lines in unread_lines(source, out, _TRIGGERS, "console", margin, alarm_pattern(out)):
        line_nos = [line_no for line_no, _ in lines]
        text = without_colours(decoded(b"\n".join(line.rstrip(b"\r") for _, line in lines)))
        excerpts.add(scanner.read(line_nos, text))
    scanner.close()
    excerpts.close()


DECODER = Decoder("console", 18, _recognises, _decode, shares_file=True)
