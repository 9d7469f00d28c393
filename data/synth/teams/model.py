"""What happened in a team's CI, before it is written in any layout."""

import random
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from synth.logs import Fault
from synth.results import Result

#: All stories end on this night, so that all series of one lake are live.
LAST_NIGHT = datetime(2026, 6, 20, 16, tzinfo=UTC)
OPERATORS = (
    *("add", "argmax", "cast", "clamp", "concat", "conv", "cumsum", "dropout", "erf", "flip", "gather", "gelu"),
    *("matmul", "norm", "pool", "rope", "scatter", "softmax", "sort", "split", "tile", "topk", "tril", "where"),
)
MESSAGES = (
    "AssertionError: results differ from the reference",
    "ValueError: the output has too many axes",
    "RuntimeError: no tiling for this shape",
    "KeyError: 'scale'",
    "TypeError: forward() got an unexpected keyword argument 'mask'",
)
_AREAS = ("serving", "quant", "vision", "speech", "lora", "embed", "kernels", "graph")
_CHIPS = {"910b": "910B3", "310p": "310P3", "910a": "910PremiumA"}
#: In each layout: the runners, and the ways in which their results are kept.
_KEPT = {
    "folders": (
        *(("pytest", kept) for kept in ("console", "console", "both", "report")),
        *((runner, kept) for runner in ("gtest", "ctest") for kept in ("console", "report")),
        ("unittest", "console"),
    ),
    "vllm-ascend": (("pytest", "console"),),
    "torch_npu": (("pytest", "report"),),
    "sglang": (("pytest", "console"), ("unittest", "console")),
    "ops-test-kit": (("kit", "report"),),
}


class Unsuited(Exception):
    """The event cannot happen to this team, such as a cancellation where no CI log is kept."""


@dataclass
class Job:
    """One job on one night."""

    name: str
    soc: str
    host: str
    runner: str
    #: `console`, `report` or `both`.
    kept: str
    #: `github`, `gitlab`, `jenkins`, or '' where only the script's own output is kept.
    service: str
    tests: list[Result]
    #: Shards, or the nodes of a job that runs every test on each.
    parts: int = 1
    cann: str = "8.2.RC1"
    #: What follows the tests (see `services`), or where the console stops: `in_a_test` or `before_totals`.
    ending: str = "result"
    is_verbose: bool = True
    #: A quirk of the runner: `suite_setup`, `not_built`, `collection_error` or `dist_each`.
    quirk: str = ""
    fault: Fault | None = None
    has_exception_dump: bool = False
    #: The nodes on which failures show; all if empty.
    failing_nodes: tuple[int, ...] = ()
    lost_parts: tuple[int, ...] = ()
    conclusion: str = ""
    #: What happens to each file of results on its way to the disk.
    damage: Callable[[bytes], bytes] | None = None
    is_archive_cut: bool = False

    @property
    def has_console(self) -> bool:
        return self.kept != "report"

    def change(self, name: str, **changes: Any) -> None:
        self.tests = [replace(test, **changes) if test.test_id == name else test for test in self.tests]


@dataclass
class Night:
    number: int
    started_at: datetime
    jobs: list[Job]
    branch: str = "main"
    #: The jobs that CI ran again.
    rerun: list[Job] = field(default_factory=list)
    benchmark_passes: bool = True

    def job(self, name: str) -> Job:
        return next(job for job in self.jobs if job.name == name)


@dataclass
class Story:
    seed: int
    dice: random.Random
    layout: str
    nights: list[Night]
    #: The entries of `known_issues.toml`.
    known_issues: list[dict[str, str]] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    is_broken: bool = False
    has_numbered_jobs: bool = False
    #: The names of jobs that an event has chosen.
    taken: set[str] = field(default_factory=set)

    @property
    def suite(self) -> str:
        return f"team-{self.seed}"

    @property
    def tonight(self) -> Night:
        return self.nights[-1]

    def pick(self, suits: Callable[[Job], object] = lambda job: True) -> Job:
        """One of tonight's jobs that no other event has touched."""
        free = [job for job in self.tonight.jobs if job.name not in self.taken and suits(job)]
        if not free:
            raise Unsuited
        job = self.dice.choice(free)
        self.taken.add(job.name)
        return job

    def test_of(self, job: Job) -> str:
        return self.dice.choice([test.test_id for test in job.tests if test.outcome == "passed"])

    def every_night(self, job: Job) -> list[Job]:
        return [found for night in self.nights for found in night.jobs if found.name == job.name]

    def add_pull_request(self) -> Night:
        """A run of a few of the tests, two hours after the night."""
        if self.layout == "ops-test-kit":
            raise Unsuited
        jobs = deepcopy(self.dice.sample(self.tonight.jobs, self.dice.randint(1, 2)))
        for job in jobs:
            failing = [test for test in job.tests if test.outcome != "passed"]
            job.tests, job.parts = [*failing, *[test for test in job.tests if test not in failing][:2]], 1
        night = Night(self.tonight.number + 1, self.tonight.started_at + timedelta(hours=2), jobs, "fix-tiling")
        self.nights.append(night)
        return night


@dataclass(frozen=True)
class Load:
    """One `kdump ingest`."""

    paths: tuple[Path, ...]
    run_id: str
    branch: str
    attempt: int | None = None


def letters(number: int) -> str:
    """A number as a word, which no rule on job names takes for a shard or a date."""
    return "".join("bdfghklmnz"[int(digit)] for digit in str(number))


def ordinary_story(seed: int, dice: random.Random, layout: str) -> Story:
    """Three to six quiet nights. Jobs share test ids, as the cells of a matrix do."""
    names = dice.sample(OPERATORS, 8)
    service = dice.choice(("github", "gitlab", "jenkins")) if layout == "folders" else ""
    jobs = []
    for area in dice.sample(_AREAS, 1 if layout == "ops-test-kit" else dice.randint(2, 4)):
        chip, (runner, kept) = dice.choice(sorted(_CHIPS)), dice.choice(_KEPT[layout])
        tests = [Result(name, duration_s=dice.uniform(2, 20)) for name in names[: dice.randint(4, 8)]]
        parts = dice.randint(1, 2) if layout in ("vllm-ascend", "torch_npu", "sglang") else 1
        jobs.append(Job(f"{area}{letters(seed)}-{chip}", _CHIPS[chip], "", runner, kept, service, tests, parts))
    count = dice.randint(3, 6)
    nights = [Night(index, LAST_NIGHT - timedelta(days=count - 1 - index), deepcopy(jobs)) for index in range(count)]
    for job in (job for night in nights for job in night.jobs):
        job.host = f"npu-rack-{dice.randrange(10, 99)}"
        job.tests = [replace(test, duration_s=round(test.duration_s * dice.gauss(1, 0.02), 2)) for test in job.tests]
    return Story(seed, dice, layout, nights)
