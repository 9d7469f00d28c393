"""The lines that pytest's terminal reporter writes, with those of xdist, rerunfailures and timeout.

CI systems and launchers put anything before a line, so no pattern is tied to the line's start.
"""

import re
from collections.abc import Container

from kdump_etl.decoders.console_text.sifting import sieve, sign

#: As in pytest's JUnit report, an expected failure is a skip, and an unexpected pass is a pass.
OUTCOMES = {
    "PASSED": "passed",
    "XPASS": "passed",
    "FAILED": "failed",
    "ERROR": "error",
    "SKIPPED": "skipped",
    "XFAIL": "skipped",
    "RERUN": "rerun",
}
_WORD = "|".join(OUTCOMES)
_COUNTS = (
    r"(?:\d+ [a-z ]{4,20}, ){0,12}\d+ (?:passed|failed|skipped|errors?|xfailed|xpassed|deselected|rerun|warnings?)"
)

SIGNS = sign(
    "= test session starts =|= short test summary info =",
    rf"\.py::.+ (?:{_WORD})\b|(?:{_WORD}) \S+\.py::",
    r"\d passed(?:, .+)? in \d+\.\d\ds",
)
OF_INTEREST = sieve(
    r"\.py\b.*::|ERROR \S+\.py|PASSED|FAILED|SKIPPED|XFAIL|XPASS|RERUN|ERROR\s*(?:\[[ \d%/]+\])?\s*$"
    r"|[=_+!] .* [=_+!]+\s*$|(?:^|[\s:])E   | in \d+\.\d\d ?s|workers? \[|scheduling tests via|INTERNALERROR>"
)

BANNER = re.compile(r"(?<![^\s:>\]|)])([=_+!])\1*+ (?!\1)(.{1,2000}) \1+$")
#: The line that ends a session. Under `-q` it has no rule around it.
TOTALS = re.compile(rf"(?<!\d)({_COUNTS}|no tests ran|\d+ tests? collected)[^=]{{0,100}} in \d+\.\d\d ?s")
NODE = re.compile(r"(?<![\w./\\-])[\w./\\-][\w./\\@+-]{0,400}\.py::[^\s\[]{1,400}")
_PROGRESS = r"(?:\[ *\d+%\]|\[ *\d+ ?/ ?\d+\]|\d+(?:\.\d+)?[um]?s)"
#: A result that is all that is left of its line.
RESULT = re.compile(rf" *(?:<- \S+ )?({_WORD})(?: \((.*)\))?(?: *+{_PROGRESS})?$")
#: Nearly every line of `pytest -v`, from the test's id on: the id, the result and its reason.
USUAL_RESULT = re.compile(
    r"([\w./-][\w./@+-]{3,403}+(?<=\.py)::[!-Z\\-~]{1,400}+(?:\[[!-Z\\^-~]{0,1000}+\])?) "
    rf"(PASSED|SKIPPED|XFAIL)(?: \(([^\]]*)\))?(?: *+{_PROGRESS})?$",
    re.ASCII,
)
#: With `-s`, a result can run into what the test printed before or after it. ERROR is too common a word for that.
RESULT_IN_OUTPUT = re.compile(r"^(PASSED|FAILED|SKIPPED|RERUN)(?! [a-z])|(PASSED|FAILED|SKIPPED|XFAIL|XPASS|RERUN)$")
#: What stands before the test's id in the short summary, and in xdist's progress.
VERDICT = re.compile(
    rf"(?P<worker>\[gw\d+\] (?:{_PROGRESS} )?)?(?<!\w)(?P<word>{_WORD}|SUBFAIL(?:ED)?)"
    r"(?(worker)|(?:[\[( ].{0,200}[\])])?) $"
)
DURATION = re.compile(r"(?<![\d.])(\d{1,9}\.\d+)s (setup|call|teardown) +$")
UNCOLLECTED = re.compile(r"(?<![^\s:])ERROR (\S{1,400}\.py)(?: - (.*))?$")
EXCEPTION = re.compile(r"(?<![^\s:])E {3,}(\S.*)")
INTERNAL_ERROR = re.compile(r"INTERNALERROR> .*")
XDIST = re.compile(r"\d workers? \[\d+ items?\]|scheduling tests via")
HEADING = re.compile(r"(?:ERROR (?:at \w+ of|(?P<module>collecting)) )?(?P<name>.*)")
_AFTER_PARAMETERS = re.compile(r"\](?:@\S+)?(?= |$)")
_CAPTURED_RESULT = re.compile(rf"(?:{_WORD})(?: \(.*\))? *+\[ *\d+%\]$")
_ID_CHARS = 2000


def split_id(line: str, node: re.Match[str], known: Container[str]) -> tuple[str, str]:
    """The test id that starts at `node`, and the rest of the line. Parameters can hold spaces and brackets."""
    start, end = node.span()
    if line[end : end + 1] == "[":
        ends = [found.end() for found in _AFTER_PARAMETERS.finditer(line, end, end + _ID_CHARS)]
        if len(ends) == 1:
            return line[start : ends[0]], line[ends[0] :]
        certain = (at for at in ends[::-1] if line[start:at] in known or _CAPTURED_RESULT.match(line, at + 1))
        balanced = (at for at in ends if line.count("[", start, at) <= line.count("]", start, at))
        end = next(certain, None) or next(balanced, None) or next(iter(ends), len(line))
    return line[start:end], line[end:]


def headline(test_id: str) -> str:
    """What pytest calls a test in the heading of its report."""
    path, bracket, parameters = test_id.partition("[")
    return (path.partition("::")[2].replace("::", ".") or path) + bracket + parameters
