"""Statistics that a tool wrote in place of a tensor's values, as columns of `tensors`."""

import math
from typing import Any

FIGURES = ("min_value", "max_value", "mean_value", "l2_norm")


def finite_figures(stated: dict[str, Any]) -> dict[str, Any]:
    """Ours cover finite values only. So a figure that is not finite is left out, and shows in a count instead.

    Where the file gives no count, it becomes 1: there is at least that one.
    """
    row = stated | {name: None for name in FIGURES if not math.isfinite(stated.get(name) or 0)}
    extremes = {value for name in ("min_value", "max_value") if (value := stated.get(name)) is not None}
    if stated.get("numel") == 0:
        return row | dict.fromkeys(FIGURES)  # Writers leave the values that they started their search with.
    if any(map(math.isnan, extremes)):
        row["nan_count"] = row.get("nan_count") or 1
    if (infinities := sum(map(math.isinf, extremes))) and row.get("inf_count") is None:
        row |= {"inf_count": infinities, "neg_inf_count": int(-math.inf in extremes)}
    return row
