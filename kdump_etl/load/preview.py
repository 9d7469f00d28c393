"""`--dry-run`: what a load would do, with nothing written to the lake."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from kdump_etl.intake.cases import first_made_by_cann, plain_names
from kdump_etl.intake.places import Place, place_files
from kdump_etl.intake.reruns import with_reruns_joined
from kdump_etl.intake.runs import RunRoots
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import read_manifests
from kdump_etl.lake.run_row import describe
from kdump_etl.lake.transaction import Transaction
from kdump_etl.load.batch import Batch
from kdump_etl.load.decoding import decode_batch
from kdump_etl.load.many import RUN_FAILURES, failed
from kdump_etl.load.placing import TELLING, clues_from, rules_of, stored_batches
from kdump_etl.load.plan import Plan, make_plan
from kdump_etl.load.result import RunResult, run_line
from kdump_etl.load.survey import survey
from kdump_etl.options import LoadOptions
from kdump_etl.tables.model import Table
from kdump_etl.tables.runs import FILES, RUN_FACTS
from kdump_etl.wording import counted

_TENSOR_FILES = (".bin", ".npy", ".pt", ".pth")


def preview(runs: list[RunRoots], layout: Layout, options: LoadOptions) -> Iterator[str | RunResult]:
    """Lines to print, and the result of each run that could not be loaded."""
    for run in with_reruns_joined(runs, {manifest.run_id for manifest in read_manifests(layout)[0]}):
        try:
            with TemporaryDirectory(prefix="kdump-") as scratch:
                yield from _preview(run, layout, options, Path(scratch))
        except RUN_FAILURES as error:
            yield failed(run.run_id, error)


def _preview(run: RunRoots, layout: Layout, options: LoadOptions, scratch: Path) -> Iterator[str | RunResult]:
    change = Transaction(layout, run.run_id, scratch, afresh=options.replace)  # Never committed: no lock.
    stored, manifest = not change.is_new, change.manifest
    if manifest.dropped:
        yield run_line(RunResult(run.run_id, "pruned"))
        return
    rules = rules_of(run.run_id, options.over(manifest.options), layout)
    plan = make_plan(run, survey(run, manifest, layout, options), manifest, change.rows(FILES), options, rules, scratch)
    if plan.refused:
        yield RunResult(run.run_id, "failed", error="; ".join(plan.refused))
    if stored and not plan.work and not options.replace and not options.moves_rows(manifest.options):
        yield run_line(RunResult(run.run_id, "unchanged"))
        return
    tables = _telling_rows(change, plan)
    manifest.stated = options.facts | manifest.stated
    files = {row["file_id"]: row for rows in tables[FILES] for row in rows.to_pylist()}
    files = {provenance.file_id: {**provenance._asdict(), "kind": None} for provenance, _ in plan.work} | files
    places = place_files(clues_from(files.values(), tables.__getitem__), rules)
    found = [row | {"job": places[row["file_id"]].job} for rows in tables[RUN_FACTS] for row in rows.to_pylist()]
    row, _ = describe(manifest, found)
    state = "new" if not stored else "replaced" if options.replace else "grown"
    yield f"{run.run_id}: {state}, {counted(len(plan.work), 'file')} to read"
    yield f"  started: {row['started_at'].isoformat() if row['started_at'] else 'as its logs say'}"
    yield f"  series:  {row['series'] or '(no suite, branch or SoC stated)'}"
    tests = {clues.file_id: clues.test_ids for clues in clues_from(files.values(), tables.__getitem__)}
    yield from _contents(places, tests)


def _telling_rows(change: Transaction, plan: Plan) -> dict[Table, list[pa.Table]]:
    """What is stored, and what the new reports and consoles would add. Dumps and CANN's own logs are not read."""
    tables = {table: list(stored_batches(change, table)) for table in (FILES, *TELLING)}
    work = tuple(
        (provenance, item)
        for provenance, item in plan.work
        if first_made_by_cann(plain_names(item.folders)) == len(item.folders) and not item.name.endswith(_TENSOR_FILES)
    )
    batch = Batch(work, replace(plan.options, keep_values=False), change.staging)
    decode_batch(batch, lambda table, rows: tables.get(table, []).append(rows))
    return tables


def _contents(places: dict[str, Place], tests: dict[str, Collection[str]]) -> Iterator[str]:
    by_job = defaultdict(list)
    for file_id, place in places.items():
        by_job[place.job].append(file_id)
    for job, file_ids in sorted(by_job.items()):
        own = [places[file_id] for file_id in file_ids]
        counts = {
            "shard": len({place.shard for place in own} - {None}),
            "node": len({place.node for place in own} - {None}),
            "file": len(own),
            "test id": len({test_id for file_id in file_ids for test_id in tests[file_id]}),
        }
        sizes = ", ".join(counted(count, thing) for thing, count in counts.items() if count)
        if job or len(by_job) > 1:
            yield f"  job:     {job or '(none)'} ({sizes})"
        for case, count in sorted(Counter(place.case_name for place in own).items()):
            yield f"  case:    {case or ('(the job itself)' if job else '(the run itself)')} ({counted(count, 'file')})"
