"""Which tensors a map of names pairs, and which names a user might want in one."""

import difflib
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from kdump_etl.answers.comparison.map_file import Entry, NameMap
from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError
from kdump_etl.wording import terminal_text

_log = logging.getLogger("kdump")
#: MindSpore's names for PyTorch's kinds of call.
_TORCH_KINDS = {"cell": "module", "mint": "torch", "mintfunctional": "functional", "mintdistributed": "distributed"}
_TENSOR_KEY = re.compile(r"(?:.*/)?([^/]+)/(input|output)(\d+)(?:#\d+)?")
_MOST_NAMES_SEARCHED = 3000
_MOST_ENTRIES_LISTED = 5


class Place(NamedTuple):
    op_name: str
    role: str | None
    slot: int | None


def _folded(name: str) -> str:
    """A name as it is looked up: tools, file names and people spell its separators and its case differently."""
    return re.sub(r"[./\\ ]", "_", name.casefold())


class _Names:
    """The tensors of one run, by every name that they go by."""

    def __init__(self, session: Session, run_id: str) -> None:
        query = """
            select distinct op_name, role, slot, argument from internal.comparables
            where run_id = ? and op_name is not null order by all
        """
        self.calls: dict[str, list[Place]] = defaultdict(list)
        self.tensors: dict[str, Place] = {}
        self.positions: dict[Place, str] = {}
        for op_name, role, slot, argument in session.sql(query, [run_id]).fetchall():
            place = Place(op_name, role, slot)
            self.calls[_folded(op_name)].append(place)
            # msprobe calls `input_args.1` `input.1`, which need not be the second tensor.
            short = re.sub(r"^input_(kw)?args", "input", argument or f"{role}.{slot}")
            self.positions[place] = short.partition(".")[2]
            for ending in (short, argument or short, short.removesuffix(".0") if "." in short else short):
                self.tensors.setdefault(_folded(f"{op_name}.{ending}"), place)

    def tensor(self, name: str) -> Place | None:
        if key := _TENSOR_KEY.fullmatch(name):
            wanted = (key[2], int(key[3]))
            return next((place for place in self.calls.get(_folded(key[1]), ()) if place[1:] == wanted), None)
        return self.tensors.get(_folded(re.sub(r"\.(pt|npy)$", "", name)))

    def call(self, name: str) -> list[Place]:
        kind, dot, rest = name.casefold().partition(".")
        return self.calls.get(_folded(name)) or self.calls.get(_folded(_TORCH_KINDS.get(kind, kind) + dot + rest), [])

    def op_names(self) -> list[str]:
        return [places[0].op_name for places in self.calls.values()]


def mapped_tensors(session: Session, name_map: NameMap, run_a: str, run_b: str) -> pa.Table:
    """The table that `internal.mapped_pairs` takes. Entries that pair nothing are reported."""
    reference, tested = _Names(session, run_a), _Names(session, run_b)
    pairs, unused = _resolve(name_map.entries, tested, reference)
    unused = [entry for entry in unused if not entry.may_be_heading or not pairs]
    if not pairs:
        is_reversed = bool(_resolve(name_map.entries, reference, tested)[0])
        cause = "its names are the other way round" if is_reversed else _why_unused(unused[-1], tested, reference)
        raise KdumpError(
            f"{name_map.path} pairs nothing: {cause}. The first name is of the tested run, the second of the reference"
        )
    for entry in unused[:_MOST_ENTRIES_LISTED]:
        _log.warning("%s", terminal_text(f"kdump: {name_map.path}: {_why_unused(entry, tested, reference)}"))
    if len(unused) > _MOST_ENTRIES_LISTED:
        _log.warning("kdump: %s more entries of the map pair nothing", f"{len(unused) - _MOST_ENTRIES_LISTED:,}")
    types = (pa.string(), pa.string(), pa.int64())
    schema = pa.schema(
        [(name + side, kind) for side in ("", "_a") for name, kind in zip(Place._fields, types, strict=True)]
    )
    return pa.Table.from_pylist([dict(zip(schema.names, (*b, *a), strict=True)) for b, a in pairs.items()], schema)


