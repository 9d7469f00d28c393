"""The `[[metric]]` entries of `settings.toml`, as the view `internal.metric_rules`."""

from pathlib import Path
from typing import Any

from kdump_etl.derive.catalog import view_statement
from kdump_etl.derive.literals import quote
from kdump_etl.derive.settings import stated_in, unknown_key
from kdump_etl.errors import KdumpError
from kdump_etl.typed_files import amount_in, keyword

#: Each key that chooses metrics, and its column.
_PATTERNS = {"name": "metric_pattern", "case": "case_pattern", "job": "job_pattern"}
_KEYS = (*_PATTERNS, "better", "threshold")
_DIRECTIONS = ("higher", "lower", "neither")


def metric_rules_view(folder: Path) -> str:
    path = folder / "settings.toml"
    listed = stated_in(path).get("metric", [])
    selects = [_select(0, {}) + " where false"]
    for number, entry in enumerate(listed if isinstance(listed, list) else [listed], 1):
        try:
            selects.append(_select(number, _checked(entry)))
        except ValueError as error:
            raise KdumpError(f"{path}: metric {number}: {error}") from None
    return view_statement("internal.metric_rules", " union all ".join(selects))


def _select(number: int, entry: dict[str, Any]) -> str:
    patterns = ", ".join(f"{quote(entry.get(key, ''))} as {column}" for key, column in _PATTERNS.items())
    better = quote(keyword(entry["better"])) if "better" in entry else "null"
    threshold = entry.get("threshold", "null")
    return f"select {number} as rule_no, {patterns}, {better}::varchar as better, {threshold}::double as threshold"


def _checked(entry: Any) -> dict[str, Any]:
    if not isinstance(entry, dict) or any(isinstance(value, dict) for value in entry.values()):
        raise ValueError('write it as a line [[metric]], then name = "..." and better = "lower"')
    checked = dict(entry)
    for key, value in entry.items():
        if key not in _KEYS:
            raise unknown_key(key, _KEYS)
        if key == "threshold":
            checked[key] = amount_in(value)
            if checked[key] is None:
                raise ValueError(f"threshold must be a share of the usual value, such as 0.05, not {value!r}")
        elif not isinstance(value, str):
            raise ValueError(f"{key} must be one text in quotes, not {value!r}")
        elif key == "better" and keyword(value) not in _DIRECTIONS:
            raise ValueError(f"better must be higher, lower or neither, not {value!r}")
    if not entry.keys() - _PATTERNS.keys():
        raise ValueError("it gives neither better nor threshold; add one of them")
    return checked
