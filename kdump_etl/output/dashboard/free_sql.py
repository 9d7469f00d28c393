"""A query typed into the dashboard. It can open no file outside the lake, and is stopped if it runs away."""

from threading import Event, Thread

import duckdb

from kdump_etl.derive.literals import quoted_list
from kdump_etl.errors import KdumpError
from kdump_etl.output.dashboard.lake import lake_folder, open_lake

MOST_SECONDS = 60
# PIVOT expands to several statements.
_QUERIES = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)


def answer(query: str, most_rows: int) -> duckdb.DuckDBPyRelation:
    """The first rows of the result, held in memory."""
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
        session.sql(query).limit(most_rows).create("internal.answer")
    except duckdb.InterruptException:
        raise KdumpError(f"Stopped after {MOST_SECONDS} s. `kdump sql` has no time limit.") from None
    except duckdb.Error as error:
        raise KdumpError(str(error)) from None
    finally:
        finished.set()
    return connection.sql("from internal.answer")


def _is_query(text: str) -> bool:
    kinds = [statement.type for statement in duckdb.extract_statements(text)]
    # COPY can stand inside a WITH clause. Token positions count bytes.
    encoded = text.encode().lower()
    copies = any(
        encoded.startswith(b"copy", at) for at, kind in duckdb.tokenize(text) if kind == duckdb.token_type.keyword
    )
    return len(kinds) == 1 and kinds[0] in _QUERIES and not copies


def _watch(connection: duckdb.DuckDBPyConnection, finished: Event) -> None:
    # An interrupt that falls between two statements is lost, so it is repeated.
    while not finished.wait(MOST_SECONDS):
        connection.interrupt()
