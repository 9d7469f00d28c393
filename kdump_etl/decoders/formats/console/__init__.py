"""Faults and other failures in a program's console output, as CI and people save it."""

import re

import numpy as np

from kdump_etl.decoders.console_text.patterns import any_of
from kdump_etl.decoders.console_text.sifting import blocks, holds, sign
from kdump_etl.decoders.formats.console.choosing import lines_to_read
from kdump_etl.decoders.formats.console.excerpts import Excerpts, wanted_by_team
from kdump_etl.decoders.formats.console.scanner import Scanner
from kdump_etl.decoders.messages.error_lines import SURE_ALARM
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.literals import Literals
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import is_text

#: Most have no space in them, so that they survive a web page.
_SIGNS = Literals(
    (
        *("[FUNC:", "] RUNTIME(", "] GE(", "] ASCENDCL(", "] TSCH(", "[AIC_INFO]", "<exception_print>", "[devmm]"),
        *("chipId", "errorStr", "kernel_name=", "kernel\\_name=", "retCode", "ErrCode=", "[ASSERT]", "RankID:"),
        *("serial number is", "serial&nbsp;", "serial\xa0", "pc start:", "ernel execut", "task execut"),
        *("EZ99", "EE9999", "EH9999", "E19999", "EL0004", "EE1013", "DeviceMemory", "halMemAlloc", "NPU out of"),
        *("NPU&nbsp;out", "NPU\xa0out", "error code is", "runtime result", "failed: 507"),
        *("Traceback (most", "Segmentation fault", "core dumped", "HCCL", "CANN failure", "ACL error"),
    )
)
_ANY_SIGN, _SURE_ALARM = sign(any_of(*_SIGNS.texts)), sign(SURE_ALARM)
#: Sources and documents quote errors.
_NO_OUTPUT = re.compile(r"\.(?:py|sh|c|cc|cpp|h|hpp|md|rst|json|toml|ya?ml|ini|cfg|xml|html)$")


def has_signs(source: Source) -> bool:
    """Whether a short text holds CANN's messages, a traceback or a crash."""
    return bool(_SIGNS.held_by(source.data[:]))


def is_wanted(source: Source, out: Output) -> bool:
    """Whether a file that no format recognises holds a line that the team has a wording for."""
    may_be_output = bool(out.options.kept_patterns) and is_text(source) and not _NO_OUTPUT.search(source.name)
    return may_be_output and any(wanted_by_team(block.lines(np.arange(len(block))), out) for block in blocks(source))


def _recognises(source: Source) -> bool:
    may_be_output = not _NO_OUTPUT.search(source.name)
    return is_text(source) and (holds(source, _ANY_SIGN) or (may_be_output and holds(source, _SURE_ALARM)))


def _decode(source: Source, out: Output) -> None:
    scanner, excerpts = Scanner(out), Excerpts(out)
    for line_nos, lines in lines_to_read(source, out):
        excerpts.add(scanner.read(line_nos, lines))
    scanner.close()
    excerpts.close()


DECODER = Decoder("console", 18, _recognises, _decode, shares_file=True)
