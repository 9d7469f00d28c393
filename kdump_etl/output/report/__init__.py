"""One run's verdict with its evidence, as a page that stands alone."""

from pathlib import Path

from jinja2 import Template

from kdump_etl.answers.gate.judging import judge, judge_runs
from kdump_etl.answers.gate.policy import choose
from kdump_etl.answers.gate.series import Lineup
from kdump_etl.answers.gate.verdict import some
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.output.report.content import Report
from kdump_etl.output.report.templating import HTML, MARKDOWN

__all__ = ["Report", "report_on", "template_for", "write_report"]


def report_on(
    session: Session, run_id: str | None = None, *, baseline: str | None = None, against: str | None = None
) -> Report:
    """On the runs that `kdump check` would judge: the first in full, and the verdicts on the others."""
    lineup = Lineup(session)
    chosen = choose(session, lineup, run_id, baseline=baseline, against=against)
    if (run_id, baseline, against) == (None, None, None):
        chosen = {lineup.main["run_id"]: None} | chosen  # Even if it has gone quiet.
    (first, reference), *others = chosen.items()
    report = Report(session, first, baseline=reference)
    if reference is not None:
        report.other_verdicts = [judge(session, other, baseline=tip) for other, tip in others]
    elif run_id is None:
        report.other_verdicts = judge_runs(session, [other for other, _ in others]) if others else []
        report.verdict.notes += lineup.notes
    if failing := [verdict.run_id for verdict in report.other_verdicts if not verdict.passed]:
        report.verdict.notes.append(f"Runs of other series fail the gate: {some(failing)}.")
    return report


def write_report(report: Report, path: Path) -> None:
    """A file that already says the same is left alone, so that a pass with nothing to load changes nothing."""
    content = template_for(path).render(report=report).encode()
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def template_for(path: Path) -> Template:
    """HTML or Markdown, as the suffix says. The name `-` means Markdown."""
    if path.suffix.lower() in (".html", ".htm"):
        return HTML.get_template("report.html.j2")
    if path.suffix.lower() in (".md", ".markdown") or path == Path("-"):
        return MARKDOWN.get_template("report.md.j2")
    raise KdumpError(f"{path}: a report's name must end in .html or .md")
