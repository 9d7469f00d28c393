"""Verdicts from the rows of the rules. The rules themselves are in `sql/6_rules`."""

from collections.abc import Iterator, Sequence
from dataclasses import fields

from kdump_etl.answers.gate.evidence import Evidence, Row
from kdump_etl.answers.gate.incidents import incidents_of
from kdump_etl.answers.gate.kinds import kinds
from kdump_etl.answers.gate.known_issues import idle_notes
from kdump_etl.answers.gate.verdict import Regression, Verdict, case_label, some
from kdump_etl.derive.session import Session
from kdump_etl.wording import counted

#: What `internal.coverage` counts, and what must be recorded for there to be any.
_THINGS = {
    "case": "",
    "tensor": "tensor dumps",
    "metric": "",
    "time": "timings",
    "memory size": "allocations (INFO logs)",
}
_REASONS = {
    "skipped": "skipped",
    "echo": "that failed only because of another case's fault",
    "no_outcome": "with files but no test result",
    "never_passed": "that failed and never passed before",
    "flaky": "that failed, known to be flaky",
    "restless": "whose values change in every run",
    "stopped": "that earlier runs had and this run does not",
    "no_direction": "with no direction; set `better` to higher or lower in settings.toml",
    "no_history": "with too few earlier runs",
}


def judge(session: Session, run_id: str, *, baseline: str | None = None) -> Verdict:
    """The verdict on a run, against its own history or a pinned baseline."""
    return verdict_from(Evidence(session, [run_id], baseline), run_id)


def judge_runs(session: Session, run_ids: Sequence[str]) -> list[Verdict]:
    """The verdicts on several runs, for the price of one."""
    evidence = Evidence(session, run_ids)
    return [verdict_from(evidence, run_id) for run_id in run_ids]


def verdict_from(evidence: Evidence, run_id: str) -> Verdict:
    run, rows = evidence.loads[run_id], evidence.judgements[run_id]
    regressions = sorted(
        (_regression(row, evidence) for row in rows if row["status"] in ("new", "ongoing")),
        key=lambda regression: list(kinds()).index(regression.kind),
    )
    coverage = {row["status"]: row for row in evidence.coverage[run_id]}
    compared = coverage.get("compared") if run_id != evidence.baseline else None
    recorded = {thing for row in coverage.values() for thing, tally in row["tallies"].items() if tally}
    recorded |= {"memory size" for _ in evidence.incomplete_logs[run_id]}
    if "time" not in recorded and evidence.timed_results[run_id]:
        recorded.add("time")
    return Verdict(
        run_id,
        run["started_at"],
        ", ".join(run[fact] for fact in ("suite", "branch", "soc") if run[fact] and fact not in run["detected"]),
        new=[regression for regression in regressions if regression.is_new and not regression.known_as],
        ongoing=[regression for regression in regressions if not regression.is_new and not regression.known_as],
        known=[regression for regression in regressions if regression.known_as],
        errors=list(_errors(run)),
        compared=_compared(compared, run_id, evidence.baseline),
        has_baseline=bool(compared),
        not_judged=list(_not_judged(evidence, run_id, coverage)),
        not_recorded=[source for thing, source in _THINGS.items() if source and thing not in recorded],
        incidents=incidents_of(evidence.incidents[run_id], regressions),
        notes=[*_notes(evidence, run_id), *idle_notes(evidence.idle_entries[run_id])],
    )


def card_name(card: Row) -> str:
    die = "" if card["die_id"] is None else f" die {card['die_id']}"
    return f"chip {card['chip_id']}{die}" + (f" of {card['host']}" if card["host"] else "")


def _regression(row: Row, evidence: Evidence) -> Regression:
    columns = {column.name: row[column.name] for column in fields(Regression) if column.name in row}
    return Regression(**columns, is_pinned=evidence.baseline is not None)


