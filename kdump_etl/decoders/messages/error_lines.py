"""Which lines are worth keeping for `failures`. They are chosen widely, so that a later wording finds its line.

The patterns keep to RE2's syntax.
"""

import re

from kdump_etl.decoders.messages.framing import Header
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import ERROR_LINES

#: What few texts hold but the output of a program that failed.
SURE_ALARM = (
    r"[a-z](?:Error|Exception)(?:: |\r?$)|(?:ERROR|FATAL|CRITICAL|PANIC)\b|(?:[Ee]rror|[Ff]atal): [^0-9]"
    r"|\bE[A-Z0-9][0-9]{4}[:)\[]|Traceback \(most|Segmentation fault|core dumped|terminate called|_ASSERT\("
    r"|\bSIG(?:SEGV|ABRT|BUS|ILL|FPE|KILL)\b|Assertion `|[0-9] +(?:Killed|Aborted|Bus error)\b"
    r"|(?:[Ff]ail(?:ed|ure)|[Ee]rror|code|\bret)[ :=\[(]{1,4}[1-5][0-9]{5}\b|exit ?code[ :=]{1,2}(?:13[4-9]|-[0-9])"
    r"|error while loading shared"
)
#: A console's lines around one of these are kept.
ALARM = (
    rf"{SURE_ALARM}|[Ff]ail(?:ed|ure|s)?(?: [A-Za-z]|: [^0-9]|[.!]|, [a-z])|[a-z)\]] fail(?:ed)?\r?$"
    r"|[Tt]imed out|[Oo]ut of memory"
    r"|Watchdog caught|does not has any|ECC [Ee]rror|lost heartbeat|overflow, requires|exitcode|Falling back to"
    r"|timeout(?:[!,]| occurred)| [Oo]ccurred|sqe error|Link para"
    r"|cqe err|EP Error|failed:|errno\[|^E? *assert |what\(\):"
)
#: MindSpore writes the second, under a header like CANN's.
ERROR_LEVELS = ("ERROR", "CRITICAL")
#: The scheduler's firmware and the exception dump write registers and progress at ERROR level.
DUMPING_MODULES = ("TSCH", "IMU", "IDEDD")
#: `aic_errors` and `operator_args` hold these, and a storm of faults is little else.
DUMP_LINE = r"error info:|xtend info|\[AIC_INFO\]|report error module_type=[0-9]+, module_name=E.(?:9999|8888)"
MAX_LENGTH = 20_000
_DUMP_LINE = re.compile(DUMP_LINE)


def keep_record(out: Output, header: Header, origin: str, line_no: int, line_pos: int, writer: str | None) -> None:
    """Keep a log's record if it is an error."""
    if header.level in ERROR_LEVELS and header.module not in DUMPING_MODULES and not _DUMP_LINE.search(header.message):
        place = {"line_no": line_no, "line_pos": line_pos, "origin": origin, "writer": writer}
        writer_ids = {"logged_at": header.logged_at, "pid": header.pid, "tid": header.tid, "module": header.module}
        out.row(ERROR_LINES, **place, **writer_ids, message=header.message[:MAX_LENGTH])
