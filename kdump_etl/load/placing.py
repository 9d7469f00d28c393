"""Bringing the job and case of a run's rows in line with all that the run holds."""

import logging
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

import pyarrow as pa

from kdump_etl.errors import KdumpError
from kdump_etl.intake.folder_groups import Clues, Rules
from kdump_etl.intake.places import place_files
from kdump_etl.lake.files import tuples
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import Manifest, read_manifests, stored_manifests
from kdump_etl.lake.relabel import relabel
from kdump_etl.lake.run_row import commit_run
from kdump_etl.lake.transaction import Transaction, transaction
from kdump_etl.tables import TABLES
from kdump_etl.tables.model import Table
from kdump_etl.tables.outcomes import CASES, CONSOLE_ENDS
from kdump_etl.tables.runs import FILES, RUN_FACTS, RUNS

#: The tables that tell what a file is to its job, with the columns that do.
TELLING = {CASES: ["file_id", "test_id"], CONSOLE_ENDS: ["file_id"], RUN_FACTS: ["file_id", "name", "value"]}
_CLUE_COLUMNS = ("file_id", "part", "source", "archive_steps", "kind", "job", "case_name", "ci_attempt")
_RESULT_KINDS = ("junit", "results_csv", "results_json", "benchmark", "metrics_table")
#: Whether a file of such a kind is a console, only its name tells.
_ANY_TEXT_KINDS = (None, "environment", "software", "console", "job_console")

_log = logging.getLogger("kdump")


def rules_of(run_id: str, chosen: Mapping[str, Any], layout: Layout) -> Rules:
    @cache
    def known_jobs() -> set[str]:
        return {job for other in read_manifests(layout)[0] if other.run_id != run_id for job in other.jobs or ()}

    return Rules(run_id, chosen.get("job_pattern"), chosen.get("case_pattern"), lambda job: job in known_jobs())


def clues_from(files: Iterable[Mapping[str, Any]], batches: Callable[[Table], Iterable[pa.Table]]) -> list[Clues]:
    """The clues in rows of `files`, and in those of the `TELLING` tables."""
    return _clues((map(row.get, _CLUE_COLUMNS) for row in files), batches)


def _clues(files: Iterable[Iterable[Any]], batches: Callable[[Table], Iterable[pa.Table]]) -> list[Clues]:
    """`files` gives the `_CLUE_COLUMNS` of each."""

    def told(table: Table) -> Iterable[tuple[Any, ...]]:
        for rows in batches(table):
            yield from tuples(rows, *TELLING[table])

    tests, hosts = defaultdict(list), defaultdict(set)
    for file_id, test_id in told(CASES):
        tests[file_id].append(sys.intern(test_id or ""))  # The jobs of a matrix repeat the same ids.
    for file_id, name, value in told(RUN_FACTS):
        if name == "host":
            hosts[file_id].add(value)
    ended = {file_id for (file_id,) in told(CONSOLE_ENDS)}
    return [
        Clues(
            file_id,
            part,
            source,
            archive_steps,
            is_report=kind in _RESULT_KINDS or file_id in tests or file_id in ended,
            may_be_console=kind in _ANY_TEXT_KINDS,
            test_ids=tests.get(file_id, ()),
            hosts=hosts.get(file_id, ()),
            is_in_root=not job and not case_name,
            attempt=attempt or 1,
        )
        for file_id, part, source, archive_steps, kind, job, case_name, attempt in files
    ]


def stored_batches(change: Transaction, table: Table) -> Iterable[pa.Table]:
    return (rows for file in change.manifest.files_of(table.name) for rows in change.row_groups(file))


def place_run(change: Transaction, files: pa.Table) -> None:
    """Rewrite the rows that are not where they belong. `files` are the run's rows of that table.

    A load's own guess, from names alone, is mostly right.
    """
    manifest = change.manifest
    clues = _clues(tuples(files, *_CLUE_COLUMNS), lambda table: stored_batches(change, table))
    places = place_files(clues, rules_of(manifest.run_id, manifest.options, change.layout))
    moved, scopes = {}, {}
    stored = tuples(files, "file_id", "job", "case_name", "shard", "node", "ci_attempt")
    for file_id, job, case_name, shard, node, attempt in stored:
        place, attempt = places[file_id], attempt or 1
        if (job, case_name) != (place.job, place.case_name):
            moved[file_id] = {"job": place.job, "case_name": place.case_name}
        if (shard, node) != (place.shard, place.node) or place.attempt > attempt:
            scopes[file_id] = {"shard": place.shard, "node": place.node, "ci_attempt": max(place.attempt, attempt)}
    relabel(change, (table for table in TABLES.values() if table is not RUNS), moved)
    relabel(change, [FILES], scopes)
    manifest.jobs = sorted({place.job for place in places.values()})


def place_older_runs(layout: Layout, manifests: Iterable[Manifest]) -> None:
    """Give their jobs to the runs of a release that knew none, so that tonight's jobs find their histories."""
    for manifest in sorted(manifests, key=lambda manifest: manifest.run_id):
        try:
            _place_again(layout, manifest.run_id, {})
        except KdumpError as error:
            _log.warning("kdump: cannot tell which job each file of run %s belongs to: %s", manifest.run_id, error)


def correct_places(layout: Layout, run_ids: list[str], patterns: Mapping[str, str | None]) -> None:
    """Give stored runs another `job_pattern` or `case_pattern`. None is the default rule."""
    for manifest in stored_manifests(layout, run_ids):
        _place_again(layout, manifest.run_id, patterns)


def _place_again(layout: Layout, run_id: str, patterns: Mapping[str, str | None]) -> None:
    def work() -> None:
        if not change.is_new and not change.manifest.dropped:
            change.manifest.options |= patterns
            place_run(change, change.read(FILES))
            commit_run(change)

    with transaction(layout, run_id) as change:
        change.retrying(work)
