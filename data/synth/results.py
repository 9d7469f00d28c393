"""Generated test results: JUnit XML and consoles as pytest writes them, a result CSV, and a machine's description.

results = [Result("tests/test_add.py::test_add[fp16]"), Result("tests/test_mul.py::test_mul", "failed", retries=1)]
junit(results), console(results), csv_text(results), environment(cann="8.3.RC1", soc="910B3")
"""

import csv
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree


@dataclass(frozen=True)
class Result:
    """One test in one run."""

    #: A pytest node id; for `csv_text` and `junit` also a plain name.
    test_id: str
    outcome: str = "passed"
    duration_s: float = 1.0
    message: str = "AssertionError: results differ"
    #: Failed attempts before the one that `outcome` describes.
    retries: int = 0
    #: What the test printed: the console shows it between the test's name and its result.
    output: str = ""
    #: The lines of its exception after the first, such as a device fault's block.
    traceback: str = ""
    #: Timing columns of the CSV, by heading.
    timings: Mapping[str, float | str] = field(default_factory=dict)

    @property
    def reason(self) -> str:
        if self.outcome == "timeout":
            return f"Failed: Timeout (>{self.duration_s:.1f}s) from pytest-timeout."
        return self.message

    @property
    def word(self) -> str:
        return "FAILED" if self.outcome == "timeout" else self.outcome.upper()


def junit(results: Sequence[Result], *, host: str | None = None) -> str:
    """The report of `pytest --junitxml`, with earlier attempts as Surefire's `flakyFailure` and `rerunFailure`."""
    root = ElementTree.Element("testsuites")
    name = "pytest" if any("::" in result.test_id for result in results) else "nightly"
    suite = ElementTree.SubElement(root, "testsuite", name=name, tests=str(len(results)))
    if host:
        suite.set("hostname", host)
    for result in results:
        path, bracket, parameters = result.test_id.partition("[")
        *scope, function = path.replace(".py::", "::").replace("/", ".").split("::")
        attributes = {"classname": ".".join(scope), "name": function + bracket + parameters}
        case = ElementTree.SubElement(suite, "testcase", attributes, time=f"{result.duration_s:.3f}")
        tag = {"failed": "failure", "timeout": "failure", "error": "error", "skipped": "skipped"}.get(result.outcome)
        if tag:
            ElementTree.SubElement(case, tag, message=result.reason).text = result.traceback
        for _ in range(result.retries):
            ElementTree.SubElement(case, "rerunFailure" if tag else "flakyFailure", message=result.reason)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def console(results: Sequence[Result], *, prefix: str = "") -> str:
    """The output of `pytest -sv --durations=0`, with `prefix` before each line."""
    lines = [_banner("test session starts"), f"collecting ... collected {len(results)} items", ""]
    for result in results:
        lines += [f"{result.test_id} RERUN"] * result.retries
        printed = result.output.rstrip("\n") + "\n" if result.output else ""
        lines += f"{result.test_id} {printed}{result.word}".split("\n")
    lines += ["", *_reports(results, "ERROR"), *_reports(results, "FAILED"), _banner("slowest durations")]
    ran = sorted((result for result in results if result.word != "SKIPPED"), key=lambda result: -result.duration_s)
    lines += [f"{result.duration_s:.2f}s call     {result.test_id}" for result in ran]
    if bad := [result for result in results if result.word in ("FAILED", "ERROR")]:
        lines += [_banner("short test summary info"), *(f"{r.word} {r.test_id} - {r.reason}" for r in bad)]
    counts = ", ".join(f"{count} {word.lower()}" for word, count in Counter(r.word for r in results).items())
    lines.append(_banner(f"{counts or 'no tests ran'} in {sum(result.duration_s for result in results):.2f}s"))
    return "".join(f"{prefix}{line}\n" for line in lines)


def csv_text(results: Sequence[Result]) -> str:
    """A result table as an operator test kit writes it. An attempt is a row."""
    headings = list(dict.fromkeys(heading for result in results for heading in result.timings))
    words = {"passed": "PASS", "failed": "FAIL", "skipped": "SKIP"}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["testcase_name", "precision_status", *headings])
    for result in results:
        timings = [result.timings.get(heading, "UNKNOWN") for heading in headings]
        for outcome in [*["failed"] * result.retries, result.outcome]:
            writer.writerow([result.test_id, words.get(outcome, outcome.upper()), *timings])
    return text.getvalue()


def environment(*, cann: str = "8.3.RC1", soc: str = "910B3", driver: str = "25.2.0", commit: str | None = None) -> str:
    """What a job prints before its tests: the commit, `npu-smi info` and `ascend_toolkit_install.info`."""
    rule = "+" + "-" * 27 + "+" + "-" * 15 + "+" + "-" * 52 + "+"
    lines = [f"Commit hash: {commit}"] if commit else []
    lines += [
        rule,
        f"| npu-smi {driver:<24} Version: {driver:<53}|",
        rule,
        f"| {'NPU   Name':<26}| {'Health':<14}| {'Power(W)    Temp(C)           Hugepages-Usage(page)':<51}|",
        f"| {'Chip':<26}| {'Bus-Id':<14}| {'AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)':<51}|",
        rule.replace("-", "="),
        f"| {'0     ' + soc:<26}| {'OK':<14}| {'91.4        37                0    / 0':<51}|",
        f"| {'0':<26}| {'0000:C1:00.0':<14}| {'0           0    / 0          3162 / 65536':<51}|",
        rule.replace("-", "="),
        "package_name=Ascend-cann-toolkit",
        f"version={cann}",
        "arch=aarch64",
    ]
    return "\n".join(lines) + "\n"


def _reports(results: Sequence[Result], word: str) -> list[str]:
    lines = []
    for result in (result for result in results if result.word == word):
        path, _, name = result.test_id.partition("::")
        heading = ("ERROR at setup of " if word == "ERROR" else "") + name.replace("::", ".")
        lines += [_banner(heading, "_"), "", ">       check(got, wanted)"]
        lines += [f"E       {line}" for line in (result.reason, *result.traceback.splitlines())]
        lines += ["", f"{path}:31: {result.reason.partition(':')[0]}"]
    return [_banner("ERRORS" if word == "ERROR" else "FAILURES"), *lines] if lines else []


def _banner(title: str, fill: str = "=") -> str:
    return f"{fill} {title} {fill}".center(80, fill)
