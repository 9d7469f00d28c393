"""One query makes the pieces of several steps: which steps go together, and how their rows are told apart."""

from collections.abc import Iterator, Sequence

from kdump_etl.derive.literals import values
from kdump_etl.derive.pieces import PIECE_NO
from kdump_etl.derive.source import Content
from kdump_etl.derive.timeline import ALL_RUNS, Step

#: One query takes runs until their inputs have this many rows.
ROWS_PER_QUERY = 250_000
#: Each query on a history reads again what it remembers of the earlier ones, so each takes twice the rows, up to this.
_MOST_ROWS_PER_QUERY = 1_000_000


def batches(steps: list[Step], inputs: Sequence[Sequence[Content]], *, spans_runs: bool) -> Iterator[list[Step]]:
    """Few enough runs at a time that a year needs no more memory than a week. Each input has a content per step."""
    start, rows, most_rows = 0, 0, ROWS_PER_QUERY
    for place in range(len(steps)):
        added = sum(contents[place].rows for contents in inputs)
        if place > start and rows + added > most_rows:
            yield steps[start:place]
            start, rows = place, 0
            most_rows = min(2 * most_rows, _MOST_ROWS_PER_QUERY) if spans_runs else most_rows
        rows += added
    yield steps[start:]


def numbered_rows(view: str, steps: list[Step], *, is_on_timeline: bool) -> str:
    """The SELECT of the view's rows at these steps, each with its step's place in the list."""
    if steps == [ALL_RUNS]:
        return f"select 0 as {PIECE_NO}, * from {view}"
    numbered = f"select {PIECE_NO}, made.* from {view} as made"
    if not is_on_timeline:
        wanted = values((number, step.run_id) for number, step in enumerate(steps))
        return f"{numbered} join {wanted} wanted ({PIECE_NO}, run_id) using (run_id)"
    wanted = values((number, step.line, step.step) for number, step in enumerate(steps))
    return (
        f"{numbered} join {wanted} wanted ({PIECE_NO}, line, step) using (line, step)"
        f" where made.step >= {min(step.step for step in steps)}"  # It lets DuckDB leave earlier rows out sooner.
    )
