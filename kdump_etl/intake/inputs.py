"""One input of a run: a file to decode, or the reason why there is none."""

from dataclasses import dataclass, replace
from functools import lru_cache

from kdump_etl.intake.cases import Folder
from kdump_etl.problems import Problem

LINK = Problem(
    "link_skipped",
    "info",
    "A link was not followed. The file that it points to is in the run, and is loaded under its own name.",
)
SPECIAL_FILE = Problem(
    "special_file",
    "warning",
    "The path is a pipe, a socket or a device. Or it is a link that loops, or points outside the run. It was not read.",
)
DAMAGED_ARCHIVE = Problem(
    "damaged_archive", "error", "An archive is cut or corrupt. The files that could be read from it were loaded."
)
OVER_LIMIT = Problem(
    "over_limit",
    "error",
    "An archive is over a limit, and was not loaded. The message names the flag that raises the limit.",
)


@dataclass(slots=True)
class Input:
    """It is never changed. A frozen one would take several times as long to make."""

    part: str
    folders: tuple[Folder, ...]
    name: str
    #: Where its bytes lie, or would have.
    path: str
    #: Only this many bytes are read, even if the file is still growing.
    size_bytes: int | None = None
    #: Set if there is nothing to decode.
    problem: Problem | None = None
    #: The problem's message. Without a problem: why the file was decompressed only in part.
    message: str = ""
    #: The steps that lead to the run's root, where that lies in an inner archive.
    above: tuple[Folder, ...] = ()
    #: Which run of its CI job wrote it.
    attempt: int = 1

    @property
    def source(self) -> str:
        return _steps(self.above + self.folders)[0] + self.name

    @property
    def archive_steps(self) -> tuple[int, ...]:
        return _steps(self.above + self.folders)[1]

    def instead(self, problem: Problem, message: str) -> "Input":
        return replace(self, problem=problem, message=message)


@lru_cache(maxsize=1 << 12)
def _steps(folders: tuple[Folder, ...]) -> tuple[str, tuple[int, ...]]:
    """The path through these folders, and which of them are archives."""
    return "".join(f"{name}/" for name, _ in folders), tuple(n for n, (_, packed) in enumerate(folders) if packed)
