"""The profiles of two runs, or of two paths, compared kernel by kernel."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from kdump_etl.answers.comparison.sides import lake_holding, warn_of_damage
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError

_HOW_TO_RECORD = "record one with torch_npu.profiler (kernel_details.csv), msprof or msprof op"
_CHOSEN = """
    from kernel_diff($run_a, $run_b)
    where ($case::varchar is null or case_name = $case or case_name glob $case)
        and ($op::varchar is null or $op in (name, op_type) or name glob $op or op_type glob $op)
"""
_PROFILED = """
    with both_runs as (from internal.kernel_sides($run_a, $run_b))
    select distinct run_id, job, case_name, rank, is_paired from internal.scoped_kernels('both_runs') order by all
"""


@dataclass(frozen=True)
class KernelDiff:
    name_a: str
    name_b: str
    #: Of `kernel_diff`.
    rows: duckdb.DuckDBPyRelation
    #: Each job, case and rank that was not compared, with `name`, the one side that profiled it.
    unpaired: list[dict[str, Any]]


@contextmanager
def _holding(a: str, b: str, lake: str) -> Iterator[tuple[Session, str, str]]:
    if session := lake_holding(lake, [a, b]):
        yield session.of_runs([a, b]), a, b
        return
    from kdump_etl.derive.scratch import scratch_session  # Comparing runs needs no decoder.

    with scratch_session({"a": [Path(a)], "b": [Path(b)]}) as session:
        yield session, "a", "b"


@contextmanager
def compare_kernels(a: str, b: str, lake: str, *, case: str | None, op: str | None) -> Iterator[KernelDiff]:
    with _holding(a, b, lake) as (session, run_a, run_b):
        names, runs = {run_a: a, run_b: b}, {"run_a": run_a, "run_b": run_b}
        warn_of_damage(session, names)
        profiled = session.rows(_PROFILED, runs)
        if bare := sorted(names.keys() - {row["run_id"] for row in profiled}):
            raise KdumpError(f"{names[bare[0]]} holds no profiled launch; {_HOW_TO_RECORD}")
        unpaired = [row | {"name": names[row["run_id"]]} for row in profiled if not row["is_paired"]]
        yield KernelDiff(a, b, session.sql(_CHOSEN, runs | {"case": case, "op": op}), unpaired)
