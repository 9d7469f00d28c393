"""How a pass ends: what was loaded, what got worse, and the report."""

from dataclasses import dataclass
from pathlib import Path

from kdump_etl.derive.opening import open_session
from kdump_etl.lake.layout import Layout
from kdump_etl.load.result import RunResult, summary_line
from kdump_etl.output.escaping import markdown_text
from kdump_etl.output.gate.narration import tell


@dataclass(frozen=True)
class Morning:
    text: str
    markdown: str
    #: A run failed to load, or one that was loaded does not pass the gate.
    needs_attention: bool


def conclude(layout: Layout, results: list[RunResult], report: Path) -> Morning:
    from kdump_etl.output.report import write_report

    session = open_session(layout.root)
    summary = summary_line(results)
    errors = [f"{result.run_id}: {result.error}" for result in results if result.error]
    loading = "\n".join((markdown_text(summary), "", *(f"- {markdown_text(error)}" for error in errors)))
    if not session.rows("from runs limit 1"):
        return Morning(summary, loading, bool(errors))
    loaded = [result.run_id for result in results if result.status == "loaded"]
    latest = session.run_id(None)
    told = loaded or [latest]
    write_report(session, latest, report)
    story = tell(session, told)
    return Morning(
        f"{summary}\n\n{story.text}\n\nReport: {report}",
        f"{loading}\n\n{story.markdown}",
        bool(errors) or (bool(loaded) and not story.passed),
    )
