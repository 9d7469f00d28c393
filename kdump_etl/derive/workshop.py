"""The connections that compute pieces."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from kdump_etl.derive.database import Database

#: With fewer input rows than this, setting a query up takes longer than running it, and uses only one core.
_SMALL_ROWS = 20_000


class Workshop:
    """Small queries run side by side. Large ones take turns, each with all the cores and all the memory."""

    def __init__(self) -> None:
        self._small: list[Database] = []
        self._large: list[Database] = []
        self._busy: set[Database] = set()
        self._large_turn = threading.Lock()

    @contextmanager
    def database(self, statements: Mapping[str, str], input_rows: int = 0) -> Iterator[Database]:
        """One that nobody else uses meanwhile, with these views."""
        if input_rows < _SMALL_ROWS:
            yield from self._lent(self._small, statements, for_small_queries=True)
        else:
            with self._large_turn:
                yield from self._lent(self._large, statements, for_small_queries=False)

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        """Ctrl-C, or an error in one query, must not wait for the others."""
        try:
            yield
        except BaseException:
            for database in list(self._busy):
                database.connection.interrupt()
            raise

    def _lent(
        self, idle: list[Database], statements: Mapping[str, str], *, for_small_queries: bool
    ) -> Iterator[Database]:
        try:
            database = idle.pop()
        except IndexError:
            database = Database(for_small_queries=for_small_queries)
        self._busy.add(database)
        try:
            database.define(statements)
            yield database
        finally:
            self._busy.discard(database)
            idle.append(database)
