"""What conclusions are drawn from."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from kdump_etl.tables.model import Table


class Content(NamedTuple):
    digest: str
    rows: int


class Source(Protocol):
    """The stored tables of one state of a lake."""

    @property
    def run_ids(self) -> Collection[str]: ...

    @property
    def state(self) -> str | None:
        """A digest of all the tables; None once damage was met."""

    def content(self, table: Table, run_id: str) -> Content:
        """Of a run's rows, without reading them. It leaves out the damaged files that `select` has met."""

    def select(self, table: Table, run_ids: Collection[str] | None) -> str:
        """The SELECT that reads some runs' rows, or all."""

    def select_damage(self, run_ids: Collection[str] | None) -> str:
        """The same for the rows of `problems` that are about the lake's own files."""
