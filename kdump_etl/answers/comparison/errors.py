"""The sums of `internal.error_sums`, in NumPy: several times as quick, and in bounded memory.

SQL has to hold one side of all the tensors that differ. Here only a batch of the reference is held while the tested
run's values stream past it. What the sums mean is still decided in SQL, and a test holds the two equal.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.answers.stored_chunks import read_chunks
from kdump_etl.derive.session import Session
from kdump_etl.tables.tensors import CHUNK_ELEMENTS
from kdump_etl.tensors.chunks import groups, matrix
from kdump_etl.tensors.dtypes import DTYPES, Array, DType
from kdump_etl.tensors.statistics import NOWHERE

#: Of the reference.
BATCH_BYTES = 128 << 20
#: A row of `wanted` costs about this much, which bounds a batch of tiny tensors too.
_ROW_BYTES = 1 << 10
_ELEMENTS_AT_ONCE = 2 * CHUNK_ELEMENTS
_KINDS = list(DTYPES.values())
_WIDTHS = np.array([kind.width for kind in _KINDS])
_TERMS = ("rtol", "atol", "unit", "floor_a", "span_a", "floor_b", "span_b")
_SUMS = np.dtype(
    [
        *((name, np.int64) for name in ("finite_count", "mismatch_count", "nonfinite_mismatch_count")),
        *((name, np.int64) for name in ("first_mismatch_idx", "max_error_idx")),
        *((name, np.float64) for name in ("max_abs_error", "max_rel_error", "sum_error", "sum_rel_error")),
        *((f"sum_{name}", np.float64) for name in ("error_squares", "squares_a", "squares_b", "products")),
        *((f"sum_{name}", np.float64) for name in ("shares_a", "shares_b", "surprise")),
    ]
)
_PAIR = ["run_id", "tensor_id_a", "tensor_id_b"]


def error_sums(session: Session, wanted: pa.Table) -> pa.Table:
    """One row per pair with stored values, from rows of `internal.pair_chunks` for one pair of runs."""
    wanted = wanted.sort_by([("tensor_id_a", "ascending"), ("first_idx", "ascending")])
    costs = np.cumsum(wanted["numel"].to_numpy() * _WIDTHS[_kind_nos(wanted["dtype_a"])] + _ROW_BYTES)
    edges = np.flatnonzero(np.diff(costs // BATCH_BYTES)) + 1
    sums, found = np.zeros(len(wanted), _SUMS), np.zeros(len(wanted), bool)
    for start, end in pairwise([0, *edges.tolist(), len(wanted)] if len(wanted) else []):
        for rows, batch_sums in _batch_sums(session, wanted[start:end]):
            sums[start + rows], found[start + rows] = batch_sums, True
    per_chunk = wanted.select(_PAIR)
    for name in _SUMS.names or ():
        is_null = sums[name] == NOWHERE if name == "first_mismatch_idx" else sums["finite_count"] == 0
        per_chunk = per_chunk.append_column(name, pa.array(sums[name], mask=None if "count" in name else is_null))
    ways = [(name, {"max": "max", "first": "min"}.get(name.split("_")[0], "sum")) for name in _SUMS.names or ()]
    ways[ways.index(("max_error_idx", "max"))] = ("max_error_idx", "first")
    worst_first = per_chunk.filter(found).sort_by([("max_abs_error", "descending")])  # It keeps the order of ties.
    totals = worst_first.group_by(_PAIR, use_threads=False).aggregate(ways)
    return totals.rename_columns({f"{name}_{way}": name for name, way in ways})


def _kind_nos(dtypes: pa.ChunkedArray) -> Array:
    return pc.index_in(dtypes, pa.array(DTYPES, pa.string())).to_numpy().astype(np.int64)


def _batch_sums(session: Session, wanted: pa.Table) -> Iterator[tuple[Array, Array]]:
    """Rows of `wanted`, and their sums."""
    kinds_a, kinds_b = _kind_nos(wanted["dtype_a"]), _kind_nos(wanted["dtype_b"])
    numels, first_idx = wanted["numel"].to_numpy(), wanted["first_idx"].to_numpy()
    terms = {name: wanted[name].to_numpy()[:, None] for name in _TERMS}
    sizes = numels * _WIDTHS[kinds_a]
    held, places, is_held = np.empty(sizes.sum(), np.uint8), np.cumsum(sizes) - sizes, np.zeros(len(wanted), bool)
    for rows, data, starts in _stored(session, wanted, "run_id_a", "tensor_id_a"):
        is_held[rows] = True
        for place, size, start in zip(places[rows].tolist(), sizes[rows].tolist(), starts.tolist(), strict=True):
            held[place : place + size] = data[start : start + size]
    sorts = (numels * len(_KINDS) + kinds_a) * len(_KINDS) + kinds_b
    for rows, data, starts in _stored(session, wanted, "run_id", "tensor_id_b"):
        rows, starts = rows[is_held[rows]], starts[is_held[rows]]
        for _, alike in groups(sorts[rows]):
            first = rows[alike[0]]
            numel, kind_a, kind_b = int(numels[first]), _KINDS[kinds_a[first]], _KINDS[kinds_b[first]]
            for at in range(0, len(alike), step := _ELEMENTS_AT_ONCE // numel):
                some = rows[alike[at : at + step]]
                a, b = (
                    matrix(held, places[some], numel, kind_a),
                    matrix(data, starts[alike[at : at + step]], numel, kind_b),
                )
                yield some, _sums(a, b, kind_a, kind_b, first_idx[some], {name: terms[name][some] for name in terms})


def _stored(session: Session, wanted: pa.Table, run: str, tensor: str) -> Iterator[tuple[Array, Array, Array]]:
    """Rows of `wanted`, bytes that hold one side's chunks for them, and where each starts."""
    rows_of: dict[tuple[str, int], list[int]] = {}
    first_idx = wanted["first_idx"].to_pylist()
    for row, chunk in enumerate(zip(wanted[tensor].to_pylist(), first_idx, strict=True)):
        rows_of.setdefault(chunk, []).append(row)  # A golden may be compared with several outputs.
    ids = wanted[tensor].unique().to_pylist()
    for chunks in read_chunks(session, wanted[run][0].as_py(), ids, (min(first_idx), max(first_idx))):
        read = zip(chunks.tensor_ids.to_pylist(), chunks.first_idx.tolist(), strict=True)
        matches = [(row, place) for place, chunk in enumerate(read) for row in rows_of.get(chunk, ())]
        rows, places = np.array(matches, np.int64).reshape(-1, 2).T
        yield rows, chunks.data, chunks.starts[places]


