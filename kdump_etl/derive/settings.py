"""The thresholds that views judge by: the one-row view `settings`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kdump_etl.errors import KdumpError
from kdump_etl.typed_files import amount_in, nearest, toml_of, typed_text, warn_once, with_plain_keys


@dataclass(frozen=True)
class Setting:
    name: str
    default: int | float
    doc: str


SETTINGS = (
    Setting(
        "history_runs",
        20,
        "How many earlier runs make the history of a case. Metrics, times and memory use twice as many.",
    ),
    Setting(
        "usual_job_runs",
        7,
        "A job is usual if it was in more than half of this many earlier runs. Only a usual job can be missing.",
    ),
    Setting("live_days", 14, "`kdump check` judges a series only if it ran within this many days of the newest run."),
    Setting("flaky_runs", 60, "How many runs kdump looks back to decide if a case is flaky."),
    Setting(
        "known_returns",
        2,
        "Some failures, NaNs and missing cases come and go. After one has come back this many times within "
        "`history_runs` runs, it does not fail the gate again.",
    ),
    Setting(
        "flaky_chance",
        0.001,
        "A flaky case is a regression when it fails too many times in a row to be chance. With 0.001, a case that "
        "fails 1 time in 5 must fail 5 times in a row.",
    ),
    Setting(
        "noise_factor",
        4.0,
        "A metric, time, memory size or tensor must change by about this many times its usual noise. Raise it to get "
        "fewer alarms.",
    ),
    Setting("slower_ratio", 0.015, "A time must grow by at least this share to be a regression. 0.015 means 1.5%."),
    Setting("slower_min_runs", 4, "A time is judged only when it has this many earlier runs."),
    Setting("slower_min_seconds", 0.05, "The duration of a case must also grow by at least this many seconds."),
    Setting(
        "slower_min_cycles", 5, "A span between two kernel timestamps must also grow by at least this many cycles."
    ),
    Setting(
        "slower_min_share",
        0.005,
        "A profiled kernel must also add at least this share to the time of all kernels in its profile.",
    ),
    Setting(
        "metric_ratio",
        0.01,
        "A benchmark's metric must get worse by at least this share to be a regression. 0.01 means 1%.",
    ),
    Setting("metric_min_runs", 4, "A metric is judged only when it has this many earlier runs."),
    Setting(
        "outlier_runs",
        4,
        "An outlier is a number that is bad in one run, and normal in the next. After this many runs with an "
        "outlier, a change of that size must last two runs to be a regression. With 0, every change must last two "
        "runs.",
    ),
    Setting(
        "memory_ratio",
        0.1,
        "The peak memory of a case must grow by at least this share to be a regression. 0.1 means 10%.",
    ),
    Setting(
        "leak_ratio", 0.02, "The memory that a case never frees must grow by at least this share to be a regression."
    ),
    Setting(
        "memory_min_runs",
        3,
        "Memory is judged only when it has this many earlier runs. Two runs are enough if their values are equal.",
    ),
    Setting(
        "memory_min_bytes",
        65536,
        "Peak memory, or memory that is never freed, must also grow by at least this many bytes.",
    ),
    Setting(
        "suspect_card_kernels",
        3,
        "A card is suspect when this many different kernels have faults on it, and on no other card.",
    ),
    Setting("suspect_card_days", 30, "The faults that make a card suspect must all happen within this many days."),
)

Values = dict[str, int | float]
DEFAULTS: Values = {setting.name: setting.default for setting in SETTINGS}
#: Keys that are no column of `settings`, and have readers of their own.
_READ_ELSEWHERE = ("metric", "tolerance", "rtol", "atol")


def stated_in(path: Path) -> dict[str, Any]:
    """All that `settings.toml` says; nothing if it does not exist."""
    try:
        return with_plain_keys(toml_of(typed_text(path.read_bytes())))
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise KdumpError(f"{path}: {error}") from None


def read_settings(path: Path) -> Values:
    """The defaults, overridden by the file."""
    stated = {name: value for name, value in stated_in(path).items() if name not in _READ_ELSEWHERE}
    try:
        return DEFAULTS | {name: _checked(name, value, path) for name, value in stated.items()}
    except ValueError as error:
        raise KdumpError(f"{path}: {error}") from None


def _checked(name: str, value: object, path: Path) -> int | float:
    if isinstance(value, dict):
        raise ValueError(f"remove the line [{name}]: settings stand at the top of the file, under no heading")
    if name not in DEFAULTS:
        raise ValueError(f"there is no setting {name!r}; the nearest is {nearest(name, [*DEFAULTS, *_READ_ELSEWHERE])}")
    number, whole = amount_in(value), isinstance(DEFAULTS[name], int)
    if number is None or (whole and not number.is_integer()):
        raise ValueError(f"{name} must be a {'whole ' * whole}number of 0 or more, not {value!r}")
    if whole and number >= 2**63:
        raise ValueError(f"{name} is too large: {value!r}")
    if name.endswith(("_ratio", "_share")) and not isinstance(value, str) and 2 <= number < 100:
        warn_once(f"{path}: {name} = {number:g} means {number:.0%}; for {number:g}%, write {number / 100:g}")
    return int(number) if whole else number


def unknown_key(key: str, known: Iterable[str]) -> ValueError:
    """For a key of a `[[metric]]` or `[[tolerance]]` entry."""
    if key in DEFAULTS:
        return ValueError(f"{key} is a setting for everything; move it to the top of the file, above all [[...]] lines")
    return ValueError(f"there is no key {key!r}; the nearest is {nearest(key, known)}")


def settings_select(values: Values) -> str:
    """The body of the view."""
    return "select " + ", ".join(
        f"{value!r}::{'BIGINT' if isinstance(DEFAULTS[name], int) else 'DOUBLE'} as {name}"
        for name, value in values.items()
    )
