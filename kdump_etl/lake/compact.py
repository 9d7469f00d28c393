"""Merging small files, and deleting what no manifest lists."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import Manifest, StoredFile, read_manifest, read_manifests
from kdump_etl.lake.transaction import Transaction, locked
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.tables import TABLES
from kdump_etl.tables.runs import RUNS

_SMALL_BYTES = 32 << 20
_MERGED_BYTES = 128 << 20


@dataclass
class Compaction:
    merged: int = 0
    written: int = 0
    deleted: int = 0
    freed_bytes: int = 0
    errors: list[str] = field(default_factory=list)


def compact(layout: Layout, grace_s: float) -> Compaction:
    """Go through the runs one at a time, each under its lock. One that is damaged is left as it is."""
    read_manifests(layout)  # Refuses a newer format before anything is touched.
    done = Compaction()
    folders: dict[str, set[Path]] = defaultdict(set)
    for folder in layout.root.glob("*/run_date=*/run_key=r-*/"):
        folders[folder.name.removeprefix("run_key=")].add(folder)
    abandoned = (path.name for path in layout.staging("r-*").parent.glob("r-*"))
    for key in sorted({*layout.run_keys(), *folders, *abandoned}):
        try:
            with locked(layout, key) as staging:
                manifest = read_manifest(layout.manifest(key))
                sizes = {path: path.stat() for folder in folders[key] for path in folder.glob("*.parquet")}
                if manifest:
                    _merge(Transaction(layout, manifest.run_id, staging, manifest, afresh=False), grace_s, done)
                _delete_orphans(layout, key, manifest, folders[key], grace_s)
                gone = [status.st_size for path, status in sizes.items() if not path.exists()]
                done.deleted, done.freed_bytes = done.deleted + len(gone), done.freed_bytes + sum(gone)
        except (KdumpError, OSError) as error:
            done.errors.append(str(error))
    return done


def _merge(change: Transaction, grace_s: float, done: Compaction) -> None:
    manifest = change.manifest
    groups = [group for name in TABLES for group in _small_groups(manifest.files_of(name)) if len(group) > 1]
    for group in groups:
        table = TABLES[group[0].table]
        with StagedWriter(change.staging) as writer:
            row_groups = (rows for file in group for rows in change.row_groups(file))
            for rows in _coalesced(row_groups, table.row_group_bytes):
                writer.write(table, rows)
            change.remove(group)
            change.add(writer.finish())
    if groups or any(time.time() - since >= grace_s for since in manifest.retired.values()):
        change.commit(next((row["started_at"] for row in change.rows(RUNS)), None), grace_s=grace_s)
    done.merged, done.written = done.merged + sum(map(len, groups)), done.written + len(groups)


def _small_groups(files: list[StoredFile]) -> list[list[StoredFile]]:
    groups: list[list[StoredFile]] = [[]]
    for file in files:
        if file.size_bytes < _SMALL_BYTES:
            if sum(member.size_bytes for member in groups[-1]) >= _MERGED_BYTES:
                groups.append([])
            groups[-1].append(file)
    return groups


def _coalesced(row_groups: Iterator[pa.Table], size_bytes: int) -> Iterator[pa.Table]:
    """Small row groups joined. Full ones stay apart, each with its narrow range of ids."""
    held: list[pa.Table] = []
    for rows in row_groups:
        if held and sum(part.nbytes for part in held) + rows.nbytes > size_bytes:
            yield pa.concat_tables(held)
            held = []
        held.append(rows)
    if held:
        yield pa.concat_tables(held)


def _delete_orphans(layout: Layout, key: str, manifest: Manifest | None, folders: set[Path], grace_s: float) -> None:
    """What a crash left between filing and publishing. With the lock held, no commit is under way."""
    listed = {*(file.path for file in manifest.files), *manifest.retired} if manifest else set()
    for folder in folders:
        for path in folder.glob("*.parquet"):
            # Unlisted files are all that is left of a run whose manifest was lost: give the user time to restore it.
            if path.relative_to(layout.root).as_posix() not in listed and (manifest or _age_s(path) >= grace_s):
                path.unlink()
        with suppress(OSError):
            folder.rmdir()
    for published in (layout.manifest(key), layout.seen(key)):
        for draft in published.parent.glob(f"{published.name}.*.tmp"):
            draft.unlink()


def _age_s(path: Path) -> float:
    return max(0, time.time() - path.stat().st_ctime)
