"""The kinds of row in `problems`. These are the ones that any format meets; a decoder declares its own beside it."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["info", "warning", "error"]


@dataclass(frozen=True)
class Problem:
    """A kind of damage or doubt. Declaring one puts it in the reference."""

    code: str
    severity: Severity
    doc: str

    def __post_init__(self) -> None:
        if DECLARED.setdefault(self.code, self) != self:
            raise ValueError(f"problem code {self.code} is declared twice")


DECLARED: dict[str, Problem] = {}

TRUNCATED = Problem("truncated", "error", "The file ends inside a record. What came before it was loaded.")
MALFORMED = Problem("malformed", "error", "A record breaks its format. The records around it were loaded.")
UNKNOWN_DTYPE = Problem("unknown_dtype", "warning", "A tensor's type is unknown or in doubt; it is kept as raw bytes.")
OUT_OF_RANGE = Problem("value_out_of_range", "warning", "A number does not fit its column, and is stored as null.")
LINE_TOO_LONG = Problem("line_too_long", "error", "A line is longer than `--max-line-bytes`, and was left out.")
EMPTY = Problem("empty_file", "info", "The file has no bytes.")
UNRECOGNISED = Problem("unrecognised", "info", "The file is in no format that kdump reads, and was skipped.")
NUL_BYTES = Problem(
    "nul_bytes", "warning", "A text has NUL bytes, as a crash or log rotation leaves. The rest was read."
)
UNREADABLE = Problem("unreadable", "error", "The file or folder could not be opened. The next load tries again.")
DECODER_FAILED = Problem("decoder_failed", "error", "A bug in kdump stopped this file partway. Please report it.")