def _errors(run: Row) -> Iterator[str]:
    if not run["has_files"]:
        yield (
            'no file of the run was recognised as a log, dump or result; to list the files, run kdump sql "from files"'
        )
    if run["loss_count"]:
        others = f" (and {run['loss_count'] - 1:,} more in the table `problems`)" if run["loss_count"] > 1 else ""
        yield f"data was lost: {run['first_loss']}{others}"


def _compared(compared: Row | None, run_id: str, baseline: str | None) -> str:
    if run_id == baseline:
        return "The run is its own baseline, so nothing was compared."
    if not compared:
        when = "earlier in this series" if baseline is None else f"in {baseline}"
        return f"No case of this run also ran {when}, so only faults were judged."
    if baseline is not None:
        return f"Compared with {baseline}: {_things(compared)}."
    last_run = f"{compared['baseline_run_id']} and " if compared["baseline_run_id"] else ""
    return f"Compared with {last_run}earlier runs: {_things(compared)}."


def _things(covered: Row) -> str:
    return ", ".join(counted(tally, thing) for thing, tally in covered["tallies"].items() if tally)


def _cases(covered: Row) -> str:
    return some(covered["first_cases"], total=covered["case_count"])


def _not_judged(evidence: Evidence, run_id: str, coverage: dict[str, Row]) -> Iterator[str]:
    rows = evidence.judgements[run_id]
    for status, reason in _REASONS.items():
        if status in coverage and ("compared" in coverage or status != "no_history"):
            yield f"{_things(coverage[status])} {reason} ({_cases(coverage[status])})"
    if failing := coverage.get("new_and_failing"):
        yield f"{counted(failing['case_count'], 'new case')} that failed ({_cases(failing)})"
    if waiting := [row["case_name"] for row in rows if row["status"] == "unconfirmed"]:
        yield f"{counted(len(waiting), 'change')} that may be noise, until the next run confirms it ({some(waiting)})"
    if cut := [row["case_name"] for row in evidence.incomplete_logs[run_id]]:
        yield f"the memory of {counted(len(cut), 'case')} whose log is incomplete ({some(cut)})"
    if stale := [fault for fault in evidence.faults[run_id] if fault["is_stale"]]:
        yield f"{counted(len(stale), 'stale fault')} from other runs or processes"
    for old in evidence.unexamined[run_id]:
        files = counted(old["file_count"], "file")
        yield (
            f"failures other than faults in {files}, because an older kdump loaded them and did not look for such "
            "failures"
        )


def _fixed_name(incident: Row) -> str:
    cases = counted(incident["case_count"], "case") if incident["case_count"] > 1 else incident["case_name"]
    job = incident["job"] if len(incident["jobs"]) <= 1 else ""
    return incident["signature"] or f"{case_label(job, cases) or 'the run'} ({incident['kind']})"


def _notes(evidence: Evidence, run_id: str) -> Iterator[str]:
    yield from (f"Improved: {_cases(row)}." for row in evidence.coverage[run_id] if row["status"] == "improved")
    fixed = [row["signature"] for row in evidence.judgements[run_id] if row["status"] == "fixed"]
    repairs = [row for row in evidence.incidents[run_id] if row["status"] == "fixed"]
    if fixed := [*fixed, *map(_fixed_name, repairs)]:
        commits = some(row["commits"] for row in repairs if row["commits"])
        yield f"Fixed: {some(fixed)}{commits and f'; changed: commit {commits}'}."
    if repeated := [fault for fault in evidence.faults[run_id] if fault["is_superseded"] and not fault["is_stale"]]:
        faults = (
            f"{fault['signature']} in {case_label(fault['job'], fault['case_name']) or 'the run'}" for fault in repeated
        )
        yield f"Faults before a CI rerun, which do not fail the gate: {some(faults)}."
    for card in evidence.suspect_cards:
        lone_kernels = set(card["lone_kernels"])  # Their faults are an incident that names the card.
        if any(fault["base_kernel"] not in lone_kernels for fault in evidence.faults_on(card, run_id)):
            yield f"Suspect card: {card_name(card)}, where unrelated kernels fault ({some(card['lone_kernels'])})."
