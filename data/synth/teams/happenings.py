"""What broken and healthy nights are both made of."""

from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

from synth import logs
from synth.teams.model import MESSAGES, Job, Night, Story, Unsuited
from synth.teams.runners import test_id


def require(condition: object) -> None:
    if not condition:
        raise Unsuited


def fail(story: Story, job: Job, *, nights: int = 1, outcome: str = "failed") -> tuple[str, str]:
    """One of the job's tests fails on its last nights, or on all for 0. Returns its name and message."""
    name, message = story.test_of(job), story.dice.choice(MESSAGES)
    for each in story.every_night(job)[-nights:]:
        each.change(name, outcome=outcome, message=message)
    return name, message


def fault(story: Story, job: Job) -> None:
    name = story.test_of(job)
    job.fault = logs.Fault(f"{name.title()}_{story.dice.randbytes(16).hex()}_high_performance_1", task_id=41)
    message, _, rest = logs.console_fault(job.fault, 4000 + story.tonight.number, story.tonight.started_at).partition(
        "\n"
    )
    job.change(name, outcome="failed", message=message, traceback=rest)


def know(story: Story, job: Job, name: str, message: str, /, **more: str) -> None:
    """An entry for a failure. It gives a part of the message, as people do."""
    entry = {"case": test_id(job, name), "job": f"*{job.name}*", "message": f"*{message.partition(': ')[2]}*"}
    story.known_issues.append(entry | {"link": "https://example.org/issues/41"} | more)


def has_messages(job: Job) -> bool:
    return job.runner != "kit"


def healthy_copy(job: Job) -> Job:
    return replace(job, tests=[replace(test, outcome="passed") for test in job.tests], ending="result", fault=None)


def add_future_run(story: Story) -> None:
    """From a machine whose clock is years ahead."""
    first = story.nights[0]
    story.nights.insert(0, Night(90, first.started_at + timedelta(days=36_500 // 2), deepcopy(first.jobs)))


def with_hole(story: Story, job: Job) -> None:
    size, at_start = story.dice.choice((200, 4096, 300_000)), story.dice.random() < 0.5
    job.damage = lambda data: bytes(size) + data if at_start else data.replace(b"\n", b"\n" + bytes(size), 1)


def as_utf16(data: bytes) -> bytes:
    return data.decode().replace("\n", "\r\n").encode("utf-16")
