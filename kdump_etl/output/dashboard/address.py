"""A page's address, which is its whole state."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, urlencode

from kdump_etl.output.dashboard import HOME


@dataclass(frozen=True)
class Address:
    page: str
    #: An empty value is a value: a job and a case can be named ''.
    params: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parsed(cls, page: str, query: str) -> "Address":
        return cls(page, dict(parse_qsl(query, keep_blank_values=True)))

    def changed(self, changes: Mapping[str, object]) -> "Address":
        """None takes a parameter out."""
        params = {**self.params, **changes}
        return Address(self.page, {name: str(value) for name, value in params.items() if value is not None})

    def on_first_pages(self) -> "Address":
        """With every list at its start."""
        return self.changed({name: None for name in self.params if name.endswith(".from")})

    def number(self, name: str) -> int | None:
        """None unless the parameter is a whole number that SQL can hold."""
        text = self.params.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 19 else None

    @property
    def path(self) -> str:
        return "/" if self.page == HOME else f"/{quote(self.page)}/"

    @property
    def query(self) -> str:
        return urlencode(self.params)

    def __str__(self) -> str:
        return f"{self.path}?{self.query}" if self.params else self.path


def url_of(page: str, **params: object) -> str:
    return str(Address(page).changed(params))
