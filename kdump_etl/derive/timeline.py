"""The rows of `internal.timeline`, for the code that decides what must be computed."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

#: The line on which a run follows a baseline that the user chose.
PINNED = "pinned"
STEPS = """
select
    line, step, run_id, is_pinned,
    'series ' || first(series) over (partition by line order by step), started_at::text
from internal.timeline join internal.run_order using (run_id)
order by line, step
"""


class Step(NamedTuple):
    line: str
    #: From 1.
    step: int
    run_id: str
    is_pinned: bool
    #: The line of the series whose history this line tells.
    origin: str
    started_at: str | None

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal on the pinned line and on the baseline's own, so that the two share their pieces."""
        return self[1:]


#: Stands for the one piece of a view that is stored whole.
ALL_RUNS = Step("", 0, "", False, "", None)


class Timeline:
    def __init__(self, steps: Iterable[Step]) -> None:
        self.lines: dict[str, list[Step]] = defaultdict(list)
        for step in steps:
            self.lines[step.line].append(step)
        self.series = {line: steps for line, steps in self.lines.items() if line != PINNED}
        #: Each run's step in its own series.
        self.of_run = {step.run_id: step for steps in self.series.values() for step in steps}

    def spans(self, steps: Iterable[Step], ahead: int) -> dict[str, slice]:
        """The stretch of each line that these steps lie in. What precedes it is their history."""
        numbers = defaultdict(list)
        for step in steps:
            if step == ALL_RUNS:
                return {line: slice(len(steps), len(steps)) for line, steps in self.series.items()}
            numbers[step.line].append(step.step)
            if step.line == PINNED:  # The pinned run also consults its own series.
                own = self.of_run[self.lines[PINNED][-1].run_id]
                numbers[own.line].append(own.step)
        return {line: slice(min(found) - 1, max(found) + ahead) for line, found in numbers.items()}
