"""Help with a query that a person typed: its mistakes in the lake's own terms, and its plan as text."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import duckdb

from kdump_etl.derive.reference import Entry, columns, entries
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.typed_files import lookalike_advice

_NO_TABLE = re.compile(r"Table (?:Function )?with name \"?([^\s\"]+)\"? does not exist")
_NO_COLUMN = re.compile(
    r'Referenced column "?([^"]+?)"? (?:was )?not found|does not have a column named "([^"]+)"'
    r'|Column "([^"]+)" (?:does not exist on|in \w+ list not found)'
)


def typed_query(session: Session, text: str) -> duckdb.DuckDBPyRelation:
    """As `session.sql`. For a wrong name, DuckDB alone offers five whatever their likeness, or none, or its own."""
    try:
        return session.sql(text)
    except (duckdb.CatalogException, duckdb.BinderException, duckdb.ParserException) as error:
        said, _, offered = str(error).partition("\n\nLINE ")[0].partition("\n")
        if advice := lookalike_advice(said):
            raise KdumpError(f"{said.rstrip('!')}; {advice}") from None
        if table := _NO_TABLE.search(said):
            raise KdumpError(_no_table(table[1], offered)) from None
        if (column := _NO_COLUMN.search(said)) and (
            message := _no_column(session, text, column[column.lastindex or 0], offered)
        ):
            raise KdumpError(message) from None
        raise


def plan_of(result: duckdb.DuckDBPyRelation) -> str | None:
    """The drawing that EXPLAIN gives in one cell. None for any other result."""
    if result.columns != ["explain_key", "explain_value"]:
        return None
    return "\n".join(plan for _, plan in result.fetchall())


def _no_table(name: str, offered: str) -> str:
    if name.lower() in (known := entries()):
        return f"{name} is a {known[name.lower()].kind}: write `from {name}{known[name.lower()].parameters}`"
    others = [other for other in _quoted(offered) if not other.startswith(("pg_", "sqlite_", "internal."))]
    nearest = _nearest(name, [*known, *others])
    return f"there is no table or view {name!r}; " + (
        f"the nearest is {nearest}" if nearest else "`kdump schema` lists them"
    )


def _no_column(session: Session, text: str, name: str, offered: str) -> str | None:
    """None if a view of the query has that column: the mistake is then in where it is used."""
    words = set(re.findall(r"\w+", text.lower()))
    read = [item for item in entries().values() if item.name in words]
    own = list(_column_names(session, read))
    if name.lower() in own:
        return None
    if nearest := _nearest(name, [*own, *(other.rpartition(".")[2] for other in _quoted(offered))]):
        return f"there is no column {name!r}; the nearest is {nearest}"
    return f"there is no column {name!r}" + (f"; `kdump schema {read[0].name}` lists the columns" if read else "")


def _column_names(session: Session, items: Iterable[Entry]) -> Iterator[str]:
    for item in items:
        with suppress(duckdb.Error):
            yield from (name for name, _, _ in columns(item, session))


def _quoted(text: str) -> list[str]:
    return re.findall(r'"([^"]+)"', text)


def _nearest(name: str, known: list[str]) -> str | None:
    """A slip of the keys, else the shortest name that holds the word: `commit` for `commit_sha`."""
    wanted = name.lower()
    longer = sorted((other for other in known if wanted in other.split("_")), key=len)
    found = difflib.get_close_matches(wanted, known, 1, 0.8) or longer or difflib.get_close_matches(wanted, known, 1)
    return next(iter(found), None)
