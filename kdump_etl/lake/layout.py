"""Where things lie in a lake."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import xxhash

from kdump_etl.errors import KdumpError


def run_key(run_id: str) -> str:
    """A name for the run that is safe in any file system, and that no reader takes for a number."""
    slug = re.sub(r"[^a-z0-9]+", "-", run_id.lower())[:32].strip("-")
    return f"r-{slug}-{xxhash.xxh3_64_hexdigest(run_id.encode())}"


def run_folder(table: str, run_id: str, started_at: datetime | None) -> str:
    """The folder of a run's files, from the lake's root. It is a filing aid: no query reads it."""
    # Readers with Hive detection take this name for null; any other word would spoil the column's type.
    day = started_at.date().isoformat() if started_at else "__HIVE_DEFAULT_PARTITION__"
    return f"{table}/run_date={day}/run_key={run_key(run_id)}"


@dataclass(frozen=True)
class Layout:
    root: Path

    @classmethod
    def existing(cls, root: Path) -> "Layout":
        """An empty folder is an empty lake. Anything else without manifests is a wrong path."""
        layout = cls(root.absolute())
        if not root.is_dir():
            raise KdumpError(f"there is no lake at {root}; give --lake, or load one with `kdump ingest`")
        if not layout.manifests.is_dir() and any(entry != layout.settings for entry in layout.root.glob("[!._]*")):
            raise KdumpError(f"{root} is not a lake: it has no {layout.manifests.name} folder")
        return layout

    @classmethod
    def create(cls, root: Path) -> "Layout":
        layout = cls(root.absolute())
        try:
            layout.manifests.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise KdumpError(f"cannot write a lake at {root}: {error.strerror}") from None
        return layout

    @property
    def manifests(self) -> Path:
        return self.root / "_manifests"

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    def manifest(self, key: str) -> Path:
        return self.manifests / f"{key}.json"

    def run_keys(self) -> list[str]:
        """The runs that have a manifest."""
        return sorted(path.stem for path in self.manifests.glob("r-*.json"))

    def lock(self, key: str) -> Path:
        return self.root / "_locks" / key

    def staging(self, key: str) -> Path:
        """Unpacked inputs and unpublished Parquet. It belongs to whoever holds the run's lock."""
        return self.root / "_staging" / key

    def seen(self, key: str) -> Path:
        """Sizes and times of the inputs last loaded. Only a cache: without it, they are hashed again."""
        return self.root / "_seen" / key
