"""Two profiles as a person reads them: the total, the kernel to blame, then all that changed."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from kdump_etl.answers.kernel_diff import KernelDiff
from kdump_etl.output.rows import print_rows
from kdump_etl.wording import counted, terminal_text

Row = dict[str, Any]
_STATUSES = ("slower", "new", "faster", "gone", "same")
_UNPAIRED_SHOWN = 5


def print_kernel_diff(diff: KernelDiff, limit: int) -> None:
    """A limit of 0 lists every kernel that changed."""
    rows = diff.rows.to_arrow_table().to_pylist()
    kernels = [row for row in rows if not row["is_communication"]]
    print(*map(terminal_text, [*_summary(diff, kernels), *_not_compared(diff)]), sep="\n")
    has_places = len(set(map(_place, rows))) > 1
    _print_changed("", kernels, limit, has_places=has_places)
    collectives = [row for row in rows if row["is_communication"]]
    _print_changed(
        "Collectives, whose time includes waiting for other ranks:\n", collectives, limit, has_places=has_places
    )


def _summary(diff: KernelDiff, kernels: list[Row]) -> Iterator[str]:
    subject = f"{diff.name_b} against {diff.name_a}"
    if not kernels:
        yield f"{subject}: no kernel was compared. Profiles pair by job, case and rank."
        return
    counts = Counter(row["status"] for row in kernels)
    statuses = ", ".join(f"{counts[name]:,} {name}" for name in _STATUSES if counts[name])
    yield f"{subject}: {counted(len(kernels), 'kernel')} ({statuses})."
    added, waited = (sum(row[name] for row in kernels) for name in ("added_us", "added_wait_us"))
    yield f"Time added: {added:+,.1f} us. The gaps between launches changed by {waited:+,.1f} us."
    if worse := _net_worse(kernels):
        share = worse[0]["added_us"] / sum(row["added_us"] for row in worse)
        yield f"Most to blame: {worse[0]['name']} ({worse[0]['cause']}), with {share:.0%} of the added time."
    else:
        yield "No kernel got slower by more than noise."


def _net_worse(kernels: list[Row]) -> list[Row]:
    """Worst first. New kernels added only what they take beyond those that are gone."""
    new_us, gone_us = (sum(row["added_us"] for row in kernels if row["status"] == name) for name in ("new", "gone"))
    weights = {"slower": 1, "new": 1 + gone_us / new_us if new_us else 0}
    net = [row | {"added_us": row["added_us"] * weights.get(row["status"], 0)} for row in kernels]
    return sorted((row for row in net if row["added_us"] > 0), key=lambda row: -row["added_us"])


def _not_compared(diff: KernelDiff) -> Iterator[str]:
    for row in diff.unpaired[:_UNPAIRED_SHOWN]:
        yield f"Not compared: only {row['name']} has a profile of {_place(row) or 'the run as a whole'}."
    if len(diff.unpaired) > _UNPAIRED_SHOWN:
        yield f"Not compared: {len(diff.unpaired) - _UNPAIRED_SHOWN:,} more profiles."


def _place(row: Row) -> str:
    case = "/".join(filter(None, (row["job"], row["case_name"])))
    return case if row["rank"] is None else f"{case} rank {row['rank']}".lstrip()


def _from_to(row: Row, column: str, form: str) -> str:
    values = ["-" if row[column + side] is None else format(row[column + side], form) for side in ("_a", "_b")]
    return " -> ".join(dict.fromkeys(values))


def _print_changed(title: str, rows: list[Row], limit: int, *, has_places: bool) -> None:
    changed = [row for row in rows if row["status"] != "same"]
    if not changed:
        return
    print(f"\n{title}", end="")
    names = ["added_us", "status", "cause", "launches", "typical_us", *["where"] * has_places, "name", "input_shapes"]
    cells = (
        row
        | {"added_us": round(row["added_us"], 1), "where": _place(row)}
        | {"launches": _from_to(row, "launch_count", ","), "typical_us": _from_to(row, "typical_us", ",.2f")}
        for row in changed[: limit or None]
    )
    print_rows(names, ([row[name] for name in names] for row in cells), "table")
    if 0 < limit < len(changed):
        print(f"... and {len(changed) - limit:,} more: --limit 0 lists them, and --format csv gives every column.")
