"""How a pass ends: what was loaded, what got worse, and the report."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from kdump_etl.answers.gate.judging import judge_runs
from kdump_etl.answers.gate.series import Lineup
from kdump_etl.derive.bundles import share_conclusions
from kdump_etl.derive.opening import open_session
from kdump_etl.derive.session import Session
from kdump_etl.lake.disk import share
from kdump_etl.lake.layout import Layout
from kdump_etl.load.result import RunResult, summary_line
from kdump_etl.output.escaping import markdown_text
from kdump_etl.output.gate.narration import tell
from kdump_etl.output.notify.news import News, failed_loads, news_of

_REPORT = "report.html"


@dataclass(frozen=True)
class Morning:
    text: str
    markdown: str
    #: For a notification. It is worked out only if it is read.
    news: Iterable[News]


def conclude(layout: Layout, results: list[RunResult], report: Path | None) -> Morning:
    """With no `report`, it is kept in the lake."""
    from kdump_etl.output.report import report_on, write_report

    session = open_session(layout.address)
    summary = summary_line(results)
    errors = [f"{result.run_id}: {result.error}" for result in results if result.error]
    loading = "\n".join((markdown_text(summary), "", *(f"- {markdown_text(error)}" for error in errors)))
    if not session.rows("from runs limit 1"):
        return Morning(summary, loading, failed_loads(results))
    loaded = [result.run_id for result in results if result.status == "loaded"]
    lineup = Lineup(session)
    loaded = [run_id for run_id in loaded if run_id in lineup.runs and not lineup.is_passed_over(run_id)]
    told = loaded or [run["run_id"] for run in lineup.live]
    write_report(report_on(session), report or layout.root / _REPORT)
    story = tell(session, told)
    story.verdicts[0].notes += lineup.notes
    place = report or _keep_report(layout)
    share_conclusions(layout)
    return Morning(
        f"{summary}\n\n{story.text}\n\nReport: {place}",
        f"{loading}\n\n{story.markdown}",
        chain(failed_loads(results), _news(session, [verdict.run_id for verdict in story.verdicts], loaded)),
    )


def _news(session: Session, latest: list[str], loaded: list[str]) -> Iterator[News]:
    """Also with nothing loaded, so that a delivery that failed is tried again."""
    yield from news_of(judge_runs(session, latest), set(loaded))


def _keep_report(layout: Layout) -> str:
    path = layout.root / _REPORT
    share(path)
    if not layout.store.is_remote:
        return str(path)
    layout.store.write(_REPORT, path.read_bytes())
    return f"{layout}/{_REPORT}, and here in {path}"
