"""A comparison as a person reads it: each case's likeliest culprit and first divergence, the totals, the tensors."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import duckdb
from rich.cells import cell_len

from kdump_etl.answers.comparison.diff import Sides
from kdump_etl.answers.comparison.name_map import suggestions
from kdump_etl.derive.session import Session
from kdump_etl.output.fitting import print_wrapped, terminal_width
from kdump_etl.wording import counted, terminal_text

Row = Mapping[str, Any]
_STATUSES = ("different", "close", "identical", "missing", "added", "incomparable")
_OTHER_SUSPECTS, _SUGGESTIONS = 3, 5
#: The cases with something to explain, the surest and largest first.
_CASES = """
    select job, case_name
    from (
        select job, case_name, is_proven, added_error from diff_culprits where place = 1
        union all by name select job, case_name from diff_firsts
    )
    group by all order by bool_or(is_proven) desc nulls last, max(added_error) desc nulls last, job, case_name
"""
_IN_CASE = "job = $job and case_name = $case_name"
_CULPRITS = f"""
    select diff_rows.*, place, module, source_line, count(*) over () as culprit_count
    from diff_culprits inner join diff_rows using (job, case_name, tensor_key, tensor_id_b)
    where {_IN_CASE} order by place limit {1 + _OTHER_SUSPECTS}
"""
#: An input that is far more wrong than all before it, and than what any operator added.
_UNEXPLAINED_INPUT = f"""
    from diff_rows
    where {_IN_CASE} and role = 'input' and status = 'different' and excess > 2
        and difference > 2 * coalesce((select max(difference) from diff_culprits where {_IN_CASE}), 0)
    order by excess desc, execution_no limit 1
"""
_RESHAPED = """
    from diff_rows
    where is_result and status = 'incomparable' and difference = 1
    qualify row_number() over (partition by job, case_name order by execution_no) = 1
    order by job, case_name
