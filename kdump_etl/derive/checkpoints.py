"""What a view needs of an input's past, as one piece for each series, so that tonight's work does not grow with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kdump_etl.derive.catalog import Catalog
from kdump_etl.derive.keys import Contents, Keys
from kdump_etl.derive.literals import values
from kdump_etl.derive.pieces import PIECE_NO, Piece, PieceStore, digest_of
from kdump_etl.derive.timeline import PINNED, Step, Timeline

#: A checkpoint is made anew once this many runs, or rows, have come since the last.
RENEW_AFTER_RUNS, RENEW_AFTER_ROWS = 16, 50_000
#: The latest runs may still get a shard or a rerun, so they stay outside it.
_UNSETTLED_RUNS = 2
_PLACES = "join (select run_id, line, step from internal.timeline) using (run_id)"


@dataclass
class Past:
    """One input of a view that spans runs, up to the end of the `spans` that are to be computed."""

    view: str
    name: str
    spans: Mapping[str, slice]
    timeline: Timeline
    catalog: Catalog
    keys: Keys
    store: PieceStore

    def __post_init__(self) -> None:
        self._condition = self.catalog.remembered(self.view).get(self.name)
        self._is_on_timeline = self.name in self.catalog.on_timeline
        starts: dict[str, int] = {}
        for line, span in self.spans.items():
            origin = self.timeline.lines[line][0].origin
            starts[origin] = min(span.start, starts.get(origin, span.start))
        #: By series: how many of its runs the latest usable checkpoint covers, and that checkpoint.
        self._covered = {origin: self._latest(origin, start) for origin, start in starts.items()}

    def select(self, select_steps: Callable[[str, Sequence[Step]], str]) -> str:
        """The checkpoints, and the rows of the runs since."""
        selects = []
        for lines in ([line for line in self.spans if line != PINNED], [PINNED] * (PINNED in self.spans)):
            origins = {line: self.timeline.lines[line][0].origin for line in lines}
            selects.append(
                (
                    [piece for origin in origins.values() if (piece := self._covered[origin][1])],
                    [step for line, origin in origins.items() for step in self._since(line, origin)],
                )
            )
        if not self._is_on_timeline:  # Its rows are the same on both lines, and must come once.
            (pieces, steps), (pinned_pieces, pinned_steps) = selects
            own_steps = [self.timeline.of_run[step.run_id] for step in (*steps, *pinned_steps)]
            selects = [(list({*pieces, *pinned_pieces}), list(dict.fromkeys(own_steps)))]
        parts = []
        for is_pinned, (pieces, steps) in enumerate(selects):
            if pieces:
                rows = self.store.select(self.view, pieces)
                parts.append(on_pinned_line(rows) if is_pinned else rows)
            if steps:
                parts.append(select_steps(self.name, steps))
        return " union all ".join(f"({part})" for part in parts)

    def row_count(self, contents: Contents) -> int:
        since = [step for line in self.spans for step in self._since(line, self.timeline.lines[line][0].origin)]
        kept = sum(piece.rows for _, piece in self._covered.values() if piece)
        return kept + sum(content.rows for content in contents(self.name, since))

    def renewal(self, contents: Contents) -> tuple[str, dict[str, Piece]] | None:
        """The SELECT of the checkpoints that are due, over the rows of `select`, and those pieces by key."""
        if self._condition is None or PINNED in self.spans:
            return None
        due = {}
        for line, span in self.spans.items():
            steps = self.timeline.lines[line][: span.stop]
            settled = steps[self._covered[line][0] : -_UNSETTLED_RUNS]
            if (
                len(settled) >= RENEW_AFTER_RUNS
                or sum(one.rows for one in contents(self.name, settled)) >= RENEW_AFTER_ROWS
            ):
                due[line] = settled[-1].step
        if not due:
            return None
        places = "" if self._is_on_timeline else _PLACES
        ends = values((number, line, last) for number, (line, last) in enumerate(due.items()))
        select = f"""
            select * exclude (is_needed) from (
                select {PIECE_NO}, given.*, {self._condition} as is_needed
                from {self.name} as given {places}
                join {ends} as ends ({PIECE_NO}, line, last_step) using (line)
                cross join settings
                where step <= last_step
            )
            where is_needed
        """
        pieces = {
            self._chain(line, last)[-1]: Piece(number, "", f"{self.name} in {line}")
            for number, (line, last) in enumerate(due.items())
        }
        return select, pieces

    def _since(self, line: str, origin: str) -> list[Step]:
        return self.timeline.lines[line][self._covered[origin][0] : self.spans[line].stop]

    def _chain(self, origin: str, length: int) -> list[str]:
        seed = digest_of(self.keys.of_code(self.view), self.keys.of_code("settings"), self.name)
        return self.keys.chains(seed, [self.name], {origin: self.timeline.lines[origin][:length]})[origin]

    def _latest(self, origin: str, most_runs: int) -> tuple[int, Piece | None]:
        if self._condition is not None:
            for covered, key in reversed(list(enumerate(self._chain(origin, most_runs)))):
                if (piece := self.store.index(self.view).get(key)) and self.store.is_sound(self.view, piece.pack):
                    return covered, piece
        return 0, None


def on_pinned_line(select: str) -> str:
    """Rows are stored under the line of their series."""
    return f"select * replace ('{PINNED}' as line) from ({select})"
