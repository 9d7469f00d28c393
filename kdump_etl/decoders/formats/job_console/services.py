"""What CI services and shells print when a job begins, takes a step, or ends.

Sources: actions/runner (`ScriptHandler`, `StepsRunner`, `JobRunner`, `JobExtension`); gitlab-runner (`build.go`);
Jenkins core (`Messages.properties`), its `timeout` step and its durable task step.
"""

import re
from typing import NamedTuple

from kdump_etl.decoders.console_text.patterns import any_of
from kdump_etl.decoders.console_text.sifting import sieve, sign
from kdump_etl.decoders.formats.job_console.lines import Line

#: Linux's numbers, which are not those of every machine that reads the console, and the words of `strsignal`.
_SIGNALS = {
    1: ("SIGHUP", "Hangup"),
    4: ("SIGILL", "Illegal instruction"),
    5: ("SIGTRAP", "Trace/breakpoint trap"),
    6: ("SIGABRT", "Aborted"),
    7: ("SIGBUS", "Bus error"),
    8: ("SIGFPE", "Floating point exception"),
    9: ("SIGKILL", "Killed"),
    11: ("SIGSEGV", "Segmentation fault"),
    15: ("SIGTERM", "Terminated"),
    24: ("SIGXCPU", "CPU time limit exceeded"),
}
_SIGNAL_OF_WORDS = {words.lower(): name for name, words in _SIGNALS.values()}
_SIGNAL = f"(?P<signal>{'|'.join(words for _, words in _SIGNALS.values())})"
_STATUS = r"(?P<status>-?\d{1,9})"
#: Nothing but a CI service's stamp stands before the words.
_ALONE = r"^(?:\[?[\dT:.Z -]{8,32}\]? (?:[\da-f]{2}[OE][ +])?)?"
_ERROR = r"##\[error\]"
_JOB_FAILED = r"ERROR: Job failed(?: \(system failure\))?: "

