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
            results.append(_without_notes(found))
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


def results_if_idle(
    drop: Path, layout: Layout, options: LoadOptions, progress: Progress, *, run_pattern: str | None
) -> list[RunResult] | None:
    """The results of a pass that has nothing to load. None, with nothing told to `progress`, if a run has changed."""
    entries, others = entries_of(drop, layout.root)
    results = []
    # Names mostly rise with the date, so a new run is met at once.
    for _, found in triage(runs_of(entries, run_pattern=run_pattern), layout, options, last_first=True):
        if not isinstance(found, RunResult):
            return None
        results.append(_without_notes(found))
    progress.passed_over(others)
    results.reverse()
    for result in results:
        progress.finished(result)
    return results


def _without_notes(result: RunResult) -> RunResult:
    """The flags are for the new runs. That the old ones keep their own facts is no news."""
    return RunResult(result.run_id, result.status, error=result.error)


def _held_back(
    run: RunRoots, before: Listing, layout: Layout, options: LoadOptions, settle_s: float
) -> RunResult | None:
    try:
        after = list_roots(run.roots, max_files=options.limits.max_files, lake=layout.root)
    except RUN_FAILURES as error:
        return failed(run.run_id, error)
    reason = still_arriving(before, after, settle_s)
    return RunResult(run.run_id, "waiting", notes=(reason,)) if reason else None
