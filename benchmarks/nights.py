"""How many broken nights the gate passes, and how many healthy ones it fails, on generated teams.

python -m benchmarks.nights --seeds 0 100
"""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from kdump_etl import ingest
from kdump_etl.answers.gate.policy import Policy, check
from kdump_etl.answers.gate.verdict import Verdict
from kdump_etl.derive.opening import open_session
from synth.teams import BREAKS, UPSETS, Story, draw_story, write_story

_STORIES_PER_LAKE = 70


class Judged(NamedTuple):
    story: Story
    #: None if the gate did not judge the last night at all.
    verdict: Verdict | None

    @property
    def is_right(self) -> bool:
        return self.verdict is not None and self.verdict.passed != self.story.is_broken

    def __str__(self) -> str:
        story, said = self.story, "not judged"
        if verdict := self.verdict:
            reasons = [*(f"{row.kind} {row.case_name}: {row.detail}" for row in verdict.new), *verdict.errors]
            said = "; ".join(reasons[:3]) or "passed"
        return f"seed {story.seed}, {story.layout}, {' + '.join(story.events)}: {said}"


def judge_stories(folder: Path, stories: Sequence[Story]) -> Iterator[Judged]:
    """Each story is a suite of one lake. No flag says how it is laid out, or which night is the last."""
    lake, last_runs = folder / "lake", {}
    for story in stories:
        for load in write_story(folder / story.suite, story):
            run_id = load.run_id if load.attempt else None
            ingest(load.paths, lake, run_id=run_id, attempt=load.attempt, suite=story.suite, branch=load.branch, jobs=1)
            last_runs[story.seed] = load.run_id
    entries = [entry for story in stories for entry in story.known_issues]
    lines = [line for entry in entries for line in ("[[issue]]", *(f"{k} = {json.dumps(v)}" for k, v in entry.items()))]
    (lake / "known_issues.toml").write_text("\n".join(lines))
    session = open_session(lake)
    nightly = {verdict.run_id: verdict for verdict in check(session, None, Policy())}
    for story in stories:
        run_id = last_runs[story.seed]
        if story.tonight.branch == "main":
            yield Judged(story, nightly.get(run_id))
        else:
            yield Judged(story, check(session, run_id, Policy(against="main"))[0])


@click.command(help=__doc__)
@click.option("--seeds", type=(int, int), default=(0, 100), help="The first seed, and the one after the last.")
@click.option("--event", "events", multiple=True, type=click.Choice([*BREAKS, *UPSETS]), help="Only these, in turn.")
@click.option("--keep", type=click.Path(path_type=Path), help="A new folder in which to keep the nights and lakes.")
def main(seeds: tuple[int, int], events: tuple[str, ...], keep: Path | None) -> None:
    stories = [draw_story(seed, events[seed % len(events)] if events else None) for seed in range(*seeds)]
    counts: Counter[tuple[str, bool, bool]] = Counter()
    for first in range(0, len(stories), _STORIES_PER_LAKE):
        with tempfile.TemporaryDirectory() as scratch:
            for judged in judge_stories((keep or Path(scratch)) / str(first), stories[first:][:_STORIES_PER_LAKE]):
                counts.update(
                    (layout, judged.story.is_broken, judged.is_right) for layout in (judged.story.layout, "all")
                )
                if not judged.is_right:
                    print(judged)
    print("| Layout | Broken nights that passed | Healthy nights that failed |\n|---|---|---|")
    for layout in sorted({layout for layout, _, _ in counts}, key=lambda layout: (layout == "all", layout)):
        wrong, right = (
            [counts[layout, is_broken, is_right] for is_broken in (True, False)] for is_right in (False, True)
        )
        print(f"| {layout} | {wrong[0]} of {wrong[0] + right[0]} | {wrong[1]} of {wrong[1] + right[1]} |")


if __name__ == "__main__":
    main()
