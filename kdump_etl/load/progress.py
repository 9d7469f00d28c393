"""Who hears how a load is going."""

from contextvars import ContextVar
from pathlib import Path

from kdump_etl.load.result import RunResult


class Progress:
    """Hears how a load is going. This one keeps it to itself."""

    def expect(self, run_count: int) -> None:
        """This many runs have changed."""

    def advance(self, run_id: str, share: float) -> None:
        """Another share of a run is decoded. It may be called from any thread."""

    def finished(self, result: RunResult) -> None:
        """A run's load has ended."""

    def passed_over(self, entries: list[Path]) -> None:
        """These entries of a drop folder are no runs."""

    def concluded(self, results: list[RunResult], text: str) -> None:
        """A pass over a drop folder has ended, with this to say."""


_LISTENER: ContextVar[Progress] = ContextVar("listener")


def listen(progress: Progress) -> None:
    """For a flow, which cannot take it as a parameter: those are sent to the server and pickled for workers."""
    _LISTENER.set(progress)


def listener() -> Progress:
    return _LISTENER.get(Progress())
