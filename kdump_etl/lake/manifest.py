"""A run's manifest: its facts, and the Parquet files that hold its rows. Publishing it is the commit."""

import json
import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any
from uuid import uuid4

from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import MANIFESTS, Layout
from kdump_etl.lake.store import StoreError

#: Raised only by a change that an older kdump would misread. A new table or column is not one.
FORMAT_VERSION = 1
_RECORD = re.compile(rf"{MANIFESTS}/(r-[^/]*)(?:/\d+-\w+)?\.json")
_PAUSES_S = (0, 0, 0, 0.1, 0.1, 0.2, 0.5, 1, 2, 4, 8)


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
    #: The names of its jobs. None in a run that a release without jobs loaded, until the next load finds them.
    jobs: list[str] | None = None
    files: list[StoredFile] = field(default_factory=list)
    #: Replaced files, each with the Unix time since when. A running query may still read them.
    retired: dict[str, float] = field(default_factory=dict)

    def files_of(self, table: str) -> list[StoredFile]:
        return [file for file in self.files if file.table == table]


@dataclass(frozen=True)
class Head:
    """A run as its newest record tells it. For a run that was never committed, every field is empty."""

    record: str = ""
    manifest: Manifest | None = None
    #: Why the record cannot be read.
    damage: str | None = None
    #: The ids of the last commits that led here, oldest first. Only numbered records have them.
    history: tuple[str, ...] = ()
    #: The id of the last search for orphans. What was uploaded before it and is not listed may be deleted.
    sweep: str = ""
    #: `read_head` saw a higher ticket, whose holder may not know of this record, and may replace it.
    is_contested: bool = field(default=False, compare=False)

    @property
    def version(self) -> str:
        return self.history[-1] if self.history else self.record

    def encoded(self) -> bytes:
        content = asdict(self.manifest) if self.manifest else {"format_version": FORMAT_VERSION, "run_id": None}
        if self.history:
            content |= {"history": self.history, "sweep": self.sweep}
        return json.dumps(content, indent=1).encode()


def plain_record(key: str) -> str:
    """A run's one record in a folder, which each commit replaces."""
    return f"{MANIFESTS}/{key}.json"


def newest_records(names: Iterable[str]) -> dict[str, str]:
    """By run key. Numbered records sort by their numbers, and after the plain one."""
    return {found[1]: name for name in sorted(names) if (found := _RECORD.fullmatch(name))}


def read_record(layout: Layout, name: str) -> Head | None:
    """None if it is gone."""
    place = f"{layout.store.name}/{name}" if layout.store.is_remote else layout.root / name
    try:
        if (data := layout.store.read(name)) is None:
            return None
        content = json.loads(data)
        if content["format_version"] > FORMAT_VERSION:
            raise KdumpError(
                f"{place} is in lake format {content['format_version']}, newer than the {FORMAT_VERSION} that this "
                "kdump reads: upgrade kdump"
            )
        manifest = None if content["run_id"] is None else _manifest(content)
        return Head(name, manifest, None, tuple(content.get("history", ())), content.get("sweep", ""))
    except (ValueError, KeyError, TypeError, PermissionError) as error:
        return Head(name, damage=f"the manifest {place} cannot be read ({type(error).__name__}: {error})")


def _manifest(content: dict[str, Any]) -> Manifest:
    content.setdefault("jobs", None)
    content["files"] = [StoredFile(**file) for file in content["files"]]
    manifest = Manifest(**{item.name: content[item.name] for item in fields(Manifest)})
    for path in (*(file.path for file in manifest.files), *manifest.retired):
        if path.startswith("/") or ".." in path.split("/"):
            raise ValueError(f"{path!r} lies outside the lake")
    return manifest


def read_head(layout: Layout, key: str) -> Head:
    for pause_s in _PAUSES_S:
        listed = layout.store.list_under(f"{MANIFESTS}/{key}")
        numbered = newest_records(listed).get(key)
        if head := read_record(layout, numbered or plain_record(key)):
            own_ticket = head.record.removesuffix(".json") + ".ticket"
            return replace(head, is_contested=bool(numbered) and max(listed) > own_ticket)
        if not numbered:
            return Head()
        time.sleep(pause_s)  # A commit replaced it after we listed.
    raise StoreError(f"{layout}: the server lists {numbered}, but it cannot be downloaded")


def read_heads(layout: Layout) -> dict[str, Head]:
    """Of every run, by key. A lake of a newer format is refused whole."""
    records = newest_records(layout.store.list_under(MANIFESTS))
    heads = layout.store.each(lambda key: read_record(layout, records[key]) or read_head(layout, key), records)
    return dict(zip(records, heads, strict=True))


def read_manifests(layout: Layout) -> tuple[list[Manifest], list[Damage]]:
    """Every run's manifest, and the runs whose manifest is damaged."""
    heads = read_heads(layout)
    return (
        [head.manifest for head in heads.values() if head.manifest],
        [Damage(key, head.damage) for key, head in heads.items() if head.damage],
    )


def stored_manifests(layout: Layout, run_ids: Sequence[str]) -> list[Manifest]:
    """The manifests of runs that a user named. One wrong name refuses them all."""
    stored = {manifest.run_id: manifest for manifest in read_manifests(layout)[0] if not manifest.dropped}
    for run_id in run_ids:
        if run_id not in stored:
            raise KdumpError(f"the lake has no run {run_id!r}; `kdump runs` lists them")
    return [stored[run_id] for run_id in run_ids]
