"""The key of a piece: a digest of all that it is made from.

That is the view's SQL, the team's files that it reads, and the rows of its inputs:

- stored per run: those of that run;
- stored per step: those of that run and of all before it on its line;
- stored whole: those of all runs.

So nothing is ever invalidated. A piece that has the key is right, and any other is not looked at.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import duckdb

from kdump_etl.derive.catalog import PER_RUN, STORED_TABLES, WHOLE, Catalog
from kdump_etl.derive.config import RELATIONS, Config
from kdump_etl.derive.pieces import digest_of
from kdump_etl.derive.source import Content
from kdump_etl.derive.timeline import Step, Timeline
from kdump_etl.tables.model import no_rows

#: Raise it when a change to this package alters what a piece holds.
_PIECE_FORMAT = 1
#: Gives an input's content at each of some steps.
Contents = Callable[[str, Sequence[Step]], list[Content]]


class Keys:
    def __init__(self, catalog: Catalog, config: Config, contents: Contents) -> None:
        self._catalog, self._config, self._contents = catalog, config, contents
        self._of_code: dict[str, str] = {}

    def of_code(self, name: str) -> str:
        if name not in self._of_code:
            if definition := self._catalog.definitions.get(name):
                own: object = definition.parameters, definition.body, definition.tags
            else:
                own = self._config[name] if name in RELATIONS else no_rows(STORED_TABLES[name])
            below = [self.of_code(other) for other in self._catalog.reads[name]]
            self._of_code[name] = digest_of(_PIECE_FORMAT, duckdb.__version__, name, own, below)
        return self._of_code[name]

    def of_pieces(self, name: str, steps: Sequence[Step], timeline: Timeline) -> list[str]:
        code, inputs, scope = self.of_code(name), self._catalog.inputs(name), self._catalog.scopes[name]
        if scope == PER_RUN:
            return [digest_of(code, step.run_id, digests) for step, digests in self._digests(inputs, steps)]
        ahead = self._catalog.steps_ahead(name)
        spans = timeline.spans(steps, ahead)
        chains = self.chains(code, inputs, {line: timeline.lines[line][: span.stop] for line, span in spans.items()})
        if scope == WHOLE:
            return [digest_of(code, [chain[-1] for chain in chains.values()])]

        def through(step: Step) -> list[str]:
            return chains[step.line][step.step : step.step + ahead + 1]

        return [digest_of(through(step), step.is_pinned and through(timeline.of_run[step.run_id])) for step in steps]

    def chains(self, seed: str, inputs: Sequence[str], lines: Mapping[str, Sequence[Step]]) -> dict[str, list[str]]:
        """For each line, a list whose item N stands for the inputs' rows at the first N steps."""
        chains = {line: [seed] for line in lines}
        for step, digests in self._digests(inputs, [step for steps in lines.values() for step in steps]):
            chains[step.line].append(digest_of(chains[step.line][-1], step.identity, digests))
        return chains

    def _digests(self, inputs: Sequence[str], steps: Sequence[Step]) -> Iterator[tuple[Step, list[str]]]:
        columns = [self._contents(name, steps) for name in inputs]
        return ((step, [column[place].digest for column in columns]) for place, step in enumerate(steps))
