"""The rows of stored views. A piece is computed only where none has the key of what it would be made from."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, partial
from threading import RLock
from typing import NamedTuple
from uuid import uuid4

from kdump_etl.derive.batches import batches, numbered_rows
from kdump_etl.derive.catalog import (
    LAKE_DAMAGE,
    ORDERED_RUNS,
    PER_RUN,
    STORED_RUNS,
    STORED_TABLES,
    TIMELINE,
    WHOLE,
    view_statement,
)
from kdump_etl.derive.checkpoints import Past, on_pinned_line
from kdump_etl.derive.config import RELATIONS, Config
from kdump_etl.derive.database import Database, despite_lost_files
from kdump_etl.derive.keys import Keys
from kdump_etl.derive.linking import catalog_for
from kdump_etl.derive.literals import quote, quoted_list
from kdump_etl.derive.pieces import PIECE_NO, Piece, PieceStore, digest_of, worth_reading
from kdump_etl.derive.schedule import make_all, needed_steps
from kdump_etl.derive.source import Content, Source
from kdump_etl.derive.timeline import ALL_RUNS, PINNED, STEPS, Step, Timeline
from kdump_etl.derive.workshop import Workshop
from kdump_etl.tables.runs import RUNS

_PINNED_TIMELINE = "internal.pinned_timeline"


class _Pin(NamedTuple):
    run_id: str
    baseline: str
    #: It makes every piece that the pin does not alter, since on the pinned timeline the two lines see each other.
    plain: "Conclusions"


class Conclusions:
    def __init__(self, source: Source, config: Config, store: PieceStore) -> None:
        self.source, self.config, self.store = source, config, store
        self.catalog = catalog_for(store)
        self._keys = Keys(self.catalog, config, self._contents)
        self._found: dict[str, dict[Step, Piece]] = {name: {} for name in self.catalog.scopes}
        #: The steps of each view whose pieces the store has noted as current.
        self._noted: dict[str, set[Step]] = {}
        self._pin: _Pin | None = None
        self._workshop = Workshop()
        self._locks = {name: RLock() for name in self.catalog.scopes}

    def against(self, run_id: str, baseline: str) -> "Conclusions":
        """Those that hold if the run is judged as if it came right after the baseline."""
        pinned = Conclusions(self.source, self.config, self.store)
        pinned._pin, pinned._workshop = _Pin(run_id, baseline, self), self._workshop
        return pinned

    def prepare(self, names: Collection[str], run_ids: Collection[str] | None) -> None:
        """Make the pieces that `select` will need for these names, several at a time."""
        scopes = self.catalog.scopes
        leaves = [name for name in self.catalog.in_order(names, scopes.__contains__) if name in scopes]
        if self._pin or not self.source.run_ids or set(leaves) <= {ORDERED_RUNS}:
            return
        wanted = {name: self._steps(name, run_ids) for name in leaves if name != ORDERED_RUNS}
        wanted = {name: steps for name, steps in wanted.items() if not self._recalls(name, steps)}
        if needed := needed_steps(wanted, self._found, self.catalog, self._timeline):
            make_all(needed, lambda name: self._pieces(name, needed[name]), self.catalog, self._workshop)
        for name in wanted if self.source.state else ():
            found = dict(self._found[name])
            self.store.write_current(name, self._state_of(name), {step.run_id: found[step] for step in found})
            self._noted[name] = set(found)

    def statements(self, names: Collection[str], select: Callable[[str], str | None]) -> dict[str, str]:
        """What defines these names and all that they read. A name for which `select` gives rows holds those."""
        selects: dict[str, str | None] = {}

        def is_given(name: str) -> bool:
            selects[name] = select(name)
            return selects[name] is not None

        ordered = self.catalog.in_order([*names, *[_PINNED_TIMELINE] * bool(self._pin)], is_given)
        return {
            name: view_statement(name, rows) if (rows := selects[name]) else self._written(name) for name in ordered
        }

    def select(self, name: str, run_ids: Collection[str] | None) -> str | None:
        """The rows of a stored view or table, for some runs or all. None for any other name."""
        if name == STORED_RUNS and self.source.run_ids:  # Nearly every view reads it, and it has a file per row.
            where = "" if run_ids is None else f" where run_id in {quoted_list(run_ids)}"
            return f"select * exclude (run_no) from ({self.select(ORDERED_RUNS, None)}){where}"
        if name not in self.catalog.scopes:
            return self.select_source(name, run_ids)
        if not self.source.run_ids:
            return self._select_no_rows(name)
        steps = self._steps(name, run_ids)
        return self._select_steps(name, steps) if steps else self._select_no_rows(name)

    def select_source(self, name: str, run_ids: Collection[str] | None = None) -> str | None:
        """The same with no stored view."""
        if name in STORED_TABLES:
            return self.source.select(STORED_TABLES[name], run_ids)
        return self.source.select_damage(run_ids) if name == LAKE_DAMAGE else None

    def _steps(self, name: str, run_ids: Collection[str] | None) -> list[Step]:
        if self.catalog.scopes[name] == WHOLE:
            return [ALL_RUNS]
        if self._pin and name in self.catalog.on_timeline:
            return self._timeline.lines[PINNED][-1:]
        return [step for run_id, step in self._timeline.of_run.items() if run_ids is None or run_id in run_ids]

    def _recalls(self, name: str, steps: Sequence[Step]) -> bool:
        """Whether these pieces were last found in a lake just like this. That spares the keys of all below them."""
        if name not in self._noted and self.source.state:
            current = self.store.read_current(name, self._state_of(name))
            found = {self._timeline.of_run.get(run_id, ALL_RUNS): piece for run_id, piece in current.items()}
            self._found[name] |= found
            self._noted[name] = set(found)
        return self._noted.get(name, set()).issuperset(steps)

    def _state_of(self, name: str) -> str:
        return digest_of(self._keys.of_code(name), self.source.state)

    def _written(self, name: str) -> str:
        if name == TIMELINE and self._pin:
            return view_statement(name, f"from {_PINNED_TIMELINE}({', '.join(map(quote, self._pin[:2]))})")
        return self.config[name] if name in RELATIONS else self.catalog.statement(name)

    @cached_property
    def _timeline(self) -> Timeline:
        def read() -> list[Step]:
            statements = self.statements([TIMELINE], lambda name: self.select(name, None))
            with self._workshop.database(statements) as database:
                return [Step(*row) for row in database.connection.execute(STEPS).fetchall()]

        steps = despite_lost_files(read)
        if self._pin:
            steps = [*self._pin.plain._timeline.of_run.values(), *(step for step in steps if step.line == PINNED)]
        return Timeline(steps)

    def _contents(self, name: str, steps: Sequence[Step]) -> list[Content]:
        if name in STORED_TABLES:
            return [self.source.content(STORED_TABLES[name], step.run_id) for step in steps]
        if self.catalog.scopes[name] == WHOLE:
            return [Content(self._pieces(name, [ALL_RUNS])[0].digest, 0)] * len(steps)
        return [Content(piece.digest, piece.rows) for piece in self._pieces(name, steps)]

    def _select_steps(self, name: str, steps: Sequence[Step]) -> str:
        """The steps are all on the pinned line, or none is."""
        with self._locks[name]:
            while True:
                pieces = self._pieces(name, steps)
                packs = {piece.pack for piece in worth_reading(pieces)}
                if not (lost := {pack for pack in packs if not self.store.is_sound(name, pack)}):
                    rows = self.store.select(name, pieces)
                    return on_pinned_line(rows) if steps[0].line == PINNED else rows
                for found in (self._found, *([self._pin.plain._found] if self._pin else [])):
                    found[name] = {step: piece for step, piece in found[name].items() if piece.pack not in lost}

    def _select_no_rows(self, name: str) -> str:
        """Even the columns of a view are dear to work out from all that lies below it."""
        key = self._keys.of_code(name)
        with self._locks[name]:
            if not (piece := self.store.index(name).get(key)) or not self.store.is_sound(name, piece.pack):
                statements = self.statements([name], lambda other: None if other == name else self.select(other, ()))
                columns = f"select 0 as {PIECE_NO}, * from {name} limit 0"
                with self._workshop.database(statements) as database:
                    self._write(database, name, columns, {key: Piece(0, "", "no rows")})
            return self.store.select(name, [self.store.index(name)[key]])

    def _pieces(self, name: str, steps: Sequence[Step]) -> list[Piece]:
        if self._pin:
            own = {step: step if step == ALL_RUNS else self._timeline.of_run[step.run_id] for step in steps}
            is_altered = name in self.catalog.on_timeline
            shared = [step for step in own if not is_altered or own[step].identity == step.identity]
            self._found[name] |= zip(shared, self._pin.plain._pieces(name, [own[step] for step in shared]), strict=True)
        with self._locks[name]:
            while missing := list(self._look_up(name, [s for s in steps if s not in self._found[name]]).values()):
                inputs = [self._contents(other, missing) for other in self.catalog.inputs(name) if len(missing) > 1]
                for batch in batches(missing, inputs, spans_runs=self.catalog.scopes[name] != PER_RUN):
                    despite_lost_files(partial(self._derive, name, batch))
            return [self._found[name][step] for step in steps]

    def _look_up(self, name: str, steps: Sequence[Step]) -> dict[str, Step]:
        """Note the pieces that are stored, and give the other steps by key."""
        if not steps:
            return {}
        if name == ORDERED_RUNS:  # The timeline is made from it.
            contents = [self.source.content(RUNS, run_id) for run_id in sorted(self.source.run_ids)]
            keys = [digest_of(self._keys.of_code(name), contents)]
        else:
            keys = self._keys.of_pieces(name, steps, self._timeline)
        missing: dict[str, Step] = {}
        for step, key in zip(steps, keys, strict=True):
            if piece := self.store.index(name).get(key):
                self._found[name][step] = piece
            else:
                missing.setdefault(key, step)
        return missing

    def _derive(self, name: str, steps: list[Step]) -> None:
        is_per_run = self.catalog.scopes[name] == PER_RUN
        run_ids = {step.run_id for step in steps} if is_per_run else None
        pasts = {} if is_per_run or name == ORDERED_RUNS else self._pasts(name, steps)

        def select(other: str) -> str | None:
            if name == ORDERED_RUNS or other == name:
                return self.select_source(other)
            return pasts[other].select(self._select_steps) if other in pasts else self.select(other, run_ids)

        statements = self.statements([name, *["settings", TIMELINE] * bool(pasts)], select)
        # Opening the inputs may have shown damage, which changes the keys.
        if not (missing := self._look_up(name, steps)):
            return
        pieces = {
            key: Piece(number, step.run_id, PINNED * (step.line == PINNED))
            for number, (key, step) in enumerate(missing.items())
        }
        rows = numbered_rows(name, list(missing.values()), is_on_timeline=name in self.catalog.on_timeline)
        counts = {
            other: pasts[other].row_count(self._contents) if other in pasts else self._row_count(other, steps)
            for other in self.catalog.inputs(name)
            if name != ORDERED_RUNS
        }
        if (needs := self.catalog.needs_rows_of(name)) and not any(self._row_count(other, steps) for other in needs):
            rows, counts = f"{rows} limit 0", {}
        # Not while we have the database: this waits for an input's lock, whose holder may wait for the database.
        renewals = [renewal for past in pasts.values() if (renewal := past.renewal(self._contents))]
        with self._workshop.database(statements, sum(counts.values())) as database:
            self._write(database, name, rows, pieces)
            for renewal in renewals:
                self._write(database, name, *renewal)

    def _row_count(self, name: str, steps: Sequence[Step]) -> int:
        if self.catalog.scopes.get(name) == WHOLE:
            return self._pieces(name, [ALL_RUNS])[0].rows
        return 0 if name == STORED_RUNS else sum(content.rows for content in self._contents(name, steps))

    def _pasts(self, name: str, steps: list[Step]) -> dict[str, Past]:
        spans = self._timeline.spans(steps, self.catalog.steps_ahead(name))
        return {
            other: Past(name, other, spans, self._timeline, self.catalog, self._keys, self.store)
            for other in self.catalog.inputs(name)
            if self.catalog.scopes.get(other, WHOLE) != WHOLE and spans
        }

    def _write(self, database: Database, name: str, select: str, pieces: Mapping[str, Piece]) -> None:
        draft = self.store.scratch / f"{uuid4().hex}.parquet"
        contents = database.write_numbered(select, draft, PIECE_NO)
        filled = {
            key: piece._replace(**contents.get(piece.number, Content("", 0))._asdict()) for key, piece in pieces.items()
        }
        self.store.add(name, draft, filled, self.source.run_ids)
