"""A kernel's tiles against a golden, as a person reads it."""

from collections import Counter
from math import prod

from kdump_etl.answers.comparison.tiles import Row, Tiling
from kdump_etl.derive.json_values import json_value
from kdump_etl.output.fitting import print_wrapped
from kdump_etl.output.rows import print_rows
from kdump_etl.wording import counted

_PLACED_BY = {"order": "placed by block and order", "values": "placed by their values"}


def print_tiles(tilings: list[Tiling], limit: int, output_format: str) -> None:
    """A limit of 0 lists all: every tile in CSV and JSON, every wrong one for a person."""
    if output_format != "table":
        rows = [row for tiling in tilings for row in tiling.rows][: limit or None]
        print_rows(list(rows[0]), ([json_value(value) for value in row.values()] for row in rows), output_format)
        return
    for number, tiling in enumerate(tilings):
        if number:
            print()
        if len(tilings) > 1:
            place = "/".join(filter(None, (tiling.rows[0]["job"], tiling.rows[0]["case_name"])))
            print_wrapped(f"In {place or 'no case'}:")
        _print_tiling(tiling, limit)


def _print_tiling(tiling: Tiling, limit: int) -> None:
    wrong = [row for row in tiling.rows if row["status"] == "different"]
    for row in wrong[: limit or None]:
        _print_wrong_tile(row)
    if 0 < limit < len(wrong):
        print_wrapped(f"... and {len(wrong) - limit:,} more wrong tiles: --limit 0 lists them.")
    if wrong:
        print()
    _print_totals(tiling)


def _print_wrong_tile(row: Row) -> None:
    print_wrapped(f"Wrong: block {row['block_idx']}, tile {row['tile']} ({row['tensor_key']})")
    if row["start_at"] is None:
        print_wrapped(f"Its place in the golden is unknown: {row['reason']}.", 2)
        return
    print_wrapped(f"It covers {row['start_at']} to {row['end_at']} of the golden.", 2)
    nonfinite = f", {row['nonfinite_mismatch_count']:,} NaN or Inf" if row["nonfinite_mismatch_count"] else ""
    print_wrapped(
        f"Wrong elements ({row['mismatch_count']:,} of {row['numel']:,}{nonfinite}): {row['wrong_elements']}.", 2
    )
    error = f"; greatest error {row['max_abs_error']:.4g}" if row["max_abs_error"] else ""
    print_wrapped(f"The first is {row['first_mismatch_at']} of the golden{error}.", 2)
    if row["reason"] != "beyond tolerance":
        print_wrapped(f"{row['reason'].capitalize()}.", 2)


def _print_totals(tiling: Tiling) -> None:
    rows, size = tiling.rows, prod(tiling.golden_shape)
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(row["status"] for row in rows).items())
    placed_by = next((_PLACED_BY[row["placed_by"]] for row in rows if row["placed_by"]), "none could be placed")
    print_wrapped(
        f"{counted(len(rows), 'tile')} of desc {rows[0]['desc_id']} against {tiling.golden_source} "
        f"{tiling.golden_shape}, {placed_by}: {counts}."
    )
    if tiling.covered_count < size:
        print_wrapped(f"They cover {tiling.covered_count:,} of its {size:,} elements. The rest was not compared.")
    if others := tiling.other_desc_ids:
        listed = ", ".join(map(str, others[:10])) + " and more" * (len(others) > 10)
        print_wrapped(f"Desc {listed} fit the golden less well; to see one, add --key '*/desc{others[0]}#*'.")
    if not tiling.differs:
        print_wrapped("No divergence: every tile is within tolerance.")
