"""What a lake needs of the place that keeps it. Names are relative to the lake's root, with `/` between folders."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kdump_etl.errors import KdumpError

T = TypeVar("T")
R = TypeVar("R")


class StoreError(KdumpError):
    """The store cannot be reached, or refuses. That says nothing about what it holds."""


@dataclass(frozen=True)
class Entry:
    size_bytes: int
    #: Unix time at which it came to lie here, by the store's clock.
    written_at: float
    #: Changes whenever the content does.
    version: str


class Store(ABC):
    #: As the user would write it.
    name: str
    #: Where the files are read on this machine: the lake itself, or its cache.
    folder: Path
    #: Other machines write to it without seeing the locks in `folder`.
    is_remote: bool

    @abstractmethod
    def list_under(self, prefix: str) -> dict[str, Entry]:
        """Every file below a folder, at any depth. Never a part of them."""

    def holds_any(self, prefix: str) -> bool:
        return bool(self.list_under(prefix))

    @abstractmethod
    def read(self, name: str) -> bytes | None:
        """The content as it is now, or None if there is no such file."""

    @abstractmethod
    def digest(self, name: str) -> str | None:
        """Of what the store itself holds, or None if there is no such file."""

    @abstractmethod
    def download(self, name: str, path: Path) -> bool:
        """Copy a file to a new local path. False, and no file, if there is none."""

    @abstractmethod
    def fetch(self, name: str) -> None:
        """Bring a file up to date in `folder`. One that the store lacks is then absent there."""

    @abstractmethod
    def write(self, name: str, content: bytes) -> None:
        """A reader sees the old content or the new, never a part."""

    @abstractmethod
    def put(self, files: Mapping[str, Path]) -> None:
        """Store finished local files under these names, durably. They may be moved."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """A missing file is no error."""

    def each(self, action: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Do the same to many files, as many at once as suits the store."""
        return list(map(action, items))
