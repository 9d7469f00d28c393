"""Copying a lake between folders and buckets. Each run appears in the copy whole and checked, or not at all."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Literal

from kdump_etl.errors import KdumpError
from kdump_etl.lake.damage import damage, stored_damage
from kdump_etl.lake.disk import sync
from kdump_etl.lake.layout import DELIVERED, TEAM_FILES, Layout
from kdump_etl.lake.manifest import Head, Manifest, StoredFile, read_heads
from kdump_etl.lake.store import StoreError
from kdump_etl.lake.transaction import Transaction, transaction

_RUNS_AT_ONCE = 4


@dataclass(frozen=True)
class Copied:
    #: A run's id, or the name of one of the team's files.
    name: str
    status: Literal["copied", "present", "failed"]
    size_bytes: int = 0
    error: str | None = None


def copy_runs(source: Layout, target: Layout, *, overwrite: bool) -> Iterator[Copied]:
    """Runs that only the target has stay."""
    heads, present = read_heads(source), read_heads(target)

    def copy(key: str) -> Copied:
        head = heads[key]
        if not head.manifest:
            return Copied(key, "failed", error=head.damage)
        run_id = head.manifest.run_id
        if not overwrite and _is_same(head.manifest, present.get(key, Head()).manifest):
            return Copied(run_id, "present")
        try:
            with transaction(target, run_id, afresh=overwrite) as change:
                size_bytes = change.retrying(partial(_copy_run, source, head.manifest, change, overwrite=overwrite))
        except StoreError:
            raise
        except (KdumpError, OSError) as error:
            return Copied(run_id, "failed", error=str(error))
        return Copied(run_id, "copied", size_bytes)

    pool = ThreadPoolExecutor(_RUNS_AT_ONCE)
    try:
        yield from pool.map(copy, [key for key, head in heads.items() if head.manifest or head.damage])
    finally:
        pool.shutdown(cancel_futures=True)


def copy_other_files(source: Layout, target: Layout, *, overwrite: bool) -> Iterator[Copied]:
    """The team's files, and the record of what was notified."""
    for name in TEAM_FILES:
        if (content := source.store.read(name)) is not None and (there := target.store.read(name)) != content:
            if there is None or overwrite:
                target.store.write(name, content)
                yield Copied(name, "copied", len(content))
            else:
                yield Copied(
                    name, "failed", error=f"{target} has a different file with this name; --replace overwrites it"
                )
    delivered = source.store.list_under(DELIVERED).keys() - target.store.list_under(DELIVERED).keys()
    target.store.each(lambda name: target.store.write(name, source.store.read(name) or b""), delivered)


def _identity(path: str) -> str:
    """The part of a file's name that it keeps in every copy."""
    return PurePosixPath(path).name.partition(".")[0]


def _is_same(ours: Manifest, theirs: Manifest | None) -> bool:
    def content(manifest: Manifest) -> Manifest:
        return replace(
            manifest, files=[replace(file, path=_identity(file.path)) for file in manifest.files], retired={}
        )

    return theirs is not None and content(ours) == content(theirs)


def _is_earlier(theirs: Manifest, ours: Manifest) -> bool:
    """Whether the target's run is one that the source had, so that replacing it loses nothing."""
    known = set(map(_identity, (*(file.path for file in ours.files), *ours.retired)))
    is_known = all(_identity(file.path) in known for file in theirs.files)
    return is_known and theirs.generation == ours.generation and not theirs.dropped


def _copy_run(source: Layout, manifest: Manifest, change: Transaction, *, overwrite: bool) -> int:
    target, there = change.layout, change.head.manifest
    if there and not overwrite and not _is_earlier(there, manifest):
        raise KdumpError(f"{target} holds a different version of this run; --replace overwrites it")
    held = {_identity(file.path): file for file in there.files} if there else {}

    def transfer(file: StoredFile) -> tuple[StoredFile, int]:
        filed = held.get(_identity(file.path)) or replace(file, path=change.destination(file, None))
        if stored_damage(target, filed) is None:  # An interrupted copy brought it.
            return filed, 0
        staged = change.staging / PurePosixPath(file.path).name
        source.store.download(file.path, staged)
        if problem := damage(staged, file, thorough=True):
            raise KdumpError(f"{source}/{file.path} {problem}")
        if not target.store.is_remote:
            sync(staged)
        target.store.put({filed.path: staged})
        staged.unlink(missing_ok=True)
        if problem := stored_damage(target, filed):
            raise KdumpError(f"the copy {target}/{filed.path} {problem}")
        return filed, file.size_bytes

    remote = source.store if source.store.is_remote else target.store
    moved = remote.each(transfer, manifest.files)
    files = [file for file, _ in moved]
    kept = {file.path for file in files}
    retired = {path: since for path, since in change.manifest.retired.items() if path not in kept}
    change.manifest = replace(deepcopy(manifest), files=files, retired=retired)
    change.accept(files)
    change.commit(None)
    return sum(size_bytes for _, size_bytes in moved)
