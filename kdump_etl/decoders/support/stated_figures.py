"""Statistics that a tool wrote in place of a tensor's values, as columns of `tensors`."""

import math
from typing import Any

from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.problems import Problem

UNREADABLE_STATISTIC = Problem(
    "unreadable_statistic", "warning", "A value in a file of tensor statistics cannot be read, and is stored as null."
)

_FIGURES = ("min_value", "max_value", "mean_value", "l2_norm")


def stated_dtype(text: str) -> str | None:
    """None where the writer knew no type. Raises `ValueError` for one that we do not know."""
    if (name := dtype_named(text)) is None and "undefined" not in text.lower():
        raise ValueError
    return name


def finite_figures(stated: dict[str, Any]) -> dict[str, Any]:
    """Ours cover finite values only. So a figure that is not finite is left out, and shows in a count instead.

    Where the file gives no count, it becomes 1: there is at least that one.
    """
    row = stated | {name: None for name in _FIGURES if not math.isfinite(stated.get(name) or 0)}
    extremes = {value for name in ("min_value", "max_value") if (value := stated.get(name)) is not None}
    if stated.get("numel") == 0:
        return row | dict.fromkeys(_FIGURES)  # Writers leave the values that they started their search with.
    if any(map(math.isnan, extremes)):
        row["nan_count"] = row.get("nan_count") or 1
    if (infinities := sum(map(math.isinf, extremes))) and row.get("inf_count") is None:
        row |= {"inf_count": infinities, "neg_inf_count": int(-math.inf in extremes)}
    return row
