"""Where things lie in a lake."""

import os
import re
import stat
from datetime import datetime
from pathlib import Path

import xxhash

from kdump_etl.errors import KdumpError
from kdump_etl.lake.address import absolute, lake_address
from kdump_etl.lake.disk import make_folder
from kdump_etl.lake.folder import FolderStore
from kdump_etl.lake.store import Store

MANIFESTS, DERIVED = "_manifests", "_derived"
#: In a bucket: files on their way between a flow and its workers.
RELAYED = "_relayed"
#: What each notification target was told.
DELIVERED = "_delivered"
#: A team's own files, in the lake's root.
TEAM_FILES = ("settings.toml", "known_issues.toml", "owners.toml", "rules.toml")


def run_key(run_id: str) -> str:
    """A name for the run that is safe in any file system, and that no reader takes for a number."""
    slug = re.sub(r"[^a-z0-9]+", "-", run_id.lower())[:32].strip("-")
    return f"r-{slug}-{xxhash.xxh3_64_hexdigest(run_id.encode())}"


def run_folder(table: str, run_id: str, started_at: datetime | None) -> str:
    """The folder of a run's files, from the lake's root. It is a filing aid: no query reads it."""
    # Readers with Hive detection take this name for null; any other word would spoil the column's type.
    day = started_at.date().isoformat() if started_at else "__HIVE_DEFAULT_PARTITION__"
    return f"{table}/run_date={day}/run_key={run_key(run_id)}"


class Layout:
    def __init__(self, lake: str | os.PathLike[str]) -> None:
        """Nothing is read or made."""
        address = lake_address(lake)
        if isinstance(address, Path):
            self.store: Store = FolderStore(address)
        else:
            from kdump_etl.lake.bucket import BucketStore  # A folder's user does not wait for the client's import.

            self.store = BucketStore(address)
        #: Always on this machine: the lake's folder, or the cache of its bucket.
        self.root = self.store.folder
        #: Names the same lake from any working folder.
        self.address = absolute(lake)

    def __str__(self) -> str:
        return self.store.name

    @classmethod
    def existing(cls, lake: str | os.PathLike[str]) -> "Layout":
        """An empty folder is an empty lake. Anything else without manifests is a wrong path."""
        layout = cls(lake)
        if not layout.exists():
            raise KdumpError(f"there is no lake at {layout}; name yours with --lake, or create one with `kdump ingest`")
        if layout.store.is_remote:
            layout.fetch_team_files()
        elif not layout.manifests.is_dir() and any(path.name not in TEAM_FILES for path in layout.root.glob("[!._]*")):
            raise KdumpError(f"{layout} is not a lake: it has no {MANIFESTS} folder")
        return layout

    @classmethod
    def create(cls, lake: str | os.PathLike[str]) -> "Layout":
        layout = cls(lake)
        if layout.store.is_remote:
            if not layout.exists():  # Asked first: on some servers, a write would create a misspelt bucket.
                layout.store.write(f"{MANIFESTS}/.keep", b"")
            layout.fetch_team_files()
            return layout
        try:
            _make_root(layout.root)
            make_folder(layout.manifests)
        except OSError as error:
            raise KdumpError(f"cannot write a lake at {layout}: {error.strerror}") from None
        return layout

    def exists(self) -> bool:
        return self.store.holds_any(MANIFESTS) if self.store.is_remote else self.root.is_dir()

    def fetch_team_files(self) -> None:
        if self.store.is_remote:
            _make_root(self.root)
            self.store.each(self.store.fetch, TEAM_FILES)

    def state(self) -> object:
        """Equal for as long as no manifest and none of the team's files in the lake changes."""
        self.fetch_team_files()
        team_files = [path.read_bytes() if path.exists() else None for path in map(self.root.joinpath, TEAM_FILES)]
        return {name: entry.version for name, entry in self.store.list_under(MANIFESTS).items()}, team_files

    @property
    def manifests(self) -> Path:
        return self.root / MANIFESTS

    @property
    def settings(self) -> Path:
        return self.root / "settings.toml"

    def lock(self, key: str) -> Path:
        return self.root / "_locks" / key

    @property
    def staging(self) -> Path:
        """Unpacked inputs and unpublished Parquet. A run's folders there belong to whoever holds its lock."""
        return self.root / "_staging"

    def seen(self, key: str) -> Path:
        """Sizes and times of the inputs last loaded. Only a cache: without it, they are hashed again."""
        return self.root / "_seen" / key


def _make_root(root: Path) -> None:
    """A lake made in a team's folder is the team's. One made in /tmp, or in a home, is as the umask says."""
    mode = next(folder for folder in root.parents if folder.exists()).stat().st_mode if root.parents else 0
    if mode & stat.S_ISGID or (mode & stat.S_IWOTH and not mode & stat.S_ISVTX):
        make_folder(root)
    else:
        root.mkdir(parents=True, exist_ok=True)
