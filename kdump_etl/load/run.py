"""The load of one run: plan it under its lock, hand out batches, commit what they staged."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa

from kdump_etl.decoders.messages.wordings import patterns_to_keep
from kdump_etl.errors import KdumpError
from kdump_etl.intake.runs import RunRoots
from kdump_etl.intake.walk import Listing
from kdump_etl.lake.files import tuples
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.lake.run_row import commit_run
from kdump_etl.lake.team_files import config_folder
from kdump_etl.lake.transaction import Transaction, transaction
from kdump_etl.load.batch import split
from kdump_etl.load.decoding import write_batch
from kdump_etl.load.placing import place_run, rules_of
from kdump_etl.load.plan import make_plan
from kdump_etl.load.result import RunResult, unused_facts
from kdump_etl.load.survey import remember, survey
from kdump_etl.options import LoadOptions
from kdump_etl.tables.runs import FILES, PROBLEMS, RUNS

_NOTES_PER_RUN = 5


@contextmanager
def loading(
    run: RunRoots, layout: Layout, options: LoadOptions, workers: int, listing: Listing | None = None
) -> Iterator["RunLoad"]:
    """The lock is held from the plan to the commit, so two loaders of one run take turns and both land.

    Machines that share only a bucket share no lock: the one that is overtaken plans again.
    """
    with transaction(layout, run.run_id, afresh=options.replace) as change:
        yield RunLoad(run, change, options, workers, listing)


class RunLoad:
    def __init__(
        self, run: RunRoots, change: Transaction, options: LoadOptions, workers: int, listing: Listing | None
    ) -> None:
        self._run, self._change, self._options, self._workers = run, change, options, workers
        change.retrying(lambda: self._make_plan(listing))

    def _make_plan(self, listing: Listing | None) -> None:
        run, change, options = self._run, self._change, self._options
        manifest = change.manifest
        if manifest.dropped:
            raise KdumpError("it was pruned; --replace loads it again")
        found = survey(run, manifest, change.layout, options, listing)
        stored = change.rows(FILES)
        self._found, self._kinds = found, {row["file_id"]: row["kind"] for row in stored}
        shutil.rmtree(change.staging / "unpacked", ignore_errors=True)
        rules = rules_of(run.run_id, options.over(manifest.options), change.layout)
        self._plan = make_plan(run, found, manifest, stored, options, rules, change.staging / "unpacked")
        kept_patterns = patterns_to_keep(config_folder(change.layout.root))
        self._plan.options = replace(self._plan.options, kept_patterns=kept_patterns)
        self._planned_from = change.head
        if self._plan.refused and len(self._plan.refused) == len(found.listing.inputs):
            raise KdumpError("; ".join(self._plan.refused))
        self.batches = split(self._plan.work, self._plan.options, change.staging, self._workers)

    def commit(self, staged: list[StoredFile]) -> RunResult:
        """Publish the files that the batches returned."""
        self._staged, self._decoded = staged, self._work()
        return self._change.retrying(self._commit)

    def _work(self) -> object:
        return self._plan.options, [(provenance.file_id, item.size_bytes) for provenance, item in self._plan.work]

    def _commit(self) -> RunResult:
        if self._change.head is not self._planned_from:  # Another machine committed. Mostly, it loaded other files.
            self._make_plan(self._found.listing)
            if self._work() != self._decoded:
                self._staged = [file for batch in self.batches for file in write_batch(batch)]
                self._decoded = self._work()
        change, plan, manifest = self._change, self._plan, self._change.manifest
        error = "; ".join(plan.refused) or None
        is_placed_anew = self._options.moves_rows(manifest.options)
        if plan.work or plan.superseded or change.is_new or self._options.replace or is_placed_anew:
            result = self._publish(self._staged, error)
        else:
            change.confirm()
            result = RunResult(manifest.run_id, "unchanged", notes=unused_facts(manifest, self._options), error=error)
        kinds = ((path, set(map(self._kinds.get, held))) for path, held in plan.settled.items())
        remember(self._found, kinds, manifest, change.layout, self._options)
        return result

    def _publish(self, staged: list[StoredFile], error: str | None) -> RunResult:
        change, manifest = self._change, self._change.manifest
        if self._plan.superseded:
            change.remove_inputs(self._plan.superseded, [file for file in manifest.files if file.table != RUNS.name])
        earlier = list(manifest.files)
        change.add(staged)
        manifest.options = self._options.over(manifest.options)
        for name, value in self._options.facts.items():
            if manifest.stated.setdefault(name, value) != value:
                manifest.disputed[name] = value
        files = change.read(FILES, among=staged)
        self._kinds.update(tuples(files, "file_id", "kind"))
        problems = [row for row in change.rows(PROBLEMS, among=staged) if row["severity"] == "error"]
        place_run(change, pa.concat_tables([change.read(FILES, among=earlier), files]))
        conflicts = commit_run(change)
        statuses = Counter(files["status"].to_pylist())
        return RunResult(
            manifest.run_id,
            "loaded",
            files_loaded=statuses["ok"],
            files_skipped=statuses["skipped"],
            files_damaged=statuses["partial"] + statuses["failed"],
            size_bytes=sum(filter(None, files["size_bytes"].to_pylist())),
            notes=(*_damage_notes(problems), *conflicts),
            error=error,
        )


def _damage_notes(problems: list[dict[str, Any]]) -> list[str]:
    """The first problem of each of a few files."""
    first = {row["source"]: row for row in reversed(problems)}
    notes = [f"{name}{_place(first[name])}: {first[name]['message']}" for name in sorted(first)[:_NOTES_PER_RUN]]
    if len(problems) > len(notes):
        notes.append(f'{len(problems) - len(notes):,} more: kdump sql "from problems"')
    return notes


def _place(problem: dict[str, Any]) -> str:
    if problem["line_no"] is not None:
        return f", line {problem['line_no']}"
    return "" if problem["byte_offset"] is None else f", byte {problem['byte_offset']}"
