"""Loading several runs, with no Prefect. One bad run never stops the others.

What needs NumPy and Arrow is imported late: a pass that finds nothing new never waits for them, and workers import them
while this process does.
"""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from kdump_etl.errors import KdumpError
from kdump_etl.intake.reruns import with_reruns_joined
from kdump_etl.intake.runs import RunRoots
from kdump_etl.intake.walk import Listing
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import StoredFile, read_manifests
from kdump_etl.load.batch import WORTH_A_PROCESS_BYTES, cost
from kdump_etl.load.progress import Progress
from kdump_etl.load.result import RunResult, unused_facts
from kdump_etl.load.survey import Survey, survey
from kdump_etl.options import LoadOptions

if TYPE_CHECKING:
    from kdump_etl.load.batch_queue import BatchQueue
    from kdump_etl.load.run import RunLoad

#: What can stop one run's load without being a bug.
RUN_FAILURES = (KdumpError, OSError, MemoryError, BrokenExecutor)


def failed(run_id: str, error: BaseException) -> RunResult:
    if isinstance(error, BrokenExecutor):
        return RunResult(run_id, "failed", error="a worker process died, perhaps for lack of memory")
    return RunResult(run_id, "failed", error=str(error) or type(error).__name__)


def triage(
    runs: list[RunRoots], layout: Layout, options: LoadOptions, *, last_first: bool = False
) -> Iterator[tuple[RunRoots, RunResult | Survey]]:
    """Each run with its result, if there is nothing to load, or else with what changed."""
    manifests = {manifest.run_id: manifest for manifest in read_manifests(layout)[0]}
    if older := [manifest for manifest in manifests.values() if manifest.jobs is None and not manifest.dropped]:
        from kdump_etl.load.placing import place_older_runs

        place_older_runs(layout, older)
    joined = with_reruns_joined(runs, manifests)
    for run in reversed(joined) if last_first else joined:
        manifest = manifests.get(run.run_id)
        if manifest and manifest.dropped and not options.replace:
            yield run, RunResult(run.run_id, "pruned")
            continue
        try:
            found = survey(run, manifest, layout, options)
        except RUN_FAILURES as error:
            yield run, failed(run.run_id, error)
            continue
        if manifest and not found.changed and not options.replace:
            yield run, RunResult(run.run_id, "unchanged", notes=unused_facts(manifest, options))
        else:
            yield run, found


@dataclass
class _Started:
    run_id: str
    lock: ExitStack
    load: "RunLoad"
    futures: list[Future[list[StoredFile]]]


def load_runs(
    runs: list[RunRoots], layout: Layout, options: LoadOptions, progress: Progress, jobs: int | None = None
) -> list[RunResult]:
    """Load what has changed. While workers decode one run, the next is planned and the last committed."""
    results: list[RunResult] = []
    changed, total_cost = [], 0
    # The first run is loaded at once, so its listing still holds. The others are listed again in their turn.
    first_listing = None

    def report(result: RunResult) -> None:
        results.append(result)
        progress.finished(result)

    # Locks are taken in the order of run ids, so two loaders cannot wait for each other.
    for run, found in triage(sorted(runs, key=lambda run: run.run_id), layout, options):
        if isinstance(found, RunResult):
            report(found)
        else:
            changed.append(run)
            first_listing = first_listing or found.listing
            total_cost += sum(map(cost, found.changed))
    progress.expect(len(changed))
    if changed:
        with closing(_load(changed, layout, options, progress, jobs, first_listing, total_cost)) as loaded:
            for result in loaded:
                report(result)
    return sorted(results, key=lambda result: result.run_id)


def _load(
    runs: list[RunRoots],
    layout: Layout,
    options: LoadOptions,
    progress: Progress,
    jobs: int | None,
    first_listing: Listing | None,
    total_cost: int,
) -> Generator[RunResult, None, None]:
    from kdump_etl.load.batch_queue import BatchQueue
    from kdump_etl.load.workers import core_count

    jobs = jobs or core_count()
    started: deque[_Started] = deque()
    with ExitStack() as locks, BatchQueue(jobs) as queue:
        if total_cost > WORTH_A_PROCESS_BYTES:
            queue.start_workers()
        from kdump_etl.load.run import loading

        for run in runs:
            listing, first_listing = first_listing, None
            lock = locks.enter_context(ExitStack())
            try:
                load = lock.enter_context(loading(run, layout, options, jobs, listing))
            except RUN_FAILURES as error:
                yield failed(run.run_id, error)
                continue
            futures = [queue.add(batch) for batch in load.batches]
            for future in futures:
                future.add_done_callback(partial(_advance, progress, run.run_id, 1 / len(futures)))
            started.append(_Started(run.run_id, lock, load, futures))
            if len(futures) > 1:  # An archive can hold more than its size tells.
                queue.start_workers()
            # Enough runs stay open to keep the workers busy while this thread decodes a batch itself.
            while len(started) > 2 * queue.worker_count:
                yield _finish(started.popleft(), queue)
        while started:
            if len(started) == 1:
                queue.work_until(started[0].futures)
                queue.dismiss_workers()  # They end during the last commit.
            yield _finish(started.popleft(), queue)


def _advance(progress: Progress, run_id: str, share: float, _future: object) -> None:
    progress.advance(run_id, share)


def _finish(started: _Started, queue: "BatchQueue") -> RunResult:
    queue.work_until(started.futures)
    with started.lock:
        try:
            return started.load.commit([file for future in started.futures for file in future.result()])
        except RUN_FAILURES as error:
            return failed(started.run_id, error)
