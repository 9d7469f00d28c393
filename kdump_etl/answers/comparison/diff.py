"""Runs the steps of `tensor_diff` one by one, with quicker sums, and keeps the result in the session."""

from dataclasses import dataclass

import duckdb

from kdump_etl.answers.comparison.errors import error_sums
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError

_MATCHES = "({0} = ${1} or {0} glob ${1})"


@dataclass(frozen=True)
class Filters:
    """Names or glob patterns that tensors must match."""

    case: str | None = None
    op: str | None = None
    key: str | None = None

    def condition(self) -> tuple[str, dict[str, str]]:
        """SQL over `case_name`, `op_name`, `op_type` and `tensor_key`, and its parameters."""
        columns = {
            "case": ["case_name"],
            "op": ["op_name", "internal.plain_name(op_name)", "op_type"],
            "key": ["tensor_key"],
        }
        given = {name: pattern for name, pattern in vars(self).items() if pattern is not None}
        tests = [" or ".join(_MATCHES.format(column, name) for column in columns[name]) for name in given]
        return " and ".join(f"({test})" for test in tests) or "true", given

    def __str__(self) -> str:
        return " ".join(f"--{name} {pattern!r}" for name, pattern in vars(self).items() if pattern is not None)


@dataclass(frozen=True)
class Sides:
    """Two runs of a session, what the user calls them, and the macro call that pairs their tensors."""

    run_a: str
    run_b: str
    name_a: str
    name_b: str
    pairing: str = "internal.run_pairs($run_a, $run_b)"


def compare(session: Session, sides: Sides, filters: Filters) -> duckdb.DuckDBPyRelation:
    """The rows of `tensor_diff`, most telling first. The session keeps the tables `diff_rows` and `diff_firsts`."""
    # Pairing millions of tensors then spills to disk. Each thread needs a share of the limit.
    session.sql("set memory_limit = '512MB'; set threads = least(current_setting('threads'), 4)")
    condition, patterns = filters.condition()
    runs = {"run_a": sides.run_a, "run_b": sides.run_b}
    session.sql(f"create or replace temp table diff_pairs as from {sides.pairing} where {condition}", runs | patterns)
    if patterns and not session.rows("from diff_pairs limit 1"):
        raise KdumpError(f"no tensor of {sides.name_a} or {sides.name_b} matches {filters}")
    session.sql("create or replace temp table diff_terms as from internal.with_terms('diff_pairs')")
    sums = error_sums(session, session.arrow("from internal.pair_chunks('diff_terms')"))
    session.connection.register("diff_sums", sums)
    session.sql("""
        create or replace temp table diff_rows as
        with diff_verdicts as (from internal.verdicts('diff_terms', 'diff_sums'))
        from internal.attributed('diff_verdicts')
    """)
    session.sql("create or replace temp table diff_firsts as from internal.divergences('diff_rows')")
    return session.sql("""
        from diff_rows
        order by
            (case_name, tensor_key) not in (select (case_name, tensor_key) from diff_firsts),
            list_position(['different', 'incomparable', 'missing', 'added', 'close', 'identical'], status),
            cause is distinct from 'made', case_name, execution_no
    """)
