"""The thresholds that views judge by: the one-row view `settings`."""

import difflib
import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kdump_etl.encoding import text_of
from kdump_etl.errors import KdumpError


@dataclass(frozen=True)
class Setting:
    name: str
    default: int | float
    doc: str


SETTINGS = (
    Setting("history_runs", 20, "How many earlier runs of a case make up its history. Numbers get twice as many."),
    Setting("usual_job_runs", 7, "A job is usual, and may be missing, if it came in most of this many earlier runs."),
    Setting("live_days", 14, "A series is live if it ran within this many days of the newest run."),
    Setting("flaky_runs", 60, "How many runs of a case are searched for signs that it is flaky."),
    Setting("known_returns", 2, "A fault, NaN or absence that came back this often in that history is not news again."),
    Setting("flaky_chance", 0.001, "A flaky case has broken once its run of failures is less likely than this."),
    Setting("noise_factor", 4.0, "A metric, time, size or tensor must move about this many times its usual spread."),
    Setting("slower_ratio", 0.015, "Least slowdown that counts, as a share of the usual time."),
    Setting("slower_min_runs", 4, "Earlier runs that a time needs before it is judged."),
    Setting("slower_min_seconds", 0.05, "Least slowdown of a test's duration that counts."),
    Setting("slower_min_cycles", 5, "Least slowdown of a span that counts."),
    Setting("slower_min_share", 0.005, "Least time that a kernel must add, as a share of all kernels of its profile."),
    Setting("metric_ratio", 0.01, "Least worsening of a metric that counts, as a share of its usual value."),
    Setting("metric_min_runs", 4, "Earlier runs that a metric needs before it is judged."),
    Setting("outlier_runs", 4, "After this many runs with one-night outliers of its size, a rise waits for a second."),
    Setting("memory_ratio", 0.1, "Least growth of a case's peak memory that counts, as a share of the usual peak."),
    Setting("leak_ratio", 0.02, "The same for the memory still live when its processes end."),
    Setting("memory_min_runs", 3, "Earlier runs that memory needs before it is judged. Two do if they are equal."),
    Setting("memory_min_bytes", 65536, "Least growth of either that counts."),
    Setting("suspect_card_kernels", 3, "Unrelated kernels that must fault on one card alone to make it suspect."),
    Setting("suspect_card_days", 30, "The days within which they must do so."),
)

Values = dict[str, int | float]
DEFAULTS: Values = {setting.name: setting.default for setting in SETTINGS}
#: Keys that are no column of `settings`, and have readers of their own.
_READ_ELSEWHERE = ("metric", "tolerance", "rtol", "atol")


def stated_in(path: Path) -> dict[str, Any]:
    """All that `settings.toml` says; nothing if it does not exist."""
    try:
        return tomllib.loads(text_of(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise KdumpError(f"{path}: {error}") from None


def read_settings(path: Path) -> Values:
    """The defaults, overridden by the file."""
    stated = {name: value for name, value in stated_in(path).items() if name not in _READ_ELSEWHERE}
    for name, value in stated.items():
        if name not in DEFAULTS:
            nearest = difflib.get_close_matches(name, [*DEFAULTS, *_READ_ELSEWHERE], n=1, cutoff=0)[0]
            raise KdumpError(f"{path}: there is no setting {name!r}; the nearest is {nearest}")
        whole = isinstance(DEFAULTS[name], int)
        if type(value) not in ((int,) if whole else (int, float)) or not math.isfinite(value) or value < 0:
            raise KdumpError(f"{path}: {name} must be a {'whole ' * whole}number of 0 or more, not {value!r}")
    return DEFAULTS | stated


def settings_select(values: Values) -> str:
    """The body of the view."""
    return "select " + ", ".join(
        f"{value!r}::{'BIGINT' if isinstance(DEFAULTS[name], int) else 'DOUBLE'} as {name}"
        for name, value in values.items()
    )
