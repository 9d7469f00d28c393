"""A run's manifest: its facts, and the Parquet files that hold its rows. Publishing it is the commit."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any
from uuid import uuid4

from kdump_etl.errors import KdumpError
from kdump_etl.lake.disk import replace_text
from kdump_etl.lake.layout import Layout

#: Raised only by a change that an older kdump would misread. A new table or column is not one.
FORMAT_VERSION = 1


class DamagedManifestError(KdumpError):
    """One run cannot be read. The others can."""


@dataclass(frozen=True)
class Damage:
    #: The run's key, where its manifest is too damaged to give the id.
    run_id: str
    message: str


@dataclass(frozen=True)
class StoredFile:
    table: str
    #: From the lake's root, so that a lake can be moved.
    path: str
    rows: int
    size_bytes: int
    digest: str


@dataclass
class Manifest:
    run_id: str
    format_version: int = FORMAT_VERSION
    #: Facts from flags and `kdump runs set`. Those from files are rows of `run_facts`.
    stated: dict[str, str] = field(default_factory=dict)
    #: Facts that a later load stated otherwise.
    disputed: dict[str, str] = field(default_factory=dict)
    #: The load options last given, which later loads of this run inherit.
    options: dict[str, Any] = field(default_factory=dict)
    #: Tables that `prune` emptied.
    pruned: list[str] = field(default_factory=list)
    #: `prune` dropped the whole run. The manifest stays, so that it is not loaded again.
    dropped: bool = False
    #: Changes when the run is loaded afresh, which voids the cache of inputs seen.
    generation: str = field(default_factory=lambda: uuid4().hex)
    files: list[StoredFile] = field(default_factory=list)
    #: Replaced files, each with the Unix time since when. A running query may still read them.
    retired: dict[str, float] = field(default_factory=dict)

    def files_of(self, table: str) -> list[StoredFile]:
        return [file for file in self.files if file.table == table]

    def publish(self, path: Path) -> None:
        replace_text(path, json.dumps(asdict(self), indent=1))


def read_manifest(path: Path) -> Manifest | None:
    """None if the run was never committed."""
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            raise KdumpError(
                f"{path} is in lake format {content['format_version']}, newer than the {FORMAT_VERSION} that this "
                "kdump reads: upgrade kdump"
            )
        content["files"] = [StoredFile(**file) for file in content["files"]]
        return Manifest(**{item.name: content[item.name] for item in fields(Manifest)})
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, PermissionError) as error:
        raise DamagedManifestError(f"the manifest {path} cannot be read ({type(error).__name__}: {error})") from None


def read_manifests(layout: Layout) -> tuple[list[Manifest], list[Damage]]:
    """Every run's manifest. A lake of a newer format is refused whole."""
    manifests, damaged = [], []
    for key in layout.run_keys():
        try:
            if manifest := read_manifest(layout.manifest(key)):
                manifests.append(manifest)
        except DamagedManifestError as error:
            damaged.append(Damage(key, str(error)))
    return manifests, damaged


def stored_manifests(layout: Layout, run_ids: Sequence[str]) -> list[Manifest]:
    """The manifests of runs that a user named. One wrong name refuses them all."""
    stored = {manifest.run_id: manifest for manifest in read_manifests(layout)[0] if not manifest.dropped}
    for run_id in run_ids:
        if run_id not in stored:
            raise KdumpError(f"the lake has no run {run_id!r}; `kdump runs` lists them")
    return [stored[run_id] for run_id in run_ids]
