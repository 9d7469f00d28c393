"""The main job: a flow per pass, a subflow per changed run, a task per batch of files."""

from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.futures import as_completed
from prefect.states import Failed
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from kdump_etl.errors import KdumpError
from kdump_etl.intake.runs import RunRoots
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.load.decoding import write_batch
from kdump_etl.load.drop import look_at
from kdump_etl.load.many import failed
from kdump_etl.load.progress import listener
from kdump_etl.load.relay import relayed
from kdump_etl.load.result import RunResult, run_line
from kdump_etl.load.run import loading
from kdump_etl.load.workers import Workers, core_count
from kdump_etl.options import SETTLE_S, Limits, LoadOptions
from kdump_etl.output.morning import conclude
from kdump_etl.pipelines.ending import end_pass


@dataclass(frozen=True)
class _Job:
    layout: Layout
    options: LoadOptions
    #: How many batches can be decoded at once.
    width: int
    #: None where the tasks themselves run in separate processes.
    workers: Workers | None
    #: The tasks run on machines that share only a bucket with this one.
    is_relayed: bool


def _is_passing(_task: Any, _run: Any, state: State[Any]) -> bool:
    """An I/O error or a killed worker may not happen again. Damage never gets here: it is a row."""
    return isinstance(state.result(raise_on_failure=False), OSError | BrokenExecutor)


@task(
    name="decode-batch",
    retries=2,
    retry_delay_seconds=[1, 5],
    retry_condition_fn=_is_passing,
    cache_policy=NO_CACHE,
    persist_result=False,
)
def decode_batch(work: Callable[[], list[StoredFile]]) -> list[StoredFile]:
    """The batch comes wrapped in a call, or Prefect and Dask would each search its thousands of files for futures."""
    return work()


@flow(
    name="kdump-load-run",
    flow_run_name="{name}",
    retries=1,
    retry_delay_seconds=1,
    validate_parameters=False,
    persist_result=False,
)
def load_run(name: str, run: RunRoots, job: _Job) -> RunResult | State[Any]:
    """Plan, decode and commit one run. An I/O error outside its tasks starts it over; a refusal is final."""
    try:
        with loading(run, job.layout, job.options, job.width) as load:
            if job.is_relayed:
                return load.commit(relayed(job.layout, load.batches, partial(_decoded, run.run_id)))
            write = job.workers.write if job.workers and len(load.batches) > 1 else write_batch
            return load.commit(_decoded(run.run_id, [partial(write, batch) for batch in load.batches]))
    except KdumpError as error:
        return Failed(message=str(error), data=error)


def _decoded(run_id: str, calls: Iterable[Callable[[], list[StoredFile]]]) -> list[StoredFile]:
    futures = [decode_batch.submit(call) for call in calls]
    for _ in as_completed(futures):
        listener().advance(run_id, 1 / len(futures))
    return [file for future in futures for file in future.result()]


@flow(name="kdump-nightly", persist_result=False)
def nightly(
    drop: Path,
    lake: str | Path = "lake",
    *,
    report: Path | None = None,
    dask: str | None = None,
    notify: str | None = None,
    settle: float = SETTLE_S,
    run_pattern: str | None = None,
    case_pattern: str | None = None,
    job_pattern: str | None = None,
    attempt: int | None = None,
    started_at: str | None = None,
    suite: str | None = None,
    branch: str | None = None,
    commit: str | None = None,
    cann: str | None = None,
    soc: str | None = None,
    host: str | None = None,
    tz: str | None = None,
    url: str | None = None,
    repository: str | None = None,
    labels: dict[str, str] | None = None,
    log_level: str | None = None,
    values: str | None = None,
    replace: bool = False,
    jobs: int | None = None,
    max_unpacked_bytes: int = Limits.max_unpacked_bytes,
    max_nesting: int = Limits.max_nesting,
    max_files: int = Limits.max_files,
    max_line_bytes: int = Limits.max_line_bytes,
    max_records: int = Limits.max_records,
) -> list[RunResult]:
    """Load each new or grown run in a drop folder, publish the verdict and write the report.

    The arguments are the flags of `kdump nightly`. If a run cannot be loaded, the flow does the rest, then fails.
    Prefect stores these arguments, so give a secret URL in `$KDUMP_NOTIFY`, not as `notify`.
    """
    options = LoadOptions.among(locals())
    progress, logger = listener(), get_run_logger()
    layout = Layout.create(lake)
    results, changed = look_at(drop, layout, options, progress, run_pattern=run_pattern, settle_s=settle)
    if changed:
        runner, width = _task_runner(dask, jobs)
        with Workers(width) as workers:
            job = _Job(
                layout, options, width, None if dask or width == 1 else workers, bool(dask) and layout.store.is_remote
            )
            for run in changed:
                results.append(_load(run, job, runner))
                progress.finished(results[-1])
                logger.info("%s", "\n".join((run_line(results[-1]), *results[-1].notes)))
    morning = conclude(layout, results, report)
    create_markdown_artifact(morning.markdown, key="kdump-verdict", description="What was loaded, and what got worse.")
    logger.info("%s", morning.text)
    end_pass(layout, results, morning, notify)
    return results


def _load(run: RunRoots, job: _Job, runner: TaskRunner[Any]) -> RunResult:
    subflow: Any = load_run.with_options(task_runner=runner)
    outcome = subflow(run.run_id, quote(run), quote(job), return_state=True).result(raise_on_failure=False)
    return outcome if isinstance(outcome, RunResult) else failed(run.run_id, outcome)


def _task_runner(dask: str | None, jobs: int | None) -> tuple[TaskRunner[Any], int]:
    """Where tasks run, and how many at once."""
    if dask is None:
        width = jobs or core_count()
        return ThreadPoolTaskRunner(max_workers=width), width
    from kdump_etl.pipelines.cluster import cluster_runner

    return cluster_runner(dask)
