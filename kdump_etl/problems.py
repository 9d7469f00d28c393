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
MALFORMED = Problem("malformed", "error", "A record does not follow its format. The records around it were loaded.")
UNKNOWN_DTYPE = Problem(
    "unknown_dtype", "warning", "The type of a tensor is unknown or uncertain. The tensor is kept as raw bytes."
)
OUT_OF_RANGE = Problem("value_out_of_range", "warning", "A number does not fit its column, and is stored as null.")
LINE_TOO_LONG = Problem("line_too_long", "error", "A line is longer than `--max-line-bytes`, and was left out.")
TOO_MANY_RECORDS = Problem(
    "too_many_records", "error", "A file has more results or values than `--max-records` allows. They were left out."
)
EMPTY = Problem("empty_file", "info", "The file is empty.")
UNRECOGNISED = Problem("unrecognised", "info", "The file is in no format that kdump reads, and was skipped.")
NUL_BYTES = Problem(
    "nul_bytes",
    "warning",
    "A text file has NUL bytes, as after a crash or a log rotation. The text around them was read.",
)
UNREADABLE = Problem("unreadable", "error", "The file or folder could not be opened. The next load tries again.")
DECODER_FAILED = Problem(
    "decoder_failed", "error", "A bug in kdump stopped the reading of this file. Please report it."
)
