"""What a load keeps, and the limits on its input."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from kdump_etl.errors import KdumpError

#: From most lines kept to fewest. Events are kept at every level.
LOG_LEVELS = ("debug", "info", "warning", "error")
VALUES = ("all", "none")
#: `nightly` loads a run once its files have been left alone for this long.
SETTLE_S = 3.0
#: How long a replaced file stays in the lake, for the queries that listed it.
GRACE_S = 24 * 3600
#: For our own processes. Rows hold no cycles, and Python's default would have them searched again and again.
GC_THRESHOLD = 100_000
MOST_ATTEMPTS = 999


@dataclass(frozen=True)
class Limits:
    """The first three are for one run, the others for one file."""

    max_unpacked_bytes: int = 256 << 30
    max_nesting: int = 8
    max_files: int = 1_000_000
    max_line_bytes: int = 16 << 20
    max_records: int = 500_000


@dataclass(frozen=True)
class DecodeOptions:
    """The choices that decoders see."""

    log_level: str = "warning"
    keep_values: bool = True
    max_line_bytes: int = Limits.max_line_bytes
    #: Besides what looks like a failure, a console's lines are kept around a match of one of these.
    kept_patterns: tuple[str, ...] = ()
    max_records: int = Limits.max_records


#: The options that a run remembers, with their defaults.
_STAYING: dict[str, Any] = {
    "log_level": DecodeOptions.log_level,
    "values": "all",
    "case_pattern": None,
    "job_pattern": None,
}


@dataclass(frozen=True)
class LoadOptions:
    """What the user asked of a load. None means what the run was last loaded with, or else the default."""

    facts: dict[str, str] = field(default_factory=dict)
    log_level: str | None = None
    values: str | None = None
    case_pattern: str | None = None
    job_pattern: str | None = None
    #: The CI attempt that wrote these files. It is not inherited.
    attempt: int | None = None
    replace: bool = False
    limits: Limits = Limits()

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "LoadOptions":
        """From the arguments of a command, call or flow, which all name them alike."""
        from kdump_etl import facts  # Slow to import, and `--help` reads this module.

        stated = facts.stated({name: arguments[name] for name in facts.NAMES}, arguments["labels"] or {})
        limits = Limits(**{limit.name: arguments[limit.name] for limit in fields(Limits)})
        chosen = {name: arguments[name] for name in (*_STAYING, "attempt", "replace")}
        return cls(stated, limits=limits, **chosen)

    def __post_init__(self) -> None:
        for name, value, allowed in (("log_level", self.log_level, LOG_LEVELS), ("values", self.values, VALUES)):
            if value is not None and value not in allowed:
                raise KdumpError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
        for flag, text in (("--case-pattern", self.case_pattern), ("--job-pattern", self.job_pattern)):
            if text is not None:
                pattern(text, flag)
        if self.attempt is not None and not 1 <= self.attempt <= MOST_ATTEMPTS:
            raise KdumpError(f"attempt must be from 1 to {MOST_ATTEMPTS}, not {self.attempt!r}")

    def moves_rows(self, inherited: dict[str, Any]) -> bool:
        """Whether it names the jobs or cases of a stored run in another way."""
        return any(getattr(self, name) not in (None, inherited.get(name)) for name in ("case_pattern", "job_pattern"))

    def over(self, inherited: dict[str, Any]) -> dict[str, Any]:
        """The choices that stay with a run."""
        asked = {name: getattr(self, name) for name in _STAYING}
        return _STAYING | inherited | {name: value for name, value in asked.items() if value is not None}


def pattern(text: str, flag: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise KdumpError(f"{flag} {text!r} is not a valid regular expression: {error}") from None


def captured(regex: re.Pattern[str], text: str, group: str) -> str | None:
    """What a user's pattern picks out: the named group, else the first group, else the whole match."""
    match = regex.search(text)
    return match[group if group in regex.groupindex else min(regex.groups, 1)] if match else None
