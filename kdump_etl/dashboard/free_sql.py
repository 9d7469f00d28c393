"""A query typed into the dashboard. Whoever can reach the page may read the lake, and nothing else."""

from threading import Timer

import duckdb

from kdump_etl.dashboard.window import lake_folder, open_lake
from kdump_etl.errors import KdumpError
from kdump_etl.query.literals import quote

MOST_SECONDS = 60
# PIVOT expands to a CREATE, which stays in memory, and a SELECT.
_ALLOWED = (duckdb.StatementType.SELECT, duckdb.StatementType.CREATE)


def answer(query: str, most_rows: int) -> duckdb.DuckDBPyRelation:
    """The first rows of the result, held in memory."""
    session = open_lake()
    connection = session.connection
    connection.execute(
        f"set allowed_directories = [{quote(str(lake_folder()))}];"
        "set enable_external_access = false; set lock_configuration = true"
    )
    watchdog = Timer(MOST_SECONDS, connection.interrupt)
    watchdog.start()
    try:
        kinds = [statement.type for statement in connection.extract_statements(query)]
        if kinds[-1:] != [duckdb.StatementType.SELECT] or any(kind not in _ALLOWED for kind in kinds):
            raise KdumpError("This page runs only SELECT. For anything else, use `kdump sql`.")
        session.sql(query).limit(most_rows).create("internal.answer")
    except duckdb.InterruptException:
        raise KdumpError(f"Stopped after {MOST_SECONDS} s. `kdump sql` has no time limit.") from None
    except duckdb.Error as error:
        raise KdumpError(str(error)) from None
    finally:
        watchdog.cancel()
    return connection.sql("from internal.answer")
