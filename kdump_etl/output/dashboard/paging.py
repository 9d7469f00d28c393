"""Searching a long list, and showing it a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import marimo as mo

from kdump_etl.output.dashboard.address import Address

Item = TypeVar("Item")


@dataclass(frozen=True)
class Search:
    """A search box. It finds what holds all its words, in any letter case."""

    name: str
    here: Address

    @property
    def param(self) -> str:
        return f"{self.name}.find"

    @property
    def text(self) -> str:
        return self.here.params.get(self.param, "").strip()

    @property
    def words(self) -> list[str]:
        return self.text.lower().split()

    @property
    def cleared(self) -> Address:
        """What its form sends beside its own text."""
        return self.here.changed({self.param: None, f"{self.name}.from": None})

    def finds(self, text: str) -> bool:
        return all(word in text.lower() for word in self.words)


@dataclass(frozen=True)
class Pager:
    """The part of a list of `count` items that is shown. A place past the end means the last page."""

    name: str
    here: Address
    size: int
    count: int
    #: Where the address does not say.
    usual_start: int = 0

    @property
    def start(self) -> int:
        wanted = self.here.number(f"{self.name}.from")
        start = self.usual_start if wanted is None else max(0, wanted - 1)
        return start if start < self.count else self.last_start

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.count)

    @property
    def last_start(self) -> int:
        return max(0, self.count - 1) // self.size * self.size

    def url(self, start: int) -> str:
        return f"{self.here.changed({f'{self.name}.from': max(0, start) + 1})}#{self.name}"


@dataclass(frozen=True)
class Paged(Generic[Item]):
    items: Sequence[Item]
    #: The search box, "N of M", and links to the other pages.
    html: mo.Html
