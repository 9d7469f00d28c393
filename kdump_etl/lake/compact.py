"""Merging small files, and deleting what no manifest lists."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from uuid import uuid4

import pyarrow as pa

from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import RELAYED, Layout
from kdump_etl.lake.manifest import Head, Manifest, StoredFile, plain_record, read_head, read_heads
from kdump_etl.lake.publishing import OvertakenError, publish, tries
from kdump_etl.lake.store import Entry, StoreError
from kdump_etl.lake.transaction import Transaction, locked
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.options import GRACE_S
from kdump_etl.tables import TABLES
from kdump_etl.tables.runs import RUNS

_SMALL_BYTES = 32 << 20
_MERGED_BYTES = 128 << 20
_FILED = re.compile(r"[^/]+/run_date=[^/]+/run_key=(r-[^/]+)/[^/]+\.parquet")


@dataclass
class Compaction:
    merged: int = 0
    written: int = 0
    deleted: int = 0
    freed_bytes: int = 0
    errors: list[str] = field(default_factory=list)


def compact(layout: Layout, grace_s: float) -> Compaction:
    """Go through the runs one at a time, each under its lock. One that is damaged is left as it is."""
    heads = read_heads(layout)  # Refuses a newer format before anything is touched.
    done = Compaction()
    listed = _files_by_run(layout, {file.table for head in heads.values() for file in _files(head)})
    abandoned = (path.name.partition(".")[0] for path in layout.staging.glob("r-*"))
    for key in sorted({*heads, *listed, *abandoned}):
        head = before = heads.get(key, Head())
        try:
            if head.damage:
                raise KdumpError(head.damage)
            with locked(layout, key) as staging:
                if head.manifest and (_groups(head.manifest) or _has_expired(head.manifest, grace_s)):
                    change = Transaction(layout, head.manifest.run_id, staging)
                    change.retrying(partial(_merge, change, grace_s, done))
                    head = change.head
                if _orphans(layout, head, listed[key], grace_s) - _kept(before):
                    head = _delete_orphans(layout, key, listed[key], grace_s)
                _tidy(layout, key, listed[key])
            gone = (_kept(before) - _kept(head) | _orphans(layout, head, listed[key], grace_s)) & listed[key].keys()
            done.deleted += len(gone)
            done.freed_bytes += sum(listed[key][name].size_bytes for name in gone)
        except StoreError:
            raise
        except (KdumpError, OSError) as error:
            done.errors.append(str(error))
    if layout.store.is_remote:  # What a killed flow had relayed to its workers.
        relayed = layout.store.list_under(RELAYED).items()
        layout.store.each(layout.store.delete, [name for name, at in relayed if time.time() - at.written_at > GRACE_S])
    return done


def _files(head: Head) -> list[StoredFile]:
    return head.manifest.files if head.manifest else []


def _kept(head: Head) -> set[str]:
    return {*(file.path for file in _files(head)), *(head.manifest.retired if head.manifest else ())}


def _files_by_run(layout: Layout, tables: set[str]) -> dict[str, dict[str, Entry]]:
    found: dict[str, dict[str, Entry]] = defaultdict(dict)
    for listing in layout.store.each(layout.store.list_under, {*TABLES, *tables}):
        for name, entry in listing.items():
            if filed := _FILED.fullmatch(name):
                found[filed[1]][name] = entry
    return found


def _groups(manifest: Manifest) -> list[list[StoredFile]]:
    return [group for name in TABLES for group in _small_groups(manifest.files_of(name)) if len(group) > 1]


def _has_expired(manifest: Manifest, grace_s: float) -> bool:
    return any(time.time() - since >= grace_s for since in manifest.retired.values())


def _merge(change: Transaction, grace_s: float, done: Compaction) -> None:
    groups = _groups(change.manifest)
    change.require([file for group in groups for file in group])
    for group in groups:
        table = TABLES[group[0].table]
        with StagedWriter(change.staging) as writer:
            row_groups = (rows for file in group for rows in change.row_groups(file))
            for rows in _coalesced(row_groups, table.row_group_bytes):
                writer.write(table, rows)
            change.remove(group)
            change.add(writer.finish())
    if groups or _has_expired(change.manifest, grace_s):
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


def _orphans(layout: Layout, head: Head, listed: dict[str, Entry], grace_s: float) -> set[str]:
    """What a crash left between filing and publishing.

    Young ones stay where the run has no manifest, so that the user can restore it, and in a bucket, where they are
    probably those of a load under way.
    """
    least_age_s = grace_s if layout.store.is_remote or not head.manifest else 0
    return {
        name for name in listed.keys() - _kept(head) if max(0, time.time() - listed[name].written_at) >= least_age_s
    }


def _delete_orphans(layout: Layout, key: str, listed: dict[str, Entry], grace_s: float) -> Head:
    """In a bucket, a commit first tells the loaders of other machines to upload again what they had not published."""
    for _ in tries():
        head = read_head(layout, key)
        if head.damage:
            raise KdumpError(head.damage)
        with suppress(OvertakenError):
            if layout.store.is_remote:
                head = publish(layout, key, head, head.manifest, sweep=uuid4().hex[:8])
            break
    layout.store.each(layout.store.delete, _orphans(layout, head, listed, grace_s))
    return head


def _tidy(layout: Layout, key: str, listed: dict[str, Entry]) -> None:
    """Empty folders and unfinished drafts on this machine."""
    for folder in {(layout.root / name).parent for name in listed}:
        with suppress(OSError):
            folder.rmdir()
    for published in (layout.root / plain_record(key), layout.seen(key)):
        for draft in published.parent.glob(f"{published.name}.*.tmp"):
            draft.unlink()
