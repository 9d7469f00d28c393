"""The tiles that a kernel dumped with `DumpTensor`, against one golden of the whole tensor."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kdump_etl.answers.comparison.diff import Filters, Sides, Tolerance
from kdump_etl.answers.comparison.tile_places import Golden, Place, Tile, place_tiles, search, with_row_lengths
from kdump_etl.answers.tensor_values import read_tensors
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.tensors.dtypes import DTYPES, Array

Row = dict[str, Any]
#: The golden and the tiles of one label are held in memory, as 8-byte numbers.
MAX_ELEMENTS = 1 << 26
_MOST_RANGES = 4
_USABLE = "has_values and nan_count is not null and numel > 0 and dtype not like 'complex%'"


@dataclass(frozen=True)
class Tiling:
    """How the tiles of one case compare with a golden: those of the label (`desc`) that fits it best."""

    golden_source: str
    golden_shape: list[int]
    #: One per tile.
    rows: list[Row]
    #: Elements of the golden that lie in some tile.
    covered_count: int
    #: Labels of the tiles that fit the golden less well.
    other_desc_ids: list[int]

    @property
    def differs(self) -> bool:
        return any(row["status"] == "different" for row in self.rows)


def compare_tiles(session: Session, sides: Sides, filters: Filters, tolerance: Tolerance) -> list[Tiling]:
    """One for each case, if the reference is one array, and the tested side a kernel's tensors of other sizes."""
    goldens = session.rows("from internal.stored_tensors where run_id = ? limit 2", [sides.run_a])
    if len(goldens) != 1 or goldens[0]["origin"] not in ("npy", "pt", "safetensors"):
        return []
    condition, patterns = filters.condition()
    query = f"""
        select
            run_id, tensor_id, source, job, case_name, tensor_key, core_type, desc_id, block_idx, dtype, shape, numel,
            size_bytes, coalesce(block_idx, core_id, 0) as block, core_id, origin
        from internal.comparables
        where run_id = $run and desc_id is not null and {_USABLE} and ({condition})
        order by occurrence
    """
    [golden], dumped = goldens, session.rows(query, {"run": sides.run_b} | patterns)
    if not dumped or not session.rows(f"from internal.stored_tensors where run_id = ? and {_USABLE}", [sides.run_a]):
        return []
    # The golden itself and the kernel's inputs may lie beside the dumps.
    whole = f"""
        from tensors
        where run_id = $run and numel = $numel and ({condition})
            and (not internal.is_saved_array(origin) or role = 'output' and not is_golden)
        limit 1
    """
    if session.rows(whole, {"run": sides.run_b, "numel": golden["numel"]} | patterns):
        return []
    cases = [_grouped(case, "origin", "core_type", "desc_id", "dtype") for case in _grouped(dumped, "job", "case_name")]
    largest = max(golden["numel"], *(sum(tile["numel"] for tile in label) for labels in cases for label in labels))
    if largest > MAX_ELEMENTS:
        raise KdumpError(
            f"kdump can place tiles only up to {MAX_ELEMENTS:,} elements, because it does so in memory; here there "
            f"are {largest:,}"
        )
    [expected] = _numbers(session, [golden])
    tilings = []
    for labels in cases:
        tried = [_compare(session, golden, expected, tensors, tolerance) for tensors in labels]
        rows, covered_count, _ = min(tried, key=lambda found: found[2])
        others = sorted({tensors[0]["desc_id"] for tensors in labels} - {rows[0]["desc_id"]})
        tilings.append(Tiling(sides.name_a, _shape(golden), rows, covered_count, others))
    return sorted(tilings, key=lambda tiling: (not tiling.differs, tiling.rows[0]["job"], tiling.rows[0]["case_name"]))


