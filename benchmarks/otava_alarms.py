"""Apache Otava's verdicts, night by night. It pins its own NumPy, so this runs in another environment.

Standard input has `values`, `worse_ways`, `first_night` and `max_pvalue` as JSON. Standard output gets, for each
metric, the nights on which Otava shows a change for the worse that it had not shown before. Where
`first_only` is true for a metric, the search ends at the first.
"""

import json
import sys
from importlib import import_module

#: Otava moves a change by a night or two as it sees more. That is not counted as a new alarm.
_SAME_CHANGE_NIGHTS = 5


def _alarm_nights(
    values: list[float], worse_way: int, first_only: bool, first_night: int, max_pvalue: float
) -> list[int]:
    compute = import_module("otava.analysis").compute_change_points
    known: list[int] = []
    nights = []
    for night in range(first_night - 1, len(values)):
        points, _ = compute(values[: night + 1], max_pvalue=max_pvalue)
        worse = [point.index for point in points if worse_way * (point.stats.mean_2 - point.stats.mean_1) > 0]
        if night >= first_night and any(all(abs(one - old) > _SAME_CHANGE_NIGHTS for old in known) for one in worse):
            nights.append(night)
            if first_only:
                break
        known += worse
    return nights


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    metrics = zip(asked["values"], asked["worse_ways"], asked["first_only"], strict=True)
    print(json.dumps([_alarm_nights(*metric, asked["first_night"], asked["max_pvalue"]) for metric in metrics]))
