"""`--dry-run`: what a load would do, with nothing written to the lake."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from kdump_etl.intake.names import is_run_toml
from kdump_etl.intake.runs import RunRoots
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.run_row import describe
from kdump_etl.lake.transaction import Transaction
from kdump_etl.load.batch import Batch, decode_batch
from kdump_etl.load.many import RUN_FAILURES, failed
from kdump_etl.load.plan import make_plan
from kdump_etl.load.result import RunResult, run_line
from kdump_etl.load.survey import survey
from kdump_etl.options import LoadOptions
from kdump_etl.tables.runs import FILES, RUN_FACTS
from kdump_etl.wording import counted


def preview(runs: list[RunRoots], layout: Layout, options: LoadOptions) -> Iterator[str | RunResult]:
    """Lines to print, and the result of each run that could not be loaded."""
    for run in runs:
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
    plan = make_plan(run, survey(run, manifest, layout, options), manifest, change.rows(FILES), options, scratch)
    if plan.refused:
        yield RunResult(run.run_id, "failed", error="; ".join(plan.refused))
    if stored and not plan.work and not options.replace:
        yield run_line(RunResult(run.run_id, "unchanged"))
        return
    found = change.rows(RUN_FACTS)
    stating = Batch(tuple(item for item in plan.work if is_run_toml(item[1].name)), plan.options, scratch)
    decode_batch(stating, lambda table, rows: found.extend(rows.to_pylist() if table is RUN_FACTS else ()))
    manifest.stated = options.facts | manifest.stated
    row, _ = describe(manifest, found)
    state = "new" if not stored else "replaced" if options.replace else "grown"
    yield f"{run.run_id}: {state}, {counted(len(plan.work), 'file')} to read"
    yield f"  started: {row['started_at'].isoformat() if row['started_at'] else 'as its logs or reports say'}"
    yield f"  series:  {row['series'] or '(no suite, branch or SoC stated)'}"
    for case, count in sorted(Counter(provenance.case_name for provenance, _ in plan.work).items()):
        yield f"  case:    {case or '(the run itself)'} ({counted(count, 'file')})"
