"""How many planted incidents the gate finds on their first night, and how often it cries wolf.

python -m benchmarks.gate --seeds 100 110
"""

import random
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import click

from kdump_etl import Lake, ingest
from synth.history import History, Noise, write_history

NOISES = {
    "usual": Noise(),
    "one-launch": Noise(launches=1, launch_outliers=0.02, least_outlier=1.03, most_outlier=1.08),
    "lone-outliers": Noise(lone_outliers=0.01),
    "noisy": Noise(spread=0.08),
}


@dataclass
class Score:
    planted: Counter[str] = field(default_factory=Counter)
    first_night: Counter[str] = field(default_factory=Counter)
    later: Counter[str] = field(default_factory=Counter)
    #: Every row that is not the first report of an incident, whichever night it falls on.
    false_rows: Counter[str] = field(default_factory=Counter)
    nights: int = 0
    quiet_nights: int = 0
    false_on_quiet_nights: int = 0

    def add(self, history: History, rows: list[tuple[str, str, str]]) -> None:
        """Score rows of run, kind and case. A night is quiet if no incident begins in it."""
        left = Counter(rows)
        for incident in history.incidents:
            runs = history.run_ids[incident.runs.start : incident.runs.stop]
            self.planted[incident.kind] += 1
            if found := next((run for run in runs if left[run, incident.kind, incident.case_name]), None):
                (self.first_night if found == runs[0] else self.later)[incident.kind] += 1
                left[found, incident.kind, incident.case_name] -= 1
            if incident.kind in ("new_fault", "fault_back"):  # The test fails too.
                left[runs[0], "case_failed", incident.case_name] -= 1
        quiet = set(history.run_ids) - {history.run_ids[incident.runs.start] for incident in history.incidents}
        self.nights += len(history.run_ids)
        self.quiet_nights += len(quiet)
        self.false_rows.update(kind for _, kind, _ in left.elements())
        self.false_on_quiet_nights += sum(run in quiet for run, _, _ in left.elements())


def load_and_judge(folder: Path, seed: int) -> list[tuple[str, str, str]]:
    """Load the nights under `folder/drop` out of order, and return the run, kind and case of each regression."""
    nights = sorted((folder / "drop").iterdir())
    random.Random(seed).shuffle(nights)
    for night in nights:  # One call would sort them again.
        ingest(night, folder / "lake", jobs=1)
    return Lake(folder / "lake").sql("select run_id, kind, case_name from regressions").fetchall()


@click.command(help=__doc__)
@click.option("--seeds", type=(int, int), default=(100, 110), help="The first seed, and the one after the last.")
@click.option("--nights", default=60)
@click.option("--cases", default=24)
@click.option("--incidents", default=2, help="Of each kind, for every 60 nights.")
@click.option("--noise", type=click.Choice(list(NOISES)), default="usual")
def main(seeds: tuple[int, int], nights: int, cases: int, incidents: int, noise: str) -> None:
    score = Score()
    for seed in range(*seeds):
        with tempfile.TemporaryDirectory() as name:
            history = write_history(
                Path(name, "drop"), seed=seed, nights=nights, cases=cases, noise=NOISES[noise], incidents=incidents
            )
            score.add(history, load_and_judge(Path(name), seed))
    print(f"{'kind':<14} {'planted':>8} {'first night':>12} {'later':>6} {'false rows':>11}")
    for kind, planted in sorted(score.planted.items()):
        print(
            f"{kind:<14} {planted:>8} {score.first_night[kind]:>12} {score.later[kind]:>6} {score.false_rows[kind]:>11}"
        )
    print(f"found on the first night: {score.first_night.total() / score.planted.total():.1%}")
    print(f"false rows: {score.false_on_quiet_nights} in {score.quiet_nights} quiet nights;", end=" ")
    print(f"{score.false_rows.total()} in all {score.nights}")


if __name__ == "__main__":
    main()