"""
_NOT_RECORDED = (
    "To record tensors, set `dump_list` and `dump_path` in the ACL dump configuration, or call DumpTensor in a kernel "
    "with ASCEND_DUMP_PATH set."
)
_FIGURES = "{:<12}  {:<8}  {:>9}  {:>9}"


def print_comparison(session: Session, sides: Sides, rows: duckdb.DuckDBPyRelation, limit: int) -> None:
    """Print what `compare` left in the session. A limit of 0 lists every tensor that is not identical."""
    cases = session.rows(_CASES)
    for case in cases[: limit or None]:
        _print_case(session, case)
        print()
    if 0 < limit < len(cases):
        print_wrapped(f"{len(cases) - limit:,} more cases differ; choose one with --case.")
    counts, reshaped = _counts(session), session.rows(_RESHAPED)
    for line in _totals(sides, counts, has_divergence=bool(cases or reshaped)):
        print_wrapped(line)
    for row in reshaped[: limit or None]:
        print_wrapped(f"First change of shape{_case(row)}: {_name(row)}: {row['reason']}.")
    for number, line in enumerate(pairing_advice(session)):
        print_wrapped(line, indent=2 * bool(number))
    listed = sum(counts.values()) - counts.get("identical", 0)
    shown = min(limit or listed, listed)
    if shown:
        print()
        _print_table([dict(zip(rows.columns, row, strict=True)) for row in rows.limit(shown).fetchall()])
    if shown < listed:
        print_wrapped(f"... and {listed - shown:,} more: --limit 0 lists them, --format csv gives every metric.")


def pairing_advice(session: Session) -> list[str]:
    """If under half of the tensors paired, a sentence that says so, then pairs of names for a map."""
    counts = _counts(session)
    missing, added = counts.get("missing", 0), counts.get("added", 0)
    paired = sum(counts.values()) - missing - added
    if paired >= max(missing, added):
        return []
    share = f"{f'Only {paired:,}' if paired else 'None'} of {paired + max(missing, added):,} tensors paired."
    if not (nearest := suggestions(session, _SUGGESTIONS)):
        return [share]
    advice = "If the names differ, list them in a file for --map, tested name first. The nearest names are:"
    return [f"{share} {advice}", *(f"{tested}, {reference}" for tested, reference in nearest)]


def _counts(session: Session) -> dict[str, int]:
    return dict(session.sql("select status, count(*) from diff_rows group by status").fetchall())


def _print_case(session: Session, case: Row) -> None:
    culprits, firsts = session.rows(_CULPRITS, case), session.rows(f"from diff_firsts where {_IN_CASE}", case)
    first_keys = [first["tensor_key"] for first in firsts]
    jumps = [row for row in session.rows(_UNEXPLAINED_INPUT, case) if row["tensor_key"] not in first_keys]
    for jump in jumps:
        print_wrapped(f"Largest jump{_case(jump)}: {_name(jump)}{_where(jump, ' (', ')')}")
        print_wrapped(f"It differs by {_percent(jump['difference'])}. The operator that made it was not dumped.", 2)
    is_also_first = bool(culprits) and culprits[0]["tensor_key"] in first_keys
    if is_also_first and culprits[0]["cause"] is None:
        _print_finding("First divergence", culprits[0])
    elif culprits:
        _print_finding("Likeliest culprit" if culprits[0]["cause"] == "made" else "Suspect", culprits[0])
        if is_also_first:
            print_wrapped(f"First divergence{_case(culprits[0])}: {_name(culprits[0])}")
    if firsts and not is_also_first:
        _print_finding("First divergence", firsts[0])
    if not (culprits or jumps) and firsts[0]["role"] == "output":
        print_wrapped("No operator added more error than its inputs and rounding explain.")
    if culprits[1:]:
        print_wrapped(f"Next of {counted(culprits[0]['culprit_count'], 'suspect')}:")
    for row in culprits[1:]:
        size = f"differs by {_percent(row['difference'])}" if row["difference"] else "size unknown"
        proof = "proven" if row["is_proven"] else "not proven"
        print_wrapped(f"{row['place']}. {_name(row)}{_where(row, ' (', ')')}: {size}, {proof}", 2)


def _print_finding(title: str, row: Row) -> None:
    print_wrapped(f"{title}{_case(row)}: {_name(row)}")
    for line in _explanation(row):
        print_wrapped(line, 2)


def _explanation(row: Row) -> Iterator[str]:
    reason = row["cause_reason"]
    if row["is_proven"]:
        yield f"This operator made the difference: {reason}."
    elif row["cause"] == "made":
        yield f"This operator probably made the difference: {reason}. This is not proven."
    elif row["role"] == "input":
        yield "This operator only received the difference: look at the operators before it."
    elif row["cause"] == "received":
        yield f"This operator only received the difference: {reason}."
    elif reason and row["role"]:
        yield f"The cause is unknown: {reason}."
    yield from _size(row)
    if where := _where(row, "At ", "."):
        yield where
    if row.get("module"):
        yield f"Module: {row['module']}"
    if row.get("source_line"):
        yield f"Source: {row['source_line']}"


def _size(row: Row) -> Iterator[str]:
    tensor = f"{row['dtype'] or 'untyped'}{' ' + str(row['shape']) if row['shape'] else ''}"
    if row["status"] == "close":
        yield f"{tensor}: within tolerance here, but later operators make the difference larger."
    elif row["mismatch_count"]:
        nonfinite = row["nonfinite_mismatch_count"]
        yield (
            f"{tensor}: {row['mismatch_count']:,} of {row['numel']:,} elements are beyond tolerance"
            f"{f' ({nonfinite:,} NaN or Inf)' if nonfinite else ''}, the first at {row['first_mismatch_at']}."
        )
    else:
        yield f"{tensor}: {'different ' * row['reason'].startswith('by ')}{row['reason']}."
    if row["max_abs_error"]:
        cosine = "" if math.isnan(row["cosine_similarity"]) else f", cosine {row['cosine_similarity']:.6f}"
        yield (
            f"It differs by {_percent(row['difference'])}: greatest error {row['max_abs_error']:.4g} at "
            f"{row['max_error_at']}, mean {row['mean_abs_error']:.4g}{cosine}."
        )
    elif row["difference"] and row["difference"] < 1:
        yield f"Its statistics differ by {_percent(row['difference'])}."


def _percent(share: float) -> str:
    return f"{100 * share:.0f}%" if share >= 0.1 else f"{100 * share:.2g}%"


def _case(row: Row) -> str:
    return f" in {place}" if (place := _job_and_case(row)) else ""


def _job_and_case(row: Row) -> str:
    return "/".join(filter(None, (row["job"], row["case_name"])))


def _where(row: Row, opening: str, closing: str) -> str:
    known = ", ".join(f"{name} {row[name]}" for name in ("rank", "step") if row[name] is not None)
    return opening + known + closing if known else ""


def _name(row: Row) -> str:
    if row["op_name"] is None or row["desc_id"] is not None:
        return row["tensor_key"]
    op_type = f" ({row['op_type']})" if row["op_type"] and f".{row['op_type']}." not in row["op_name"] else ""
    slot = f", {row['role']} {row['slot']}" if row["role"] else ""
    repeat = row["tensor_key"].rpartition("#")[2]
    return f"{row['op_name']}{op_type}{slot}{f' (repeat {repeat})' * (repeat != '0')}"


def _totals(sides: Sides, counts: Mapping[str, int], *, has_divergence: bool) -> Iterator[str]:
    subject = f"{sides.name_b} against {sides.name_a}"
    if not counts:
        yield f"{subject}: nothing was compared, since neither holds a tensor."
        yield _NOT_RECORDED
        return
    yield f"{subject}: " + ", ".join(f"{counts[status]:,} {status}" for status in _STATUSES if status in counts) + "."
    if not counts.keys() & {"different", "close", "identical"}:
        unpaired = " Tensors pair by job, case name and tensor key." if "incomparable" not in counts else ""
        yield f"Nothing could be compared.{unpaired}"
    elif not has_divergence and "different" not in counts:
        yield "No divergence: every tensor that could be compared is within tolerance."


def _print_table(rows: list[Row]) -> None:
    """A key is never cut. One that is too long for its column gets a line to itself."""
    names = [terminal_text(": ".join(filter(None, (_job_and_case(row), row["tensor_key"])))) for row in rows]
    heading = _FIGURES.format("status", "cause", "wrong", "differs")
    width = max(min(max(map(cell_len, ["tensor", *names])), terminal_width() - len(heading) - 2), 0)
    figures = [heading, *(_FIGURES.format(*_cells(row)) for row in rows)]
    notes = [None, *(row["reason"] if row["status"] == "incomparable" else None for row in rows)]
    for name, cells, note in zip(["tensor", *names], figures, notes, strict=True):
        if cell_len(name) > width:
            print_wrapped(name)
            name = ""
        print(f"{name}{' ' * (width - cell_len(name))}  {cells}".rstrip())
        if note:
            print_wrapped(f"({note})", 2)


def _cells(row: Row) -> tuple[str, str, str, str]:
    count = "" if row["mismatch_count"] is None else f"{row['mismatch_count']:,}"
    if row["status"] == "incomparable":
        size = "shape" if row["difference"] else ""
    elif row["difference"] is None:
        size = "?" if row["status"] == "different" else ""
    else:
        is_least = row["max_abs_error"] is None and row["difference"] < 1
        size = ">" * is_least + _percent(row["difference"]) if row["difference"] else ""
    return row["status"], row["cause"] or "", count, size