@np.errstate(all="ignore")
def _sums(
    elements_a: Array, elements_b: Array, kind_a: DType, kind_b: DType, first_idx: Array, terms: dict[str, Array]
) -> Array:
    """The sums of each row of two matrices."""
    a, b = kind_a.to_float64(elements_a), kind_b.to_float64(elements_b)
    sums = np.zeros(len(a), _SUMS)
    error = _exact_error(elements_a, elements_b) if _are_wide_integers(kind_a, kind_b) else abs(b - a)
    mismatches = error > abs(a) * terms["rtol"] + terms["atol"]
    unusable = None if np.isfinite(error.max()) else ~(np.isfinite(a) & np.isfinite(b))
    sums["finite_count"] = a.shape[1]
    if unusable is not None:
        unequal = unusable & (a != b) & ~(np.isnan(a) & np.isnan(b))
        mismatches = mismatches & ~unusable | unequal
        sums["finite_count"] -= unusable.sum(axis=1)
        sums["nonfinite_mismatch_count"] = unequal.sum(axis=1)
        for values in (a, b, error):
            np.putmask(values, unusable, 0)
    sums["mismatch_count"] = mismatches.sum(axis=1, dtype=np.int32)
    first = first_idx + mismatches.argmax(axis=1) // kind_a.parts
    sums["first_mismatch_idx"] = np.where(sums["mismatch_count"], first, NOWHERE)
    worst = (error if unusable is None else error - unusable).argmax(axis=1)
    sums["max_abs_error"] = np.take_along_axis(error, worst[:, None], axis=1)[:, 0]
    sums["max_error_idx"] = first_idx + worst // kind_a.parts
    sums["max_rel_error"], sums["sum_rel_error"] = _relative_errors(error, a)
    sums["sum_shares_a"], sums["sum_shares_b"], sums["sum_surprise"] = _share_sums(a, b, terms, unusable)
    for values in (a, b, error):
        values *= terms["unit"]
    sums["sum_error"], sums["sum_error_squares"] = error.sum(axis=1), _dot(error, error)
    sums["sum_squares_a"], sums["sum_squares_b"], sums["sum_products"] = _dot(a, a), _dot(b, b), _dot(a, b)
    return sums


def _relative_errors(error: Array, a: Array) -> tuple[Array, Array]:
    size = abs(a)
    np.putmask(size, size <= 2.0**-52, np.inf)
    relative = np.divide(error, size, out=size)
    return relative.max(axis=1), relative.sum(axis=1)


def _share_sums(a: Array, b: Array, terms: dict[str, Array], unusable: Array | None) -> tuple[Array, Array, Array]:
    """What the Kullback-Leibler divergence is made from."""
    share_a, share_b = a - terms["floor_a"], b - terms["floor_b"]
    for share, span in ((share_a, terms["span_a"]), (share_b, terms["span_b"])):
        share /= span
        np.maximum(share, 2.0**-23, out=share)
    surprise = share_b / share_a
    np.log(surprise, out=surprise)
    if unusable is not None:
        for values in (share_a, share_b, surprise):
            np.putmask(values, unusable, 0)
    return share_a.sum(axis=1), share_b.sum(axis=1), _dot(share_b, surprise)


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("ij,ij->i", a, b)  # BLAS would start threads for rows this long.


def _are_wide_integers(*kinds: DType) -> bool:
    return all(kind.holder.kind in "iu" and not kind.is_foreign for kind in kinds) and any(k.bits == 64 for k in kinds)


def _exact_error(a: Array, b: Array) -> Array:
    """float64 cannot tell large neighbours apart, so subtract the halves of each integer separately."""
    a, b = (values if values.dtype == np.uint64 else values.astype(np.int64) for values in (a, b))
    high, low = (
        (half(b).astype(float) - half(a).astype(float)) for half in (lambda x: x >> 32, lambda x: x & 0xFFFFFFFF)
    )
    return abs(high * 2.0**32 + low)
