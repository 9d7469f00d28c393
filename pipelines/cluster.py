"""Tasks on a Dask cluster whose workers see the inputs, and a lake that is a folder, under the same paths."""

from typing import Any

from prefect.task_runners import TaskRunner

from kdump_etl.errors import KdumpError

_WAIT_FOR_A_WORKER_S = 120


def cluster_runner(address: str) -> tuple[TaskRunner[Any], int]:
    """The runner, and the number of tasks that the cluster runs at once."""
    try:
        from distributed import Client
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise KdumpError("--dask needs the dask extra: pip install '.[dask]' in a checkout of kdump-etl") from None
    try:
        with Client(address, timeout=10, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER_S)
            return DaskTaskRunner(address=address), sum(client.nthreads().values())
    except (OSError, ValueError) as error:
        raise KdumpError(f"no Dask scheduler with a worker answers at {address}: {error}") from None
