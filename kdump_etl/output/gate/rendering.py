"""Verdicts as text, Markdown, JUnit XML and rows."""

from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from kdump_etl.answers.gate.verdict import Regression, Verdict
from kdump_etl.output.escaping import markdown_text
from kdump_etl.output.gate.incidents import new_links, verdict_lines
from kdump_etl.wording import terminal_text

Line = Sequence[str]
COLUMNS = (
    "run_id",
    "status",
    "kind",
    "case_name",
    "subject",
    "detail",
    "baseline_run_id",
    "since_run_id",
    "known_as",
    "job",
    "changes",
    "incident_id",
)
_WIDEST_COLUMN = 40


def to_text(verdict: Verdict) -> str:
    lines = [terminal_text(verdict.headline), *(f"  {line}" for line in aligned(verdict_lines(verdict)))]
    lines += (f"  {terminal_text(name)}: {url}" for name, url in new_links(verdict))
    return "\n".join([*lines, *(f"  {terminal_text(remark)}" for remark in _remarks(verdict))])


def to_markdown(verdict: Verdict) -> str:
    parts = [
        f"### {'✅' if verdict.passed else '❌'} {markdown_text(verdict.headline)}",
        markdown_table(("Status", "Kind", "Where", "Incident"), verdict_lines(verdict)),
        " · ".join(f"[{markdown_text(name)}]({url})" for name, url in new_links(verdict)),
        "\n".join(f"- {markdown_text(remark)}" for remark in _remarks(verdict)),
    ]
    return "\n\n".join(filter(None, parts))


def to_junit(verdicts: Sequence[Verdict]) -> str:
    """A suite for each run. What does not fail the gate is a skipped test, so that CI still shows it."""
    root = ElementTree.Element("testsuites", name="kdump check")
    for verdict in verdicts:
        suite = ElementTree.SubElement(root, "testsuite", name=terminal_text(verdict.run_id))
        summary = _junit_case(suite, "kdump", "run loaded and judged")
        ElementTree.SubElement(summary, "system-out").text = to_text(verdict)
        if verdict.errors:
            ElementTree.SubElement(summary, "failure", message=terminal_text("; ".join(verdict.errors)))
        for status, regression in _by_status(verdict):
            fails = status == "new" or (status == "ongoing" and verdict.fails_on(regression))
            test = _junit_case(suite, regression.label or "kdump", f"{regression.kind}: {regression.subject}")
            result = ElementTree.SubElement(test, "failure" if fails else "skipped")
            result.text = terminal_text(f"{status}: {_detail(regression)}")
            result.set("message", result.text)
    for element in (root, *root):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(name, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode")


def to_rows(verdict: Verdict) -> Iterator[list[str | None]]:
    """Rows of `COLUMNS`: every regression, and every error."""
    for status, regression in _by_status(verdict):
        yield [status if column == "status" else getattr(regression, column) for column in COLUMNS]
    for error in verdict.errors:
        row = {"run_id": verdict.run_id, "status": "error", "detail": error}
        yield [row.get(column) for column in COLUMNS]


def aligned(lines: Sequence[Line]) -> list[str]:
    cells = [[terminal_text(cell) for cell in line] for line in lines]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() for line in cells]


def markdown_table(names: Line, lines: Sequence[Line]) -> str:
    rows = [names, ["---"] * len(names), *([markdown_text(cell) for cell in line] for line in lines)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) if lines else ""


def _by_status(verdict: Verdict) -> Iterator[tuple[str, Regression]]:
    for status, regressions in _groups(verdict).items():
        yield from ((status, regression) for regression in regressions)


def _groups(verdict: Verdict) -> dict[str, list[Regression]]:
    return {"new": verdict.new, "ongoing": verdict.ongoing, "known": verdict.known}


def _detail(regression: Regression) -> str:
    since = "" if regression.is_new else f"since {regression.since_run_id}"
    changes = f"; changed: {regression.changes}" if regression.changes and regression.detail else ""
    return (
        ": ".join(filter(None, (since, regression.detail)))
        + changes
        + (f" [{regression.known_as}]" if regression.known_as else "")
    )


def _remarks(verdict: Verdict) -> Iterator[str]:
    yield from (f"Error: {error}" for error in verdict.errors)
    yield from verdict.notes
    yield verdict.compared
    yield from (f"Not judged: {reason}." for reason in verdict.not_judged)
    if verdict.not_recorded:
        yield f"Not recorded: {', '.join(verdict.not_recorded)}."


def _junit_case(suite: ElementTree.Element, group: str, name: str) -> ElementTree.Element:
    return ElementTree.SubElement(suite, "testcase", classname=terminal_text(group), name=terminal_text(name))
