"""The thresholds that views judge by: the one-row view `settings`."""

import difflib
import math
import tomllib
from dataclasses import dataclass
from pathlib import Path

from kdump_etl.errors import KdumpError


@dataclass(frozen=True)
class Setting:
    name: str
    default: int | float
    doc: str


SETTINGS = (Setting("history_runs", 20, "How many earlier runs of a case make up its history."),)

Values = dict[str, int | float]
DEFAULTS: Values = {setting.name: setting.default for setting in SETTINGS}


def read_settings(path: Path) -> Values:
    """The defaults, overridden by the file if it exists."""
    try:
        stated = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return DEFAULTS
    except ValueError as error:
        raise KdumpError(f"{path}: {error}") from None
    for name, value in stated.items():
        if name not in DEFAULTS:
            nearest = difflib.get_close_matches(name, DEFAULTS, n=1, cutoff=0)[0]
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
