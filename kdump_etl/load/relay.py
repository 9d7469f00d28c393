"""Batches for workers on other machines, where the lake is a bucket and so no staging folder is shared.

What was unpacked goes to the workers, and their Parquet comes back, through `_relayed/` in the bucket.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from kdump_etl.errors import KdumpError
from kdump_etl.lake.damage import damage
from kdump_etl.lake.layout import RELAYED, Layout
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.lake.store import StoreError
from kdump_etl.load.batch import Batch
from kdump_etl.load.decoding import write_batch

Call = Callable[[], list[StoredFile]]


def relayed(
    layout: Layout, batches: list[Batch], run: Callable[[Iterable[Call]], list[StoredFile]]
) -> list[StoredFile]:
    """Have `run` make a call for each batch elsewhere, and bring the files into the staging folder."""
    if not batches:
        return []
    store, staging = layout.store, batches[0].staging
    try:
        files = run(_sent(layout, batch) for batch in batches)
        store.each(lambda file: store.download(_name(staging, file.path), staging / file.path), files)
    finally:
        with suppress(StoreError):  # `compact` deletes what is left.
            store.each(store.delete, store.list_under(f"{RELAYED}/{staging.name}"))
    for file in files:
        if problem := damage(staging / file.path, file, thorough=True):
            raise KdumpError(f"a worker's file {problem}; do all workers have the same AWS_ENDPOINT_URL?")
    return files


def _sent(layout: Layout, batch: Batch) -> Call:
    """The call holds no credentials: a worker has its own `AWS_*` variables."""
    layout.store.put({name: Path(batch.work[index][1].path) for index, name in _unpacked(batch).items()})
    return partial(_work, layout.address, batch)


def _name(staging: Path, file_name: str) -> str:
    return f"{RELAYED}/{staging.name}/{file_name}"


def _unpacked(batch: Batch) -> dict[int, str]:
    """By their places in the batch, the names in the bucket of the inputs that only the flow's machine has."""
    return {
        index: _name(batch.staging, provenance.file_id)
        for index, (provenance, item) in enumerate(batch.work)
        if not item.problem and Path(item.path).is_relative_to(batch.staging)
    }


def _work(lake: str, batch: Batch) -> list[StoredFile]:
    store, work = Layout(lake).store, list(batch.work)
    with TemporaryDirectory(prefix="kdump-") as scratch:

        def bring(item: tuple[int, str]) -> None:
            (provenance, found), path = work[item[0]], Path(scratch, str(item[0]))
            if not store.download(item[1], path):
                raise KdumpError(f"a worker does not find {found.source} in {lake}; check its AWS_ENDPOINT_URL")
            work[item[0]] = provenance, replace(found, path=str(path))

        store.each(bring, _unpacked(batch).items())
        files = write_batch(replace(batch, work=tuple(work), staging=Path(scratch)))
        store.put({_name(batch.staging, file.path): Path(scratch, file.path) for file in files})
    return files
