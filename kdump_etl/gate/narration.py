"""How a load ends: the regressions of its runs, night by night, and then the verdict on the latest of each series."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kdump_etl.gate.evidence import Evidence, gather
from kdump_etl.gate.judging import card_name, verdict_from
from kdump_etl.gate.rendering import Line, aligned, folded, markdown_table, to_markdown, to_text
from kdump_etl.gate.verdict import Regression, Verdict, counted, some
from kdump_etl.present.values import markdown_text, terminal_text
from kdump_etl.query.session import Session

#: A first load may bring a year. The view `regressions` has all of it.
_MOST_RUNS = 30


@dataclass(frozen=True)
class _Story:
    title: str
    lines: list[Line]
    notes: list[str]
    verdicts: list[Verdict]


def story(session: Session, run_ids: Sequence[str]) -> str:
    told = _tell(session, run_ids)
    nights = [told.title, *(f"  {line}" for line in [*aligned(told.lines), *map(terminal_text, told.notes)])]
    return "\n\n".join(filter(None, ["\n".join(nights), *map(to_text, told.verdicts)]))


def story_markdown(session: Session, run_ids: Sequence[str]) -> str:
    told = _tell(session, run_ids)
    parts = [
        told.title and f"### {told.title}",
        markdown_table(("Run", "Kind", "Case", "Detail"), told.lines),
        "\n".join(f"- {markdown_text(note)}" for note in told.notes),
        *map(to_markdown, told.verdicts),
    ]
    return "\n\n".join(filter(None, parts))


def _tell(session: Session, run_ids: Sequence[str]) -> _Story:
    if not run_ids:
        return _Story("", [], [], [])
    runs = session.rows(
        "select run_id, series from runs where run_id in $runs order by started_at nulls first, run_id",
        {"runs": list(run_ids)},
    )
    latest = {run["series"]: run["run_id"] for run in runs}.values()
    recent = [run["run_id"] for run in runs[-_MOST_RUNS:]]
    with gather(session, list(dict.fromkeys([*recent, *latest]))) as evidence:
        verdicts = {run_id: verdict_from(evidence, run_id) for run_id in evidence.run_ids}
        final = [verdicts[run_id] for run_id in latest]
        if len(runs) == len(final):
            return _Story("", [], [], final)
        nights = [verdicts[run_id] for run_id in recent]
        notes, explained = _hindsight(evidence, nights)

    lines: list[Line] = []
    for night in nights:
        unexplained = [regression for regression in night.new if regression not in explained]
        lines += [(night.run_id, *line) for line in folded(_without_effects(unexplained))]
        lines += [(night.run_id, "error", "", error) for error in night.errors]
    final = [_brief(verdict, {tuple(line[:3]) for line in lines}) for verdict in final]
    scope = f"the {'last ' if len(runs) > len(recent) else ''}{counted(len(recent), 'run')} loaded"
    return _Story(f"What got worse in {scope}" if lines else f"Nothing got worse in {scope}", lines, notes, final)


def _brief(verdict: Verdict, told: set[tuple[str, ...]]) -> Verdict:
    """The verdict without the details that the story has just given."""
    new, ongoing = (
        [replace(row, detail="") if (row.since_run_id, row.kind, row.case_name) in told else row for row in rows]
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
            explained |= _failures(night, fault["case_name"])
        if hits:
            kernels, when = some(fault["base_kernel"] for _, fault in hits), some(night.run_id for night, _ in hits)
            notes.append(f"Suspect card: {card_name(card)}, where unrelated kernels faulted ({kernels}) in {when}.")

    flips = defaultdict(list)
    lasting = {(row.case_name, row.since_run_id) for night in nights for row in night.ongoing}
    for night in nights:
        for case_name in (row["case_name"] for row in evidence.flaky[night.run_id]):
            flips[case_name].append(night.run_id)
            if (case_name, night.run_id) not in lasting and night is not nights[-1]:
                explained |= _failures(night, case_name)
    if flips:
        cases = (f"{case_name} (failed in {counted(len(runs), 'run')})" for case_name, runs in flips.items())
        notes.append(f"Flaky: {some(cases)}.")
    return notes, explained


def _failures(night: Verdict, case_name: str) -> set[Regression]:
    return {row for row in night.new if (row.kind, row.case_name) == ("case_failed", case_name)}


def _without_effects(regressions: list[Regression]) -> list[Regression]:
    """A test's failure joins the line of the fault or the bad values that explain it."""
    failed = {row.case_name for row in regressions if row.kind == "case_failed"}
    causes = [row for row in regressions if (row.signature or row.tensor_key) and row.case_name in failed]
    explained = {cause.case_name for cause in causes}
    return [
        replace(row, detail=f"{row.detail}; the test failed") if row in causes else row
        for row in regressions
        if row.kind != "case_failed" or row.case_name not in explained
    ]
