"""A DuckDB connection with a memory limit, whose views can be pointed at other rows."""

import glob
import logging
import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

import duckdb

from kdump_etl.derive.literals import quote
from kdump_etl.derive.source import Content
from kdump_etl.errors import KdumpError
from kdump_etl.sizes import size_bytes

Result = TypeVar("Result")
_BYTES_PER_THREAD = 250_000_000
_MOST_DEFAULT_BYTES = 8_000_000_000
_RETRIES = 5
#: On deep plans, these take longer than all the rest of the query.
_SLOW_PASSES = ("projection_pullup",)
_PASSES_FOR_MANY_ROWS = (
    *("statistics_propagation", "compressed_materialization", "join_filter_pushdown", "common_subexpressions"),
    *("common_subplan", "window_self_join", "self_join_aggregate", "aggregate_reuse", "duplicate_groups"),
    "projection_placement",
)
_log = logging.getLogger("kdump")


class Database:
    def __init__(self, *, for_small_queries: bool = False) -> None:
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "disabled_optimizers": ",".join((*_SLOW_PASSES, *(_PASSES_FOR_MANY_ROWS if for_small_queries else ()))),
                # DuckDB would spill into the working directory, which may be read-only.
                "temp_directory": str(spill_folder() / f"kdump-spill-{uuid4().hex}"),
                **({"threads": 1} if for_small_queries else {}),
            }
        )
        # DuckDB's own count heeds a container's quota.
        [(cores,)] = self.connection.execute("select current_setting('threads')").fetchall()
        cores = min(cores, allowed_cores())
        self._stated_bytes = stated_memory_limit()
        self._limit_bytes = self._stated_bytes or min(max(cores, 2) * _BYTES_PER_THREAD, _MOST_DEFAULT_BYTES)
        self.connection.execute(
            f"set memory_limit = '{self._limit_bytes}B';"
            f"set threads = {max(1, min(cores, self._limit_bytes // _BYTES_PER_THREAD))};"
            "set global TimeZone = 'UTC'; set enable_progress_bar = false; set enable_external_file_cache = false;"
            "create schema internal"
        )
        self._defined: dict[str, str] = {}

    def define(self, statements: Mapping[str, str]) -> None:
        """Run those of the statements that differ from what last defined their name."""
        for name, statement in statements.items():
            if self._defined.get(name) != statement:
                self.connection.execute(statement)
                self._defined[name] = statement

    def is_defined(self, name: str) -> bool:
        return name in self._defined

    def write_numbered(self, select: str, path: Path, number: str) -> dict[int, Content]:
        """Write the rows as Parquet, and give the content of those that share a value of the column `number`."""
        copy = f"copy ({select}) to {quote(str(path))} (format parquet, compression zstd, row_group_size 32768)"
        self.within_memory(lambda: self.connection.execute(copy))
        written = f"read_parquet({quote(glob.escape(str(path)))}, hive_partitioning = false)"
        columns = self.connection.execute(f"from {written} limit 0").description
        # DuckDB hashes an empty list like null, and [0] like [0, 0].
        lengths = "".join(f', len("{name}")' for name, kind, *_ in columns if str(kind).endswith("[]"))
        contents = self.connection.execute(
            f"select {number}, sum(hash(*columns(* exclude ({number})){lengths}))::text || '/' || count(*), count(*)"
            f" from {written} group by {number}"
        )
        return {value: Content(digest, rows) for value, digest, rows in contents.fetchall()}

    def within_memory(self, work: Callable[[], Result]) -> Result:
        """Some steps of a query cannot spill. An answer matters more than a limit that the user never chose."""
        while True:
            try:
                return work()
            except duckdb.OutOfMemoryException:
                if self._stated_bytes or self._limit_bytes > _MOST_DEFAULT_BYTES:
                    raise KdumpError(out_of_memory_advice()) from None
                self._limit_bytes *= 2
                _log.info("kdump: a query needs more memory; trying with %s MB", self._limit_bytes // 10**6)
                self.connection.execute(f"set memory_limit = '{self._limit_bytes}B'")


def despite_lost_files(work: Callable[[], Result]) -> Result:
    """`_derived/` may be deleted between the look at a pack and the query that reads it. So `work` must do both."""
    for _ in range(_RETRIES):
        with suppress(duckdb.IOException):
            return work()
    return work()


def allowed_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def out_of_memory_advice() -> str:
    return (
        f"a query needs more memory than its limit, or more disk space in {spill_folder()}; raise the limit with "
        "KDUMP_MEMORY_LIMIT, such as 16G, or name another folder in KDUMP_SPILL_DIR"
    )


def spill_folder() -> Path:
    named = os.environ.get("KDUMP_SPILL_DIR")
    if named and not Path(named).is_dir():
        raise KdumpError(f"$KDUMP_SPILL_DIR names {named}, which is not a folder")
    return Path(named or tempfile.gettempdir()).absolute()


def stated_memory_limit() -> int | None:
    try:
        return size_bytes(stated) if (stated := os.environ.get("KDUMP_MEMORY_LIMIT")) else None
    except ValueError as error:
        raise KdumpError(f"$KDUMP_MEMORY_LIMIT: {error}") from None
