"""A load's progress on standard error: a bar on a terminal, and plain lines everywhere."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from kdump_etl.intake.names import as_text
from kdump_etl.load.progress import Progress
from kdump_etl.load.result import RunResult, run_line
from kdump_etl.wording import terminal_text

if TYPE_CHECKING:
    import rich.progress

_HEARTBEAT_S = 30


def _bar() -> "rich.progress.Progress":
    from rich import progress as bars  # A load in CI does not wait for this import.
    from rich.console import Console

    return bars.Progress(
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
    )


class ShownProgress(Progress):
    def __init__(self, doing: str = "looking for changes") -> None:
        self.results: list[RunResult] = []
        self.conclusion = ""
        self._bar = _bar() if sys.stderr.isatty() else None
        if self._bar:
            self._bar.add_task(doing, total=None)
        self._run_count, self._runs_done = 0, 0.0
        self._said_at = time.monotonic()

    def __enter__(self) -> "ShownProgress":
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def passed_over(self, entries: list[Path]) -> None:
        if entries:
            more = f" and {len(entries) - 5:,} more" if len(entries) > 5 else ""
            self._say(
                f"skipped, because they are not runs: {', '.join(as_text(entry.name) for entry in entries[:5])}{more}"
            )

    def concluded(self, results: list[RunResult], text: str) -> None:
        self.results, self.conclusion = results, text

    def expect(self, run_count: int) -> None:
        self._run_count = run_count
        if self._bar:
            self._bar.update(self._bar.task_ids[0], total=run_count, description="loading")
        self._said_at = time.monotonic()  # A slow start of Prefect is no slow load.

    def advance(self, run_id: str, share: float) -> None:
        self._runs_done += share
        if self._bar:
            self._bar.update(self._bar.task_ids[0], advance=share, description=terminal_text(run_id))
        elif time.monotonic() - self._said_at > _HEARTBEAT_S:
            self._say(f"{run_id}: loading, {self._runs_done / max(self._run_count, 1):.0%} of all done")

    def finished(self, result: RunResult) -> None:
        if result.error:
            self._say(f"kdump: {result.run_id}: {result.error}")
        # A year of unchanged runs would bury tonight's.
        if result.status in ("loaded", "waiting") or result.notes:
            self._say(run_line(result))
        for note in result.notes:
            self._say(f"  {note}")

    def _say(self, line: str) -> None:
        self._said_at = time.monotonic()
        print(terminal_text(line), file=sys.stderr, flush=True)
