"""Dropping the bulk of old runs, or old runs whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from kdump_etl.lake.layout import Layout, run_key
from kdump_etl.lake.manifest import Manifest, StoredFile, read_manifests, stored_manifests
from kdump_etl.lake.run_row import commit_run
from kdump_etl.lake.transaction import Transaction, transaction
from kdump_etl.lake.writer import StagedWriter
from kdump_etl.tables.logs import LOG_LINES
from kdump_etl.tables.tensors import TENSOR_VALUES, TENSORS

#: Nearly all of a lake's bytes. No verdict reads them.
BULK = (TENSOR_VALUES.name, LOG_LINES.name)


@dataclass(frozen=True)
class Pruning:
    run_id: str
    whole: bool
    files: tuple[StoredFile, ...]


def plan_pruning(layout: Layout, named: Sequence[str], old: Sequence[str] | None, *, whole: bool) -> list[Pruning]:
    """What would go of the runs that are named, or old, or both if both are given."""
    chosen = stored_manifests(layout, named)
    if old is not None:
        candidates = {manifest.run_id: manifest for manifest in chosen or read_manifests(layout)[0]}
        chosen = [candidates[run_id] for run_id in old if run_id in candidates]
    plans = (Pruning(manifest.run_id, whole, _unwanted(manifest, whole)) for manifest in chosen)
    return [plan for plan in plans if plan.files]


def _unwanted(manifest: Manifest, whole: bool) -> tuple[StoredFile, ...]:
    return tuple(file for file in manifest.files if whole or file.table in BULK)


def prune(layout: Layout, plan: Pruning) -> None:
    with transaction(layout, plan.run_id) as change:
        change.retrying(lambda: _drop(change, whole=plan.whole))


def _drop(change: Transaction, *, whole: bool) -> None:
    manifest = change.manifest
    unwanted = _unwanted(manifest, whole)
    change.remove(set(unwanted))
    if whole:
        manifest.dropped = True
        change.commit(None)
        change.layout.seen(run_key(manifest.run_id)).unlink(missing_ok=True)
    elif unwanted:
        manifest.pruned = sorted({*manifest.pruned, *(file.table for file in unwanted)})
        if any(file.table == TENSOR_VALUES.name for file in unwanted):
            _mark_values_gone(change)
        commit_run(change)


def _mark_values_gone(change: Transaction) -> None:
    """Comparisons must fall back on statistics, as for `--values none`."""
    column = TENSORS.schema.get_field_index("has_values")
    old = change.manifest.files_of(TENSORS.name)
    with StagedWriter(change.staging) as writer:
        for rows in (rows for file in old for rows in change.row_groups(file)):
            writer.write(TENSORS, rows.set_column(column, "has_values", pa.repeat(False, rows.num_rows)))
        change.remove(old)
        change.add(writer.finish())
