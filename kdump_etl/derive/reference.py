"""What every public table, view, column and problem code means, gathered from where each is declared."""

import difflib
import pkgutil
import re
from collections import ChainMap
from dataclasses import dataclass
from importlib import import_module

from kdump_etl.derive.definitions import definitions, members_of
from kdump_etl.derive.opening import empty_session
from kdump_etl.derive.session import Session
from kdump_etl.derive.settings import SETTINGS
from kdump_etl.errors import KdumpError
from kdump_etl.problems import DECLARED, Problem
from kdump_etl.tables import TABLES, common
from kdump_etl.tables.model import Column

_COMMON_DOCS = {item.name: item.doc for item in vars(common).values() if isinstance(item, Column)}
_MEMBERS = re.compile(r"\{(internal\.\w+)\}")


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    #: A macro's parameter list, with its brackets.
    parameters: str
    doc: str
    column_docs: dict[str, str]

    @property
    def summary(self) -> str:
        """The first sentence, which says what a row is."""
        return self.doc.partition(". ")[0].removesuffix(".") + "."


def entries() -> dict[str, Entry]:
    """The public SQL: tables first, then views and macros by subject."""
    found = {}
    for name, definition in definitions().items():
        if definition.is_public:
            table = TABLES.get(name)
            stored_docs = {column.name: column.doc for column in table.columns} if table else {}
            own_docs = {column: _MEMBERS.sub(_listed, doc) for column, doc in definition.column_docs.items()}
            docs = dict(ChainMap(own_docs, stored_docs, _COMMON_DOCS))
            kind = "table" if table else definition.kind.removeprefix("table ")
            found[name] = Entry(name, kind, definition.parameters, table.doc if table else definition.doc, docs)
    doc = (
        "One row with the thresholds of the gate. To change one, write a line such as `slower_ratio = 0.2` in "
        "`settings.toml`. That file is in the lake, or in the folder that `$KDUMP_CONFIG` names."
    )
    found["settings"] = Entry("settings", "view", "", doc, {s.name: f"{s.doc} Default: {s.default}." for s in SETTINGS})
    return found


def _listed(union: re.Match[str]) -> str:
    return ", ".join(f"`{member.short_name}`" for member in members_of(union[1]))


def entry(name: str) -> Entry:
    known = entries()
    if name.lower() not in known:
        nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)[0]
        raise KdumpError(f"there is no table or view {name!r}; did you mean {nearest}? `kdump schema` lists them all")
    return known[name.lower()]


def columns(item: Entry, session: Session | None = None) -> list[tuple[str, str, str]]:
    """Name, type and meaning of each column. DuckDB works out the types."""
    required = [name for name in item.parameters.strip("()").split(",") if name.strip() and ":=" not in name]
    call = f"({', '.join('null' for _ in required)})" if item.kind == "macro" else ""
    described = (session or empty_session()).rows(f"describe from {item.name}{call}")
    return [(row["column_name"], row["column_type"], item.column_docs.get(row["column_name"], "")) for row in described]


def problem_codes() -> list[Problem]:
    """Each code is declared beside the code that reports it, so all of that is imported."""
    for package in map(import_module, ("kdump_etl.decoders", "kdump_etl.lake", "kdump_etl.load")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    return [DECLARED[code] for code in sorted(DECLARED)]
