"""The jobs of `data/nightlies`. Each is a module with `write(night)`, listed in `nightlies.JOBS`."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from synth import story


@dataclass(frozen=True)
class Night:
    #: From 1, as in `story`.
    number: int
    #: The run's root. A job writes a folder or an archive of its own into it.
    folder: Path
    started_at: datetime

    @property
    def cann(self) -> str:
        return "8.2.RC1" if self.number >= story.NEW_CANN_FROM else "8.1.RC1"
