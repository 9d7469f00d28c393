"""Runs the steps of `tensor_diff` one by one, with quicker sums, and keeps the result in the session."""

from dataclasses import dataclass

import duckdb

from kdump_etl.answers.comparison.errors import error_sums
from kdump_etl.answers.comparison.map_file import NameMap
from kdump_etl.answers.comparison.name_map import mapped_tensors
from kdump_etl.derive.database import stated_memory_limit
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError

_MATCHES = "({0} = ${1} or {0} glob ${1})"


@dataclass(frozen=True)
class Filters:
    """Names or glob patterns that tensors must match."""

    case: str | None = None
    op: str | None = None
    key: str | None = None
    job: str | None = None

    def condition(self) -> tuple[str, dict[str, str]]:
        """SQL over `job`, `case_name`, `op_name`, `op_type` and `tensor_key`, and its parameters."""
        columns = {
            "case": ["case_name"],
            "op": ["op_name", "internal.plain_name(op_name)", "op_type"],
            "key": ["tensor_key"],
            "job": ["job"],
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


@dataclass(frozen=True)
class Tolerance:
    """What the user allows. None leaves it to the settings and the type."""

    rtol: float | None = None
    atol: float | None = None


def compare(
    session: Session,
    sides: Sides,
    filters: Filters,
    tolerance: Tolerance = Tolerance(),
    name_map: NameMap | None = None,
) -> duckdb.DuckDBPyRelation:
    """The rows of `tensor_diff`, most telling first.

    The session keeps them as `diff_rows`, with `diff_firsts` (`first_divergence`) and `diff_culprits` (`culprits`).
    """
    if not stated_memory_limit():
        # Pairing millions of tensors then spills to disk. Each thread needs a share of the limit.
        session.sql("set memory_limit = '512MB'; set threads = least(current_setting('threads'), 4)")
    _pair(session, sides, filters, name_map)
    condition, patterns = filters.condition()
    if patterns and not session.rows(f"from diff_pairs where {condition} limit 1", patterns):
        raise KdumpError(f"no tensor of {sides.name_a} or {sides.name_b} matches {filters}")
    # The tensors that were not asked for still tell who is to blame. Their statistics are enough for that.
    session.sql(
        f"""
        create or replace temp table diff_terms as
        select * replace (needs_values and coalesce({condition}, false) as needs_values)
        from internal.with_terms('diff_pairs', asked_rtol := $rtol, asked_atol := $atol)
        """,
        patterns | vars(tolerance),
    )
    sums = error_sums(session, session.arrow("from internal.pair_chunks('diff_terms')"))
    session.connection.register("diff_sums", sums)
    session.sql(
        f"""
        create or replace temp table diff_rows as
        with diff_verdicts as (from internal.verdicts('diff_terms', 'diff_sums'))
        from internal.attributed('diff_verdicts') where {condition}
        """,
        patterns,
    )
    session.sql("create or replace temp table diff_firsts as from internal.divergences('diff_rows')")
    session.sql(
        "create or replace temp table diff_culprits as from internal.ranked_culprits('diff_rows', ?)", [sides.run_b]
    )
    return session.sql("""
        select diff_rows.* from diff_rows
        left join (select job, case_name, tensor_key, min(place) as place from diff_culprits group by all)
            using (job, case_name, tensor_key)
        order by
            place is distinct from 1,
            (job, case_name, tensor_key) not in (select (job, case_name, tensor_key) from diff_firsts),
            place,
            status = 'identical',
            not is_result and status <> 'missing',
            list_position(['different', 'incomparable', 'missing', 'added', 'close'], status),
            cause is distinct from 'made', job, case_name, execution_no
    """)


def _pair(session: Session, sides: Sides, filters: Filters, name_map: NameMap | None) -> None:
    condition, patterns = Filters(case=filters.case, job=filters.job).condition()
    pairs = "from by_keys"
    if name_map:
        session.connection.register("diff_map", mapped_tensors(session, name_map, sides.run_a, sides.run_b))
        pairs = "from internal.mapped_pairs('by_keys', 'diff_map', $run_a, $run_b)"
    session.sql(
        f"create or replace temp table diff_pairs as with by_keys as (from {sides.pairing}) {pairs} where {condition}",
        {"run_a": sides.run_a, "run_b": sides.run_b} | patterns,
    )


def differs(session: Session) -> bool | None:
    """Whether what `compare` left holds a difference; None if there is none because nothing was compared."""
    query = """
        select
            -- Goldens and exception dumps are no results, but they may be all that the user asked to compare.
            bool_or(status in ('different', 'missing') or status = 'incomparable' and difference = 1) as differs,
            bool_or(status in ('identical', 'close', 'different')) as compared
        from diff_rows
        where is_result or starts_with(tensor_key, 'golden/') or not exists (from diff_rows where is_result)
    """
    [found] = session.rows(query)
    return True if found["differs"] else False if found["compared"] else None
