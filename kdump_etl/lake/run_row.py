"""A run's row in `runs`, from what was stated and what its files give away."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from kdump_etl import facts
from kdump_etl.intake.cases import is_node
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import Manifest, stored_manifests
from kdump_etl.lake.transaction import Transaction, transaction
from kdump_etl.problems import Problem
from kdump_etl.tables.runs import PROBLEMS, RUN_FACTS, RUNS

FACT_CONFLICT = Problem(
    "fact_conflict",
    "warning",
    "A fact of the run, such as its SoC, has different values in different places. Set the right one with `kdump "
    "runs set`.",
)
_SERIES = ("suite", "branch", "soc")
#: What dates a run whose name does not, in order of preference.
_FIRST_TIMES = ("first_log_time", "first_report_time")
# Several machines can share a run, and its files begin at many times.
_MAY_DIFFER = ("host", "url", *_FIRST_TIMES)
_OF_RUNS = (*facts.NAMES, *_FIRST_TIMES)
#: A job's `run.toml` cannot make its run another series on the night when the other jobs are missing.
_ONLY_OF_ITS_JOB = ("suite", "soc", "cann", "host", "url")


def describe(manifest: Manifest, found: list[dict[str, Any]]) -> tuple[dict[str, Any], list[str]]:
    """The row, and the conflicts among its sources. `found` holds the run's rows of `run_facts`."""
    of_run, of_places = _by_reach(
        [row for row in found if row["name"] in _OF_RUNS or row["name"].startswith(facts.LABEL)]
    )
    in_toml, detected = _most_trusted(of_run), _where_places_agree(of_places)
    given = {name: values[0] for name, values in in_toml.items()} | manifest.stated
    stated = {name: value for name, value in given.items() if value}
    known = {name: values[0] for name, values in detected.items() if name not in given} | stated
    columns = {name: "commit_sha" if name == "commit" else name for name in facts.NAMES}
    row: dict[str, Any] = {
        "run_id": manifest.run_id,
        **{column: known.get(name) for name, column in columns.items()},
        "started_at": _started_at(manifest.run_id, known),
        "labels": {
            name.removeprefix(facts.LABEL): value for name, value in stated.items() if name.startswith(facts.LABEL)
        },
        "series": " ".join(f"{name}={_word(stated[name])}" for name in _SERIES if name in stated),
        "pruned": manifest.pruned,
    }
    row["detected"] = [column for name, column in columns.items() if row[column] and name not in stated]
    return row, _conflicts(manifest, known, in_toml, detected)


def commit_run(change: Transaction) -> list[str]:
    """Bring the rows that describe the run as a whole up to date, and commit. Returns the conflicts."""
    manifest = change.manifest
    row, conflicts = describe(manifest, change.rows(RUN_FACTS))
    change.remove(manifest.files_of(RUNS.name))
    change.remove_inputs({None}, manifest.files_of(PROBLEMS.name))
    change.add_rows(RUNS, [row])
    problem = {"run_id": manifest.run_id, "job": "", "case_name": "", "code": FACT_CONFLICT.code}
    change.add_rows(PROBLEMS, [{**problem, "severity": FACT_CONFLICT.severity, "message": m} for m in conflicts])
    change.commit(row["started_at"])
    return conflicts


def correct_facts(layout: Layout, run_ids: Sequence[str], corrections: dict[str, str]) -> None:
    """State facts of stored runs. An empty one is cleared, whatever the run's files say."""
    for manifest in stored_manifests(layout, run_ids):
        with transaction(layout, manifest.run_id) as change:
            change.retrying(partial(_correct, change, corrections))


def _correct(change: Transaction, corrections: dict[str, str]) -> None:
    change.manifest.stated |= corrections
    for name in corrections:
        change.manifest.disputed.pop(name, None)
    commit_run(change)


def _word(value: str) -> str:
    return json.dumps(value, ensure_ascii=False) if set(value) & set(' "=') else value


def _place(row: dict[str, Any]) -> tuple[str, ...]:
    return row["job"], *filter(is_node, row["source"].split("/")[:-1])


def _by_reach(rows: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The facts that a `run.toml` states for the whole run, and those that only hold where they were found."""
    stated = [row for row in rows if row["trust"] >= facts.STATED]
    of_run = [row for row in stated if _place(row) == ("",)]
    others = [row for row in rows if row["trust"] < facts.STATED]
    for name in {row["name"] for row in stated} - {row["name"] for row in of_run}:
        of_jobs = [row for row in stated if row["name"] == name]
        # Several paths, each with the same `run.toml` in its root, are the shards of one run.
        are_parts = len({row["part"] for row in of_jobs if "/" not in row["source"]}) == len(of_jobs) > 1
        if name == "started_at":
            of_run.append(min(of_jobs, key=lambda row: _instant(datetime.fromisoformat(row["value"]), {})))
        elif len({row["value"] for row in of_jobs}) == 1 and (are_parts or name not in _ONLY_OF_ITS_JOB):
            of_run += of_jobs
        elif not name.startswith(facts.LABEL):
            others += of_jobs
    return of_run, others


def _where_places_agree(rows: list[dict[str, Any]]) -> dict[str, list[str]]:
    """A fact that differs from job to job, or node to node, is none of the run's."""
    by_place = defaultdict(list)
    for row in rows:
        by_place[_place(row)].append(row)
    local = [_most_trusted(shown) for shown in by_place.values()]
    return {
        name: values
        for name, values in _most_trusted(rows).items()
        if name in _FIRST_TIMES or all(_agree(name, values[0], shown[name][0]) for shown in local if name in shown)
    }


def _most_trusted(rows: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Per fact, the values of the highest trust, sorted so that the order of loading does not matter."""
    by_trust: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        by_trust[row["name"]][row["trust"]].add(row["value"])
    return {name: sorted(values[max(values)]) for name, values in by_trust.items()}


def _started_at(run_id: str, known: dict[str, str]) -> datetime | None:
    when = datetime.fromisoformat(known["started_at"]) if "started_at" in known else facts.date_in_name(run_id)
    when = when or next((datetime.fromisoformat(known[name]) for name in _FIRST_TIMES if name in known), None)
    return when and _instant(when, known)


def _instant(when: datetime, known: dict[str, str]) -> datetime:
    return when.replace(tzinfo=when.tzinfo or facts.zone(known.get("tz", "UTC"))).astimezone(UTC)


def _conflicts(
    manifest: Manifest, known: dict[str, str], in_toml: dict[str, list[str]], detected: dict[str, list[str]]
) -> list[str]:
    others = [
        *(("a later load states", name, [value]) for name, value in manifest.disputed.items()),
        *(("run.toml states", name, values) for name, values in in_toml.items() if name not in manifest.stated),
        *(("its files show", name, values) for name, values in detected.items()),
    ]
    return [
        f"{name} is taken as {known[name]!r}, but {who} {', '.join(map(repr, differing[:5]))}"
        + (
            "; if those are different jobs, separate them with --job-pattern"
            if name == "soc" and name in detected
            else ""
        )
        for who, name, values in others
        if name in known and name not in _MAY_DIFFER
        if (differing := [value for value in values if not _agree(name, value, known[name])])
    ]


def _agree(name: str, first: str, second: str) -> bool:
    """A short commit agrees with the whole one, and `910B` with `Ascend910B3`."""
    if name not in ("commit", "soc", "cann"):
        return first == second
    first, second = (value.lower().removeprefix("ascend").strip() for value in (first, second))
    return first.startswith(second) or second.startswith(first)
