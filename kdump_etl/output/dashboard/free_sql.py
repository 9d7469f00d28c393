"""A query typed into the dashboard. It can open no file outside the lake, and is stopped if it runs away."""

import re
from itertools import takewhile
from threading import Event, Thread

import duckdb

from kdump_etl.derive.literals import quoted_list
from kdump_etl.derive.typed_queries import plan_of, typed_query
from kdump_etl.errors import KdumpError
from kdump_etl.output.dashboard.lake import lake_folder, open_lake

MOST_SECONDS = 60
# PIVOT expands to several statements.
_QUERIES = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)
_EXPLAIN = re.compile(rb"explain\b\s*(?:analy[sz]e\b|\((?:analy[sz]e|format)\b[\w\s,]*\))?", re.IGNORECASE)


def answer(query: str, most_rows: int) -> duckdb.DuckDBPyRelation | str:
    """The first rows of the result, held in memory; or the plan that EXPLAIN asks for."""
    session = open_lake()
    connection = session.connection
    folders = map(str, (lake_folder(), session.conclusions.store.scratch))
    connection.execute(
        f"set allowed_directories = {quoted_list(folders)};"
        "set enable_external_access = false; set lock_configuration = true"
    )
    finished = Event()
    Thread(target=_watch, args=(connection, finished), daemon=True).start()
    try:
        if not _is_query(query):
            raise KdumpError("This page runs one query at a time. For anything else, use `kdump sql`.")
        result = typed_query(session, _without_end(query))
        if (plan := plan_of(result)) is not None:
            return plan
        result.limit(most_rows).create("internal.answer")
    except duckdb.InterruptException:
        raise KdumpError(f"Stopped after {MOST_SECONDS} s. `kdump sql` has no time limit.") from None
    except duckdb.Error as error:
        raise KdumpError(str(error).partition("\n\nLINE ")[0]) from None
    finally:
        finished.set()
    return connection.sql("from internal.answer")


def _is_query(text: str) -> bool:
    """Or the EXPLAIN of one. EXPLAIN ANALYZE runs whatever follows it."""
    kinds = [statement.type for statement in duckdb.extract_statements(text)]
    encoded, tokens = text.encode(), _tokens(text)
    if kinds == [duckdb.StatementType.EXPLAIN] and (explain := _EXPLAIN.match(encoded, tokens[0][0])):
        return _is_query(encoded[explain.end() :].decode())
    # COPY can stand inside a WITH clause.
    copies = any(encoded[at : at + 4].lower() == b"copy" for at, kind in tokens if kind == duckdb.token_type.keyword)
    return len(kinds) == 1 and kinds[0] in _QUERIES and not copies


def _without_end(query: str) -> str:
    """It becomes a subquery, where a last semicolon cannot stand, even before a comment."""
    encoded = query.encode()
    ends = takewhile(lambda at: encoded.startswith(b";", at), (at for at, _ in reversed(_tokens(query))))
    return encoded[: min(ends, default=None)].decode()


def _tokens(text: str) -> list[tuple[int, duckdb.token_type]]:
    """All but comments, each with its position in bytes."""
    return [(at, kind) for at, kind in duckdb.tokenize(text) if kind != duckdb.token_type.comment]


def _watch(connection: duckdb.DuckDBPyConnection, finished: Event) -> None:
    # An interrupt that falls between two statements is lost, so it is repeated.
    while not finished.wait(MOST_SECONDS):
        connection.interrupt()
