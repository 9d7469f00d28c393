"""A comparison as a person reads it: the first divergence of each case, the totals, then the tensors."""

from collections.abc import Iterator, Mapping
from typing import Any

import duckdb
import numpy as np

from kdump_etl.answers.comparison.diff import Sides
from kdump_etl.derive.json_values import json_value
from kdump_etl.derive.session import Session
from kdump_etl.output.rows import print_rows
from kdump_etl.wording import terminal_text

Row = Mapping[str, Any]
_STATUSES = ("different", "close", "identical", "missing", "added", "incomparable")
_FIGURES = ("max_abs_error", "max_rel_error", "cosine_similarity")
#: These have no metrics, but what follows them may differ only because of them.
_RESHAPED = """
    from diff_rows
    where is_result and status = 'incomparable' and regexp_matches(reason, '^shape |elements became')
    qualify row_number() over (partition by case_name order by execution_no) = 1
    order by case_name
"""
_NOT_RECORDED = (
    "To record tensors, set `dump_list` and `dump_path` in the ACL dump configuration, or call DumpTensor in a kernel "
    "with ASCEND_DUMP_PATH set."
)


def print_comparison(session: Session, sides: Sides, rows: duckdb.DuckDBPyRelation, limit: int) -> None:
    """Print what `compare` left in the session. A limit of 0 lists every tensor that is not identical."""
    counts = dict(session.sql("select status, count(*) from diff_rows group by status").fetchall())
    firsts = session.rows("from diff_firsts order by cause is distinct from 'made', case_name")
    for first in firsts[: limit or None]:
        print(*map(terminal_text, _divergence(first)), "", sep="\n")
    if 0 < limit < len(firsts):
        print(f"{len(firsts) - limit:,} more cases diverge; choose one with --case.\n")
    reshaped = session.rows(_RESHAPED)
    for line in _totals(sides, counts, has_divergence=bool(firsts or reshaped)):
        print(terminal_text(line))
    for row in reshaped[: limit or None]:
        print(terminal_text(f"First change of shape{_case(row)}: {_name(row)}: {row['reason']}."))
    listed = sum(counts.values()) - counts.get("identical", 0)
    shown = min(limit or listed, listed)
    if shown:
        print()
        _print_table([dict(zip(rows.columns, row, strict=True)) for row in rows.limit(shown).fetchall()])
    if shown < listed:
        print(f"... and {listed - shown:,} more: --limit 0 lists them, and --format csv gives every metric.")


def _divergence(row: Row) -> Iterator[str]:
    yield f"First divergence{_case(row)}: {_name(row)}"
    if row["cause"] == "made":
        inputs = "are equal" if row["inputs_equal"] else "differ far too little to explain it"
        yield f"  This operator made the difference: its inputs {inputs}."
    elif row["cause"] == "received":
        yield "  This operator only received the difference: look at what feeds it."
    elif row["role"] == "output":
        yield "  Its inputs were not compared, so it may only have received the difference."
    tensor = f"{row['dtype'] or 'untyped'}{' ' + str(row['shape']) if row['shape'] else ''}"
    if row["status"] == "close":
        yield f"  {tensor}: within tolerance here, but later operators magnify it."
    elif row["mismatch_count"]:
        nonfinite = row["nonfinite_mismatch_count"]
        yield (
            f"  {tensor}: {row['mismatch_count']:,} of {row['numel']:,} elements are beyond tolerance"
            f"{f' ({nonfinite:,} NaN or Inf)' if nonfinite else ''}, the first at {_place(row)}."
        )
    else:
        yield f"  {tensor}: different {row['reason']}."
    if row["max_abs_error"]:
        yield (
            f"  Greatest error {row['max_abs_error']:.4g}, mean error {row['mean_abs_error']:.4g}, "
            f"cosine {row['cosine_similarity']:.6f}."
        )


def _case(row: Row) -> str:
    return f" in {row['case_name']}" if row["case_name"] else ""


def _name(row: Row) -> str:
    if row["op_name"] is None or row["desc_id"] is not None:
        return row["tensor_key"]
    op_type = f" ({row['op_type']})" if row["op_type"] else ""
    slot = f", {row['role']} {row['slot']}" if row["role"] else ""
    return f"{row['op_name']}{op_type}{slot}  [{row['tensor_key']}]"


def _place(row: Row) -> str:
    index, shape = row["first_mismatch_idx"], row["shape"]
    if shape and len(shape) > 1 and index < row["numel"] == np.prod(shape, dtype=object):
        return str([int(place) for place in np.unravel_index(index, shape)])
    return f"index {index}"


def _totals(sides: Sides, counts: Mapping[str, int], *, has_divergence: bool) -> Iterator[str]:
    subject = f"{sides.name_b} against {sides.name_a}"
    if not counts:
        yield f"{subject}: nothing was compared, since neither holds a tensor."
        yield _NOT_RECORDED
        return
    yield f"{subject}: " + ", ".join(f"{counts[status]:,} {status}" for status in _STATUSES if status in counts) + "."
    if not counts.keys() & {"different", "close", "identical"}:
        unpaired = " Tensors pair by case name and tensor key." if "incomparable" not in counts else ""
        yield f"Nothing could be compared.{unpaired}"
    elif not has_divergence and "different" not in counts:
        yield "No divergence: every tensor that could be compared is within tolerance."


def _print_table(rows: list[Row]) -> None:
    has_cases = any(row["case_name"] for row in rows)
    names = [*["case_name"] * has_cases, "tensor_key", "status", "cause", "mismatch_count", *_FIGURES, "reason"]
    print_rows(names, ([_cell(name, row[name]) for name in names] for row in rows), "table")


def _cell(name: str, value: Any) -> Any:
    if isinstance(value, float):
        value = float(f"{value:.{6 if name == 'cosine_similarity' else 4}g}")
    return json_value(value)