def _resolve(entries: list[Entry], tested: _Names, reference: _Names) -> tuple[dict[Place, Place], list[Entry]]:
    """A tensor's name beats its call's, which beats a part of that."""
    of_tensors: dict[Place, Place] = {}
    of_calls: dict[Place, Place] = {}
    others: dict[str, Entry] = {}
    for entry in entries:
        calls = tested.calls.get(_folded(entry.tested)), reference.call(entry.reference)
        one, other = tested.tensor(entry.tested), reference.tensor(entry.reference)
        if calls[0] and calls[1]:
            _add(of_calls, _call_pairs(calls[0], calls[1], entry, tested, reference), entry)
        elif (one := one or _only(calls[0])) and (other := other or _only(calls[1])):
            _add(of_tensors, [(one, other)], entry)
        else:
            others[entry.tested.casefold()] = entry
    of_parts, used = _by_parts(others, tested, reference)
    # A tensor that is named by itself takes its reference from whichever tensor its call would have given it to.
    taken = set(of_tensors.values())
    pairs = {one: other for one, other in (of_parts | of_calls).items() if other not in taken} | of_tensors
    return pairs, [entry for part, entry in others.items() if part not in used]


def _only(places: list[Place] | None) -> Place | None:
    return places[0] if places and len(places) == 1 else None


def _add(pairs: dict[Place, Place], more: Iterable[tuple[Place, Place]], entry: Entry) -> None:
    for one, other in more:
        if pairs.setdefault(one, other) != other:
            raise KdumpError(f"the map gives {entry.tested!r} two references; keep one")


def _call_pairs(
    ones: list[Place], others: list[Place], entry: Entry, tested: _Names, reference: _Names
) -> Iterator[tuple[Place, Place]]:
    """The tensors of two calls pair in order, unless the entry says which positions do."""
    if len(ones) == len(others) == 1 and None in (ones[0].role, others[0].role):
        yield ones[0], others[0]
        return
    by_slot = {other[1:]: other for other in others}
    by_position = {(other.role, reference.positions[other]): other for other in others}
    for one in ones:
        if stated := entry.positions.get(one.role or ""):
            other = by_position.get((one.role, stated.get(tested.positions[one], "")))
        else:
            other = by_slot.get(one[1:])
        if other:
            yield one, other


def _by_parts(entries: dict[str, Entry], tested: _Names, reference: _Names) -> tuple[dict[Place, Place], set[str]]:
    """Pairs from entries that name whole words of calls, such as an API without its counter; and those entries."""
    pairs: dict[Place, Place] = {}
    used: set[str] = set()
    for places in tested.calls.values() if entries else ():
        words, renamed, applied = re.split(r"([./])", places[0].op_name.casefold()), "", []
        while words:
            size = next((size for size in range(len(words), 0, -1) if "".join(words[:size]) in entries), 0)
            if size:
                applied.append("".join(words[:size]))
            renamed += entries[applied[-1]].reference if size else words[0]
            words = words[size or 1 :]
        if applied and (others := reference.call(renamed)):
            pairs.update(_call_pairs(places, others, entries[applied[0]], tested, reference))
            used.update(applied)
    return pairs, used


def _why_unused(entry: Entry, tested: _Names, reference: _Names) -> str:
    is_tested_known = tested.tensor(entry.tested) or any(_folded(entry.tested) in call for call in tested.calls)
    name, side, names = (
        (entry.reference, "reference", reference) if is_tested_known else (entry.tested, "tested run", tested)
    )
    near = nearest(name, names.op_names())
    return f"the {side} has no {name!r:.200}" + (f" (the nearest is {near!r})" if near else "")


def nearest(name: str, names: list[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name[:500], names[:_MOST_NAMES_SEARCHED], n=1, cutoff=0.3)), None)


def suggestions(session: Session, count: int) -> list[tuple[str, str]]:
    """Tested names in `diff_rows` that paired with nothing, each with the nearest such name of the reference."""
    query = """
        select {name} as name from diff_rows where status = ? and name is not null
        group by name order by min(execution_no), name limit ?
    """
    for name in ("op_name", "concat_ws('/', nullif(job, ''), nullif(case_name, ''), tensor_key)"):
        tested, reference = (
            [row["name"] for row in session.rows(query.format(name=name), [status, _MOST_NAMES_SEARCHED])]
            for status in ("added", "missing")
        )
        if own := sorted(set(tested) - set(reference), key=tested.index)[:count]:
            return [(one, other) for one in own if (other := nearest(one, reference))]
    return []
