"""How a load ends: the regressions of its runs, night by night, and then the verdict on the latest of each series."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kdump_etl.answers.gate.evidence import Evidence
from kdump_etl.answers.gate.judging import card_name, verdict_from
from kdump_etl.answers.gate.verdict import Regression, Verdict, case_label, some
from kdump_etl.derive.session import Session
from kdump_etl.output.escaping import markdown_text
from kdump_etl.output.gate.rendering import Line, aligned, folded, markdown_table, to_markdown, to_text
from kdump_etl.wording import counted, terminal_text

#: A first load may bring a year. The view `regressions` has all of it.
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
    #: Run, kind, case and detail.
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
            markdown_table(("Run", "Kind", "Case", "Detail"), self.lines),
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

    notes, explained = _hindsight(evidence, nights)
    lines: list[Line] = []
    for night in nights:
        unexplained = [regression for regression in night.new if regression not in explained]
        lines += [(night.run_id, *line) for line in folded(_without_effects(unexplained))]
        lines += [(night.run_id, "error", "", error) for error in night.errors]
    scope = f"the {'last ' if len(run_ids) > len(runs) else ''}{counted(len(runs), 'run')} loaded"
    title = f"What got worse in {scope}" if lines else f"Nothing got worse in {scope}"
    return Story(title, lines, notes, [_brief(night, {tuple(line[:3]) for line in lines}) for night in final], passed)


def _brief(verdict: Verdict, told: set[tuple[str, ...]]) -> Verdict:
    """The verdict without the details that the story has just given."""
    new, ongoing = (
        [replace(row, detail="") if (row.since_run_id, row.kind, row.label) in told else row for row in rows]
        for rows in (verdict.new, verdict.ongoing)
    )
    return replace(verdict, new=new, ongoing=ongoing)


def _hindsight(evidence: Evidence, nights: list[Verdict]) -> tuple[list[str], set[Regression]]:
    """Notes on suspect cards and flaky cases, and the regressions that these explain now that later runs are known."""
    notes, explained = [], set()
    for card in evidence.suspect_cards:
        hits = [
            (night, fault)
            for night in nights
            for fault in evidence.faults_on(card, night.run_id)
            if fault["base_kernel"] in card["lone_kernels"]
        ]
        for night, fault in hits:
            explained |= {row for row in night.new if row.signature == fault["signature"]}
            explained |= _failures(night, case_label(fault["job"], fault["case_name"]))
        if hits:
            kernels, when = some(fault["base_kernel"] for _, fault in hits), some(night.run_id for night, _ in hits)
            notes.append(f"Suspect card: {card_name(card)}, where unrelated kernels faulted ({kernels}) in {when}.")

    flips = defaultdict(list)
    lasting = {(row.label, row.since_run_id) for night in nights for row in night.ongoing}
    for night in nights:
        for case_name in (case_label(row["job"], row["case_name"]) for row in evidence.flaky[night.run_id]):
            flips[case_name].append(night.run_id)
            if (case_name, night.run_id) not in lasting and night is not nights[-1]:
                explained |= _failures(night, case_name)
    if flips:
        cases = (f"{case_name} (failed in {counted(len(runs), 'run')})" for case_name, runs in flips.items())
        notes.append(f"Flaky: {some(cases)}.")
    return notes, explained


def _failures(night: Verdict, case_name: str) -> set[Regression]:
    return {row for row in night.new if (row.kind, row.label) == ("case_failed", case_name)}


def _without_effects(regressions: list[Regression]) -> list[Regression]:
    """A test's failure joins the line of the fault or the bad values that explain it."""
    failed = {row.label for row in regressions if row.kind == "case_failed"}
    causes = [row for row in regressions if (row.signature or row.tensor_key) and row.label in failed]
    explained = {cause.label for cause in causes}
    return [
        replace(row, detail=f"{row.detail}; the test failed") if row in causes else row
        for row in regressions
        if row.kind != "case_failed" or row.label not in explained
    ]
