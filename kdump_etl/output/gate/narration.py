"""How a load ends: the incidents of its runs, night by night, and then the verdict on the latest of each series."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kdump_etl.answers.gate.evidence import Evidence
from kdump_etl.answers.gate.judging import verdict_from
from kdump_etl.answers.gate.verdict import Regression, Verdict, case_label, some
from kdump_etl.derive.session import Session
from kdump_etl.output.escaping import markdown_text
from kdump_etl.output.gate.incidents import cut_lines
from kdump_etl.output.gate.rendering import Line, aligned, markdown_table, to_markdown, to_text
from kdump_etl.wording import counted, terminal_text

#: A first load may bring a year. The view `incidents` has all of it.
_MOST_RUNS = 30
_TOLD_RUNS = """
select run_id, series
from internal.run_order
where run_id in $runs
qualify row_number() over (order by started_at desc nulls last, internal.name_order(run_id) desc) <= $most
    or run_no = max(run_no) over (partition by series)
order by started_at nulls first, internal.name_order(run_id)
"""


@dataclass(frozen=True)
class Story:
    title: str
    #: Run, kind, where, and the incident.
    lines: list[Line]
    notes: list[str]
    #: On the latest run of each series.
    verdicts: list[Verdict]
    #: Every run that was judged passes the gate.
    passed: bool

    @property
    def text(self) -> str:
        nights = [self.title, *(f"  {line}" for line in [*aligned(self.lines), *map(terminal_text, self.notes)])]
        return "\n\n".join(filter(None, ["\n".join(nights), *map(to_text, self.verdicts)]))

    @property
    def markdown(self) -> str:
        parts = [
            self.title and f"### {self.title}",
            markdown_table(("Run", "Kind", "Where", "Incident"), self.lines),
            "\n".join(f"- {markdown_text(note)}" for note in self.notes),
            *map(to_markdown, self.verdicts),
        ]
        return "\n\n".join(filter(None, parts))


def tell(session: Session, run_ids: Sequence[str]) -> Story:
    """The story of some runs. With one in each series it is only their verdicts."""
    runs = dict(session.sql(_TOLD_RUNS, {"runs": list(run_ids), "most": _MOST_RUNS}).fetchall())
    evidence = Evidence(session, list(runs))
    latest = {series: run_id for run_id, series in runs.items()}.values()
    nights = [verdict_from(evidence, run_id) for run_id in runs]
    final = [night for night in nights if night.run_id in latest]
    passed = all(night.passed for night in nights)
    if len(nights) == len(final):
        return Story("", [], [], final, passed)

    notes, flukes = _flaky_cases(evidence, nights)
    lines: list[Line] = []
    told = set()
    for night in nights:
        news = [incident for incident in night.incidents if not flukes.issuperset(incident.news)]
        told |= {incident.incident_id for incident in news}
        lines += [(night.run_id, *line[1:]) for line in cut_lines(news)]
        lines += [(night.run_id, "error", "", error) for error in night.errors]
    scope = f"the {'last ' if len(run_ids) > len(runs) else ''}{counted(len(runs), 'run')} loaded"
    title = f"What got worse in {scope}" if lines else f"Nothing got worse in {scope}"
    return Story(title, lines, notes, [_brief(night, told) for night in final], passed)


def _brief(verdict: Verdict, told: set[str]) -> Verdict:
    """The verdict without the titles that the story has just given."""
    incidents = [replace(one, title="") if one.incident_id in told else one for one in verdict.incidents]
    return replace(verdict, incidents=incidents)


def _flaky_cases(evidence: Evidence, nights: list[Verdict]) -> tuple[list[str], set[Regression]]:
    """A note on them, and the regressions that later runs have shown to be their flukes."""
    flips, flukes = defaultdict(list), set()
    lasting = {(row.label, row.since_run_id) for night in nights for row in night.ongoing}
    for night in nights:
        flaky = dict.fromkeys(case_label(row["job"], row["case_name"]) for row in evidence.flaky[night.run_id])
        for case_name in flaky:
            flips[case_name].append(night.run_id)
        failed = (row for row in night.new if row.kind == "case_failed" and row.label in flaky)
        flukes |= {row for row in failed if (row.label, night.run_id) not in lasting and night is not nights[-1]}
    cases = (f"{case_name} (failed in {counted(len(runs), 'run')})" for case_name, runs in flips.items())
    return [f"Flaky: {some(cases)}."] if flips else [], flukes
