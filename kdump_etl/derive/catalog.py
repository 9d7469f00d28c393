"""The views and macros in `sql/`: what each is called, what it means and what it reads.

A file holds one statement, `create view NAME as` or `create macro NAME(...) as`, and is named after it. A helper is
called `internal.NAME`. The comment that opens the file is its documentation: first what a row is, then, after an empty
comment line, a `-- column: meaning` line for each column that `tables/common.py` does not already explain.

A stored table is `internal.stored_NAME`. It is also the view NAME, unless a file here defines that with more columns.
"""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from kdump_etl.tables import TABLES

_CREATE = re.compile(r"^create (view|macro) ([\w.]+)(\(.*?\))? as\b", re.MULTILINE | re.DOTALL)
_COLUMN_DOC = re.compile(r"^([a-z][a-z0-9_]*): (.*(?:\n +.*)*)", re.MULTILINE)
_NOT_CODE = re.compile(r"--.*|'[^']*'")
_REFERENCE = re.compile(r"\b(internal\.\w+)|\b(?:from|join)\s+(\w+)(?![\w.])|(?<![\w.])(\w+)\(")
STORED = "internal.stored_"


@dataclass(frozen=True)
class Definition:
    """One view or macro."""

    name: str
    kind: str
    #: A macro's parameter list, with its brackets.
    parameters: str
    subject: str
    doc: str
    column_docs: dict[str, str]
    statement: str

    @property
    def is_public(self) -> bool:
        return not self.name.startswith("internal.")

    @property
    def references(self) -> set[str]:
        """The names that it may read. Some are only functions or CTEs."""
        found = _REFERENCE.finditer(_NOT_CODE.sub("", self.statement))
        return {match[match.lastindex or 0] for match in found} - {self.name}


def _parse(path: Path) -> Definition:
    text = path.read_text(encoding="utf-8")
    create = _CREATE.search(text)
    if not create or create[2].rpartition(".")[2] != path.stem:
        raise ValueError(f"{path} must create a view or macro called {path.stem}")
    comment = re.sub(r"(?m)^-- ?", "", text[: create.start()])
    first_column = _COLUMN_DOC.search(comment)
    return Definition(
        name=create[2],
        kind=create[1],
        parameters=create[3] or "",
        subject=path.parent.name,
        doc=" ".join(comment[: first_column.start() if first_column else None].split()),
        column_docs={name: " ".join(doc.split()) for name, doc in _COLUMN_DOC.findall(comment)},
        statement=text[create.start() :].strip().removesuffix(";"),
    )


@cache
def definitions() -> dict[str, Definition]:
    """Every view and macro, the plain views of stored tables included."""
    found = {
        name: Definition(name, "view", "", "", "", {}, f"create view {name} as from {STORED}{name}")
        for name, table in TABLES.items()
        if table.public
    }
    for path in sorted(Path(str(files("kdump_etl.sql"))).rglob("*.sql")):
        definition = _parse(path)
        found[definition.name] = definition
    return found


@cache
def all_names() -> frozenset[str]:
    """The definitions, and the two things that come from the lake itself: stored tables and `settings`."""
    return frozenset({*definitions(), *(STORED + name for name in TABLES), "settings"})


@cache
def _reads(name: str) -> tuple[str, ...]:
    definition = definitions().get(name)
    return tuple(sorted(definition.references & all_names())) if definition else ()


def in_order(names: set[str] | frozenset[str]) -> list[str]:
    """These names and all that they read, each after what it reads."""
    ordered: dict[str, None] = {}

    def visit(name: str, path: tuple[str, ...]) -> None:
        if name in path:
            raise ValueError(f"views read each other: {' > '.join((*path, name))}")
        if name not in ordered:
            for needed in _reads(name):
                visit(needed, (*path, name))
            ordered[name] = None

    for name in sorted(names):
        visit(name, ())
    return list(ordered)


def named_in(query: str) -> set[str] | frozenset[str]:
    """What a query may read. It errs on the side of too much."""
    words = set(re.findall(r"\w+", query.lower()))
    if words & {"show", "pragma", "information_schema", "pg_catalog"} or any(w.startswith("duckdb_") for w in words):
        return all_names()
    if "internal" in words:
        words |= {f"internal.{word}" for word in words}
    return words & all_names()
