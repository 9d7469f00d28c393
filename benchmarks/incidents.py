"""How often the incidents of a generated night are its planted causes.

python -m benchmarks.incidents --seeds 100 140
"""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from kdump_etl import Lake, ingest
from synth.incident_nights import BAD_NIGHTS, Series, write_series

CHECKS = ("count", "members", "same ids", "statuses")


def faults_of(lake: Lake, all_series: list[Series]) -> Iterator[tuple[Series, list[str]]]:
    """Each series, and those of `CHECKS` that its incidents fail."""
    states: dict[str, dict[str, str]] = defaultdict(dict)
    for run_id, incident_id, status in lake.sql("select run_id, incident_id, status from incidents").fetchall():
        states[run_id][incident_id] = status
    members: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    query = "select run_id, job, case_name, incident_id from regressions where kind not in ('new_fault', 'new_failure')"
    for run_id, job, case_name, incident_id in lake.sql(query).fetchall():
        members[run_id][job, case_name.rpartition("::")[2]] = incident_id

    for series in all_series:
        first, second = (series.run_ids[night] for night in BAD_NIGHTS)
        found = [
            {
                members[first].get((job, test.rpartition("::")[2])) or members[first].get((job, ""))
                for job, test in cause.tests
            }
            for cause in series.causes
        ]
        # Nothing shows a card to be well again.
        fixable = {
            key for cause, ids in zip(series.causes, found, strict=True) if cause.kind != "bad_card" for key in ids
        }
        statuses = [set(states[run_id].values()) for run_id in series.run_ids[:-1]]
        passes = (
            len(states[first]) == len(series.causes),
            all(len(ids) == 1 for ids in found) and len(set().union(*found) - {None}) == len(found),
            states[first].keys() == states[second].keys(),
            statuses == [set(), set(), {"new"}, {"ongoing"}]
            and states[series.run_ids[-1]] == dict.fromkeys(fixable, "fixed"),
        )
        yield series, [check for check, is_right in zip(CHECKS, passes, strict=True) if not is_right]


@click.command(help=__doc__)
@click.option("--seeds", type=(int, int), default=(100, 120), help="The first seed, and the one after the last.")
@click.option("--tests", default=600)
@click.option("--keep", type=click.Path(path_type=Path), help="A new folder in which to leave the nights and the lake.")
def main(seeds: tuple[int, int], tests: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as name:
        drop, lake = (keep or Path(name)) / "drop", (keep or Path(name)) / "lake"
        all_series = [write_series(drop, f"s{seed}", seed=seed, tests=tests) for seed in range(*seeds)]
        ingest(sorted(drop.iterdir()), lake, jobs=1)
        misses: Counter[str] = Counter()
        for series, failed in faults_of(Lake(lake), all_series):
            misses.update(failed)
            if failed:
                kinds = ", ".join(cause.kind for cause in series.causes)
                click.echo(f"{series.run_ids[BAD_NIGHTS[0]]}: wrong {', '.join(failed)}; planted {kinds}")
    causes = [cause for series in all_series for cause in series.causes]
    click.echo(f"{len(all_series)} series, {len(causes)} causes, {sum(len(cause.tests) for cause in causes)} tests")
    for check in CHECKS:
        click.echo(f"{check:<10} right in {len(all_series) - misses[check]}")


if __name__ == "__main__":
    main()
