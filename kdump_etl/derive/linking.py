"""Building the catalogue from the files in `sql/`, and the rules that they must keep."""

import json
from collections.abc import Iterator, Mapping

from kdump_etl.derive.catalog import (
    LAKE_DAMAGE,
    ORDERED_RUNS,
    PER_RUN,
    PER_STEP,
    STORED_RUNS,
    STORED_TABLES,
    WHOLE,
    Catalog,
)
from kdump_etl.derive.config import RELATIONS
from kdump_etl.derive.definitions import STORED, Definition, definitions
from kdump_etl.derive.dependencies import names_read
from kdump_etl.derive.pieces import PieceStore, digest_of

_FROM_THE_LAKE = (*STORED_TABLES, *RELATIONS, LAKE_DAMAGE)
_RUN_ORDER = "internal.run_order"
_linked: dict[str, Catalog] = {}


def link(written: Mapping[str, Definition]) -> Catalog:
    """Raises if a file breaks a rule."""
    known = {*written, *_FROM_THE_LAKE}
    found = names_read(list(written.values()))
    for name, definition in written.items():
        if timeline := definition.tag("timeline"):
            found[name].add(timeline.partition("(")[0])
        if unknown := {other for other in found[name] - known if other.startswith("internal.")}:
            raise ValueError(f"{name} reads {', '.join(sorted(unknown))}, which no file defines")
    catalog = Catalog(written, {name: sorted(found.get(name, set()) & known - {name}) for name in sorted(known)})
    if broken := list(_broken_rules(catalog)):
        raise ValueError("; ".join(broken))
    return catalog


def catalog_for(store: PieceStore) -> Catalog:
    """Parsing all the SQL takes as long as a whole answer, so its result is stored like any other."""
    written = definitions()
    key = digest_of(*_FROM_THE_LAKE, *((one.name, one.layer, one.tags, one.body) for one in written.values()))
    stored = store.read_text("catalog")
    reads = json.loads(stored).get(key) if stored else None
    if key not in _linked:
        _linked[key] = Catalog(written, reads) if reads else link(written)
    if not reads:
        store.write_text("catalog", json.dumps({key: _linked[key].reads}))
    return _linked[key]


def _broken_rules(catalog: Catalog) -> Iterator[str]:
    for name, definition in catalog.definitions.items():
        for other in (catalog.definitions[other] for other in catalog.reads[name] if other in catalog.definitions):
            if other.layer > definition.layer:
                yield f"{name} in {definition.layer} reads {other.name} in the later layer {other.layer}"
            if other.kind == "table macro" and other.name in catalog.on_timeline and not definition.is_public:
                yield f"{other.name} reads the timeline, so it must be a view, or be given its rows by name"
    for name, scope in catalog.scopes.items():
        inputs = catalog.inputs(name)
        if scope not in (PER_RUN, PER_STEP, WHOLE):
            yield f"{name}: expected @stored {PER_RUN}, {PER_STEP} or {WHOLE}"
        if LAKE_DAMAGE in catalog.parts(name):
            yield f"{name} is stored, so it must read {STORED}problems: `problems` also tells of today's damage"
        if scope == PER_RUN and (name in catalog.on_timeline or ORDERED_RUNS in catalog.parts(name)):
            yield f"{name} reads the order of runs, so it must be stored {PER_STEP}"
        for part in catalog.parts(name):
            is_computed = part == name or part not in catalog.scopes
            if is_computed and part != _RUN_ORDER and ORDERED_RUNS in catalog.reads[part]:
                yield f"{name} is stored, so {part} must read `runs` or {_RUN_ORDER}: no key covers {ORDERED_RUNS}"
        if scope != PER_RUN and (tables := set(inputs) & STORED_TABLES.keys() - {STORED_RUNS}):
            yield f"{name} spans runs, so it must read {', '.join(sorted(tables))} through a view stored {PER_RUN}"
        for needed in set(catalog.needs_rows_of(name)) - set(inputs):
            yield f"{name} needs {needed}, which is no stored input of it"
        for remembered in catalog.remembered(name):
            if scope == PER_RUN or remembered not in inputs or catalog.scopes.get(remembered, WHOLE) == WHOLE:
                yield f"{name} remembers {remembered}, which is no stored input with rows for each run"