def _grouped(tensors: list[Row], *columns: str) -> list[list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for tensor in tensors:
        groups[tuple(tensor[name] for name in columns)].append(tensor)
    return list(groups.values())


def _shape(golden: Row) -> list[int]:
    return golden["shape"] or [golden["numel"]]


def _numbers(session: Session, tensors: list[Row]) -> list[Array]:
    kind = DTYPES[tensors[0]["dtype"]]
    arrays = [values.reshape(-1) for values in read_tensors(session, tensors)]
    return arrays if kind.name == "int64" else [kind.to_float64(values) for values in arrays]


def _compare(
    session: Session, stored: Row, expected: Array, tensors: list[Row], tolerance: Tolerance
) -> tuple[list[Row], int, tuple[float, float]]:
    """The rows of one label's tiles, the elements that they cover, and how badly they fit."""
    [terms] = session.rows(
        """
        with tile_pair as (
            select 'output' as role, golden.facts as a, tile.facts as b
            from (from internal.comparables where tensor_id = ?) as golden
            cross join (from internal.comparables where tensor_id = ?) as tile
        )
        select rtol, atol from internal.with_terms('tile_pair', asked_rtol := ?, asked_atol := ?)
        """,
        [stored["tensor_id"], tensors[0]["tensor_id"], tolerance.rtol, tolerance.atol],
    )
    shape = _shape(stored)
    golden = Golden(expected, shape[-1] if len(shape) > 1 else None, terms["rtol"], terms["atol"])
    tiles, golden = with_row_lengths(list(_tiles(tensors, _numbers(session, tensors))), golden)
    places, placed_by = place_tiles(tiles, golden)
    is_covered = np.zeros(len(expected) + 1, bool)
    rows = []
    for tensor, tile, place in zip(tensors, tiles, places, strict=True):
        indices = golden.indices(place or Place(len(expected)), np.arange(len(tile.values)))
        is_covered[indices] = True
        row = {name: tensor[name] for name in ("job", "case_name", "tensor_key", "desc_id", "dtype", "shape", "numel")}
        row |= {"block_idx": tile.block, "tile": tile.number, "placed_by": placed_by if place else None}
        rows.append(row | _verdict(tile, indices, golden, shape, placed_by) | terms | {"source": tensor["source"]})
    wrong = sum(row["numel"] if row["mismatch_count"] is None else row["mismatch_count"] for row in rows)
    error = np.mean([np.inf if row["mean_abs_error"] is None else row["mean_abs_error"] for row in rows])
    rows.sort(key=lambda row: (row["status"] != "different", row["block_idx"], row["tile"]))
    return rows, int(is_covered[:-1].sum()), (round(wrong / sum(row["numel"] for row in rows), 1), float(error))


def _tiles(tensors: list[Row], arrays: list[Array]) -> Iterator[Tile]:
    # Early writers call every block 0. Their cores then tell the blocks apart.
    cores = sorted({tensor["core_id"] or 0 for tensor in tensors})
    by_core = len(cores) > 1 and not any(tensor["block"] for tensor in tensors)
    numbers: Counter[int] = Counter()
    for tensor, values in zip(tensors, arrays, strict=True):
        block, shape = cores.index(tensor["core_id"] or 0) if by_core else tensor["block"], tensor["shape"] or []
        yield Tile(block, numbers[block], values, shape[-1] if len(shape) > 1 and shape[-1] else None)
        numbers[block] += 1


def _verdict(tile: Tile, indices: Array, golden: Golden, shape: list[int], placed_by: str) -> Row:
    def at(index: Any) -> list[int]:
        return [int(place) for place in np.unravel_index(index, shape)]

    row: Row = dict.fromkeys(("status", "reason", "start_at", "end_at", "mismatch_count", "nonfinite_mismatch_count"))
    row |= dict.fromkeys(
        ("first_mismatch_idx", "first_mismatch_at", "wrong_elements", "max_abs_error", "mean_abs_error")
    )
    if not len(elements := np.flatnonzero(indices >= 0)):
        cause = "it lies past the golden's end" if placed_by == "order" else "its values are nowhere in the golden"
        return row | {"status": "different", "reason": cause}
    indices, values = indices[elements], tile.values[elements]
    expected, wrong = golden.values[indices], golden.mismatches(values, indices)
    is_finite = np.isfinite(values) & np.isfinite(expected)
    errors = abs(values[is_finite] - expected[is_finite]).astype(np.float64)
    row |= {"start_at": at(indices[0]), "end_at": at(indices[-1]), "mismatch_count": int(wrong.sum())}
    row["nonfinite_mismatch_count"] = int((wrong & ~is_finite).sum())
    if len(errors):
        row |= {"max_abs_error": float(errors.max()), "mean_abs_error": float(errors.mean())}
    if not wrong.any():
        return row | ({"status": "close", "reason": "within tolerance"} if errors.any() else {"status": "identical"})
    first = int(indices[wrong][0])
    row |= {"status": "different", "reason": "beyond tolerance", "first_mismatch_idx": first}
    row |= {"first_mismatch_at": at(first), "wrong_elements": _ranges(elements[wrong])}
    if not values[wrong].any():
        row["reason"] = "the wrong elements are zero"
    elif wrong.mean() > 0.5 and (elsewhere := search(tile, golden)) and elsewhere.start != indices[0]:
        row["reason"] = f"it holds the values that belong at {at(elsewhere.start)}"
    return row


def _ranges(elements: Array) -> str:
    """Rising numbers as `3, 8 to 15`."""
    breaks = np.flatnonzero(np.diff(elements) > 1)
    firsts, lasts = elements[np.r_[0, breaks + 1]], elements[np.r_[breaks, -1]]
    runs = zip(firsts[:_MOST_RANGES].tolist(), lasts[:_MOST_RANGES].tolist(), strict=True)
    listed = ", ".join(str(first) if first == last else f"{first} to {last}" for first, last in runs)
    return listed if len(firsts) <= _MOST_RANGES else f"{listed} and others up to {lasts[-1]}"
