"""A drop folder: which of its runs have changed, and are ready to load."""

import time
from pathlib import Path

from kdump_etl.intake.arrival import still_arriving, wait_s
from kdump_etl.intake.runs import RunRoots, runs_of
from kdump_etl.intake.walk import Listing, list_roots
from kdump_etl.lake.layout import Layout
from kdump_etl.load.entries import entries_of
from kdump_etl.load.many import RUN_FAILURES, failed, triage
from kdump_etl.load.progress import Progress
from kdump_etl.load.result import RunResult
from kdump_etl.options import LoadOptions


def look_at(
    drop: Path, layout: Layout, options: LoadOptions, progress: Progress, *, run_pattern: str | None, settle_s: float
) -> tuple[list[RunResult], list[RunRoots]]:
    """The results of the runs that this pass leaves alone, and the runs that it should load."""
    entries, others = entries_of(drop, layout.root)
    progress.passed_over(others)
    results, changed = [], {}
    for run, found in triage(runs_of(entries, run_pattern=run_pattern), layout, options):
        if isinstance(found, RunResult):
            # The flags are for the new runs. That the old ones keep their own facts is no news.
            results.append(RunResult(found.run_id, found.status, error=found.error))
        else:
            changed[run] = found.listing
    if settle_s:
        time.sleep(max((wait_s(listing, settle_s) for listing in changed.values()), default=0))
        for run, listing in list(changed.items()):
            if held_back := _held_back(run, listing, layout, options, settle_s):
                results.append(held_back)
                del changed[run]
    for result in results:
        progress.finished(result)
    progress.expect(len(changed))
    return results, list(changed)


def _held_back(
    run: RunRoots, before: Listing, layout: Layout, options: LoadOptions, settle_s: float
) -> RunResult | None:
    try:
        after = list_roots(run.roots, max_files=options.limits.max_files, lake=layout.root)
    except RUN_FAILURES as error:
        return failed(run.run_id, error)
    reason = still_arriving(before, after, settle_s)
    return RunResult(run.run_id, "waiting", notes=(reason,)) if reason else None
