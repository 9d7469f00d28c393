"""How soon the judge of metrics finds planted changes, and how often it cries wolf, beside Apache Otava.

python -m benchmarks.judge --seeds 0 4 --otava OTHER_VENV/bin/python
"""

import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from kdump_etl import Lake, ingest
from synth.metric_histories import HISTORY_NIGHTS, JUDGED_NIGHTS, Suite, generate_suite

_METRICS = 500
_CHANGES = ("step 7", "step 5", "step 3", "step 2", "creep", "outlier")
#: The rows of `regressions` of this kind, without the cost of the other kinds.
_NEW = """
select run_id, case_name from internal.metric_worse join internal.timeline using (line, step)
where since_run_id = run_id order by run_id
"""
#: For each metric, the nights on which an incident is new.
Alarms = list[list[int]]


def kdump_alarms(suites: list[Suite]) -> list[Alarms]:
    """Each suite is a series of one lake, so it is judged as a suite of its own size."""
    found: list[Alarms] = [[[] for _ in suite.changes] for suite in suites]
    with tempfile.TemporaryDirectory(prefix="kdump-bench-") as folder:
        for number, suite in enumerate(suites):
            ingest(suite.write(Path(folder, "drop"), f"s{number}"), Path(folder, "lake"), suite=str(number), jobs=1)
        rows = Lake(Path(folder, "lake")).sql(_NEW).fetchall()
    for run_id, case_name in rows:
        number, night = map(int, run_id.removeprefix("s").removesuffix(".csv").split("-"))
        if night >= HISTORY_NIGHTS:
            found[number][int(case_name.removeprefix("m"))].append(night)
    return found


def otava_alarms(suite: Suite, python: str, max_pvalue: float) -> Alarms:
    asked = {"values": suite.values.tolist(), "worse_ways": suite.worse_ways.tolist()}
    asked["first_only"] = [change not in ("quiet", "outlier") for change in suite.changes]
    answer = subprocess.run(
        [python, "-P", Path(__file__).with_name("otava_alarms.py")],
        input=json.dumps(asked | {"first_night": HISTORY_NIGHTS, "max_pvalue": max_pvalue}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return list(json.loads(answer.stdout))


def _figures(suites: list[Suite], alarms: list[Alarms]) -> Iterator[tuple[str, str]]:
    by_change = defaultdict(list)
    for suite, found in zip(suites, alarms, strict=True):
        for change, nights in zip(suite.changes, found, strict=True):
            by_change[change].append([night - HISTORY_NIGHTS + 1 for night in nights])
    false, quiet_nights = sum(map(len, by_change["quiet"])), len(by_change["quiet"]) * JUDGED_NIGHTS // _METRICS
    yield "False alarms in 20 quiet nights", f"{false * 20 / quiet_nights:.2f} ({false} in {quiet_nights})"
    for change in _CHANGES[:-1]:
        first = np.array([min(nights, default=np.inf) for nights in by_change[change]])
        shares = " / ".join(f"{np.mean(first <= night):.1%}" for night in (1, 3, JUDGED_NIGHTS))
        yield f"{change}: by night 1 / 3 / 20; median night", f"{shares}; {np.quantile(first, 0.5, method='lower'):.0f}"
    late = sum(any(night > 1 for night in nights) for nights in by_change["outlier"])
    yield "Outliers that alarm after their night", f"{late} of {len(by_change['outlier'])}"


@click.command(help=__doc__)
@click.option("--seeds", type=(int, int), default=(0, 4), help="The first seed, and the one after the last.")
@click.option(
    "--heavy-tails", is_flag=True, help="Student's t with three degrees of freedom, in place of normal noise."
)
@click.option("--otava", metavar="PYTHON", help="The Python of an environment that has apache-otava.")
@click.option("--pvalue", multiple=True, default=(0.001,), help="Otava's max_pvalue; may be repeated.")
def main(seeds: tuple[int, int], heavy_tails: bool, otava: str | None, pvalue: tuple[float, ...]) -> None:
    """Each seed gives three suites of 500 metrics. In one of them, each metric has a change."""
    plans = [["quiet"] * _METRICS] * 2 + [[_CHANGES[number % len(_CHANGES)] for number in range(_METRICS)]]
    suites = [
        generate_suite(seed * len(plans) + number, changes, has_heavy_tails=heavy_tails)
        for seed in range(*seeds)
        for number, changes in enumerate(plans)
    ]
    judges = {"kdump": kdump_alarms(suites)}
    for max_pvalue in pvalue if otava else ():
        judges[f"Otava, p = {max_pvalue:g}"] = [otava_alarms(suite, otava or "", max_pvalue) for suite in suites]
    columns = [dict(_figures(suites, alarms)) for alarms in judges.values()]
    click.echo(f"| | {' | '.join(judges)} |\n|---{'|---' * len(judges)}|")
    for name in columns[0]:
        click.echo(f"| {name} | {' | '.join(column[name] for column in columns)} |")


if __name__ == "__main__":
    main()