#: Who says it, what it means, and the words. The first that matches a line counts. Besides the endings of
#: `console_ends` a line can mean `begin`, `step`, `clean_up` (the job's own commands are over), `success`, or
#: `error`, which is a failure with no exit status.
_WORDINGS = (
    ("github", "begin", r"Current runner version: '"),
    ("github", "step", r"##\[group\]Run "),
    ("github", "clean_up", r"(?:Cleaning up orphan processes|Post job cleanup\.)$"),
    ("github", "exit_status", rf"(?:{_ERROR}|Error: )Process completed with exit code {_STATUS}\."),
    ("github", "timeout", rf"(?:{_ERROR}|Error: )The (?:action|background step) (?:'.*' )?has timed out.*"),
    ("github", "timeout", rf"{_ERROR}The job .*has exceeded the maximum execution time.*"),
    ("github", "cancelled", rf"(?:{_ERROR}|{_ALONE}Error: )The operation was cancell?ed\."),
    ("github", "cancelled", rf"{_ERROR}The runner has received a shutdown signal\."),
    ("github", "exit_status", rf"{_ERROR}.*command terminated with .*exit code:? {_STATUS}"),
    # A problem matcher marks the indented lines of a traceback in the same way.
    ("github", "error", rf"{_ERROR}\S.*"),
    ("gitlab", "begin", r"Running with gitlab-runner \d"),
    ("gitlab", "clean_up", r"(?:Running after_script|Uploading artifacts for \w+ job)$"),
    ("gitlab", "success", rf"{_ALONE}Job succeeded$"),
    ("gitlab", "timeout", rf"{_JOB_FAILED}.*(?:execution took longer than|script timeout|deadline exceeded).*"),
    ("gitlab", "cancelled", rf"{_JOB_FAILED}(?:.*: )?(?:canceled|aborted).*"),
    ("gitlab", "exit_status", rf"{_JOB_FAILED}.*exit (?:code|status):? {_STATUS}"),
    ("gitlab", "no_result", r"ERROR: Job failed \(system failure\): .*"),
    ("gitlab", "error", rf"{_JOB_FAILED}.*"),
    ("jenkins", "begin", r"\[Pipeline\] Start of Pipeline$"),
    ("jenkins", "clean_up", r"(?:\[Pipeline\] End of Pipeline|Archiving artifacts|\(Declarative: Post Actions\))$"),
    ("jenkins", "success", rf"{_ALONE}Finished: SUCCESS$"),
    ("jenkins", "exit_status", rf"(?:ERROR|AbortException): script returned exit code {_STATUS}"),
    ("jenkins", "timeout", r"Cancelling nested steps due to timeout$|Build timed out \(after \d+ minutes\).*"),
    ("jenkins", "timeout", rf"{_ALONE}Timeout has been exceeded$"),
    ("jenkins", "cancelled", rf"{_ALONE}(?:Aborted by \S.*|Finished: (?:ABORTED|NOT_BUILT)$)"),
    ("jenkins", "error", rf"{_ALONE}Finished: (?:FAILURE|UNSTABLE)$"),
    ("jenkins", "error", rf"{_ALONE}Build step '.*' marked build as failure$"),
    ("shell", "signal", rf": line \d+: +\d+ {_SIGNAL}(?::? \d+)?(?P<command> .*)?$"),
    ("shell", "signal", rf"{_ALONE}{_SIGNAL}$"),
    ("shell", "signal", rf"{_SIGNAL} +\(core dumped\)(?P<command> .*)?$"),
    ("shell", "signal", rf"{_ALONE}Fatal Python error: {_SIGNAL}$"),
    ("shell", "exit_status", rf"{_ALONE}command terminated with exit code {_STATUS}$"),
    ("shell", "exit_status", rf"{_ALONE}g?make: \*\*\* \[.*\] Error {_STATUS}$"),
)
_PATTERNS = tuple((said_by, meaning, re.compile(words)) for said_by, meaning, words in _WORDINGS)
_LITERALS = (
    *("##[", "runner version: '", "orphan processes", "Post job cleanup", "completed with exit code", "has timed out"),
    *("operation was cancel", "gitlab-runner ", "Running after_script", "Uploading artifacts", "Job succeeded"),
    *("Job failed", " of Pipeline", "Archiving artifacts", "Post Actions", "Finished: ", "script returned exit"),
    *("due to timeout", "Build timed out", "Timeout has been", "terminated with exit", "make: ***"),
    "marked build as failure",
    *(words for _, words in _SIGNALS.values()),
)
OF_INTEREST = sieve(any_of(*_LITERALS))
SIGNS = sign(
    r"##\[(?:error\]\S|group\]Run )|Cleaning up orphan processes",
    r"Running with gitlab-runner \d|ERROR: Job failed|Job succeeded",
    r"Finished: (?:SUCCESS|FAILURE|UNSTABLE|ABORTED|NOT_BUILT)|Build step '.*' marked build as failure",
    r"\[Pipeline\] Start of Pipeline",
    r"(?:completed with|script returned|command terminated with) exit code -?\d",
    rf": line \d+: +\d+ {_SIGNAL}|\(core dumped\)",
)
_TIMED_OUT_STATUS, _INTERRUPTED_STATUS = 124, 130


class Notice(NamedTuple):
    line_no: int
    said_by: str
    meaning: str
    text: str | None
    exit_status: int | None = None
    signal: str | None = None
    #: The command that the signal ended, if the shell names it.
    command: str = ""


def _of_status(notice: Notice, status: int) -> Notice:
    """A shell gives 128 and the signal's number, and `timeout` gives 124."""
    notice = notice._replace(exit_status=status)
    if status in (_TIMED_OUT_STATUS, _INTERRUPTED_STATUS):
        return notice._replace(meaning="timeout" if status == _TIMED_OUT_STATUS else "cancelled")
    if status - 128 in _SIGNALS:
        return notice._replace(meaning="signal", signal=_SIGNALS[status - 128][0])
    return notice


class Reader:
    def __init__(self) -> None:
        self.notices: list[Notice] = []

    def read(self, line: Line) -> None:
        for said_by, meaning, pattern in _PATTERNS:
            if found := pattern.search(line.text):
                parts = found.groupdict()
                text = re.sub(rf"{_ALONE}(?:{_ERROR})?", "", line.text)
                signal = _SIGNAL_OF_WORDS.get((parts.get("signal") or "").lower())
                notice = Notice(line.line_no, said_by, meaning, text, None, signal, parts.get("command") or "")
                self.notices.append(_of_status(notice, int(parts["status"])) if parts.get("status") else notice)
                return
