"""The ways in which a last night is broken: its owner would want the gate to fail."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

from synth.results import Result
from synth.teams.happenings import (
    add_future_run,
    as_utf16,
    fail,
    fault,
    has_messages,
    healthy_copy,
    know,
    require,
    with_hole,
)
from synth.teams.model import MESSAGES, Job, Story

Event = Callable[[Story], None]
BREAKS: dict[str, Event] = {}


def _break(event: Event) -> Event:
    BREAKS[event.__name__] = event
    return event


def _has_service(job: Job) -> bool:
    return job.has_console and bool(job.service)


@_break
def a_test_fails(story: Story) -> None:
    fail(story, story.pick(), outcome=story.dice.choice(("failed", "error", "timeout")))


@_break
def it_always_failed_on_another_chip(story: Story) -> None:
    job = story.pick()
    other = story.pick(lambda other: other.runner == job.runner)
    for each in (job, *story.every_night(other)):
        each.change(job.tests[0].test_id, outcome="failed")


@_break
def a_second_test_fails_in_a_red_job(story: Story) -> None:
    job = story.pick()
    fail(story, job, nights=0)
    fail(story, job)


@_break
def a_pull_request_adds_a_failing_test(story: Story) -> None:
    story.add_pull_request()
    story.pick().tests.append(Result("fused", "failed"))


@_break
def a_test_fails_where_passes_are_not_named(story: Story) -> None:
    job = story.pick(lambda job: job.runner in ("pytest", "unittest") and job.kept == "console")
    for each in story.every_night(job):
        each.is_verbose = False
    fail(story, job)


@_break
def a_test_fails_after_a_skipped_night(story: Story) -> None:
    job = story.pick()
    story.every_night(job)[-2].change(fail(story, job)[0], outcome="skipped")


@_break
def every_test_of_a_job_is_skipped(story: Story) -> None:
    job = story.pick()
    job.tests = [replace(test, outcome="skipped", message="no card was found") for test in job.tests]


@_break
def a_kernel_faults(story: Story) -> None:
    fault(story, story.pick(has_messages))


@_break
def only_the_second_node_fails(story: Story) -> None:
    require(story.layout == "vllm-ascend")
    job = story.pick(lambda job: job.parts > 1)
    job.failing_nodes = (1,)
    story.dice.choice((fail, fault))(story, job)


@_break
def the_second_node_is_lost(story: Story) -> None:
    require(story.layout == "vllm-ascend")
    job = story.pick(lambda job: job.parts > 1)
    if story.dice.random() < 0.5:
        job.lost_parts = (1,)
    else:
        job.failing_nodes, job.ending = (1,), "in_a_test"


@_break
def only_an_exception_dump_tells(story: Story) -> None:
    require(story.layout == "folders")
    story.pick().has_exception_dump = True


@_break
def a_benchmark_fails(story: Story) -> None:
    require(story.layout == "vllm-ascend")
    story.tonight.benchmark_passes = False


@_break
def a_runner_calls_it_a_skip(story: Story) -> None:
    job = story.pick(lambda job: job.runner in ("gtest", "ctest"))
    job.quirk = "suite_setup" if job.runner == "gtest" else "not_built"


@_break
def pytest_cannot_collect(story: Story) -> None:
    require(story.layout != "torch_npu")
    story.pick(lambda job: job.runner == "pytest").quirk = "collection_error"


@_break
def one_worker_of_dist_each_fails(story: Story) -> None:
    require(story.layout != "torch_npu")
    story.pick(lambda job: job.runner == "pytest").quirk = "dist_each"


@_break
def a_test_vanishes(story: Story) -> None:
    story.pick().tests.pop()


@_break
def a_job_is_missing(story: Story) -> None:
    story.tonight.jobs.remove(story.pick())


@_break
def a_job_is_missing_for_a_second_night(story: Story) -> None:
    require(len(story.nights) > 4 and len(story.tonight.jobs) > 1)
    name = story.pick().name
    for night in story.nights[-2:]:
        night.jobs.remove(night.job(name))


@_break
def a_new_job_dies(story: Story) -> None:
    job = story.pick(lambda job: job.has_console)
    story.tonight.jobs.append(replace(deepcopy(job), name=f"extra{job.name}", ending="crash"))


@_break
def a_test_fails_after_its_job_was_away(story: Story) -> None:
    require(len(story.tonight.jobs) > 1)
    job = story.pick()
    fail(story, job)
    story.nights[-2].jobs.remove(story.nights[-2].job(job.name))


@_break
def a_test_fails_again_after_one_good_night(story: Story) -> None:
    require(len(story.nights) > 3)
    job = story.pick()
    story.every_night(job)[-3].change(fail(story, job)[0], outcome="failed")


@_break
def a_test_fails_on_both_attempts(story: Story) -> None:
    job = story.pick(lambda job: job.runner in ("pytest", "kit"))
    job.change(fail(story, job)[0], retries=1)


@_break
def a_test_fails_the_night_after_its_job_died(story: Story) -> None:
    job = story.pick(lambda job: job.has_console and job.parts == 1)
    story.every_night(job)[-2].ending = "before_totals"
    fail(story, job)


@_break
def a_shard_is_missing(story: Story) -> None:
    require(story.layout != "vllm-ascend")
    story.pick(lambda job: job.parts > 1).lost_parts = (story.dice.randrange(2),)


@_break
def a_console_stops(story: Story) -> None:
    story.pick(lambda job: job.has_console).ending = story.dice.choice(("in_a_test", "before_totals"))


@_break
def a_signal_follows_the_tests(story: Story) -> None:
    story.pick(lambda job: job.has_console).ending = story.dice.choice(("crash", "out_of_memory"))


@_break
def the_service_stops_a_job(story: Story) -> None:
    story.pick(_has_service).ending = story.dice.choice(("timeout", "cancelled"))


@_break
def a_later_step_fails(story: Story) -> None:
    story.pick(_has_service).ending = "later_step_fails"


@_break
def a_red_job_dies(story: Story) -> None:
    job = story.pick(lambda job: job.has_console)
    fail(story, job, nights=0)
    endings = ["crash", "before_totals", *(("timeout", "cancelled") if job.service else ())]
    job.ending = story.dice.choice(endings + ["later_step_fails"] * (job.service == "github"))


@_break
def only_the_service_says_so(story: Story) -> None:
    require(story.layout == "folders")
    story.pick().conclusion = story.dice.choice(("failure", "cancelled", "timed_out"))


@_break
def results_are_unreadable(story: Story) -> None:
    page = story.dice.choice((b"", b"<html><body>502 Bad Gateway</body></html>\n", bytes(4096)))
    story.pick().damage = lambda data: page


@_break
def results_are_cut(story: Story) -> None:
    share = story.dice.uniform(0.2, 0.7)
    story.pick().damage = lambda data: data[: int(len(data) * share)]


@_break
def an_archive_is_cut(story: Story) -> None:
    require(story.layout in ("vllm-ascend", "torch_npu"))
    story.pick().is_archive_cut = True


@_break
def a_failure_follows_nul_bytes(story: Story) -> None:
    job = story.pick(lambda job: job.kept == "console")
    fail(story, job)
    with_hole(story, job)


@_break
def a_failure_is_in_utf16(story: Story) -> None:
    job = story.pick()
    fail(story, job)
    job.damage = as_utf16


@_break
def one_of_two_names_that_are_not_utf8_fails(story: Story) -> None:
    require(story.layout != "torch_npu")
    job = story.pick(lambda job: job.runner in ("pytest", "kit"))
    for each in story.every_night(job):
        each.tests += [Result("pad[c\udcf4t\udce9]"), Result("pad[c\udcf4t\udce8]")]
    job.change("pad[c\udcf4t\udce9]", outcome="failed")


@_break
def a_failure_hides_behind_a_future_run(story: Story) -> None:
    add_future_run(story)
    fail(story, story.pick())


@_break
def a_rerun_fails_again(story: Story) -> None:
    require(story.layout != "ops-test-kit")
    job = story.pick()
    fail(story, job)
    story.tonight.rerun = [deepcopy(job)]


@_break
def a_rerun_leaves_another_failure(story: Story) -> None:
    repeated, left = story.pick(), story.pick()
    fail(story, repeated)
    fail(story, left)
    story.tonight.rerun = [healthy_copy(repeated)]


@_break
def a_rerun_dies(story: Story) -> None:
    job = story.pick(lambda job: job.has_console)
    fail(story, job)
    story.tonight.rerun = [replace(healthy_copy(job), ending=story.dice.choice(("crash", "before_totals")))]


@_break
def a_known_case_fails_differently(story: Story) -> None:
    job = story.pick(has_messages)
    name, message = fail(story, job, nights=story.dice.randint(0, 2))
    know(story, job, name, message, **story.dice.choice(({}, {}, {"message": ""})))
    story.every_night(job)[-2].change(name, outcome="failed", message=message)
    job.change(name, message=story.dice.choice([other for other in MESSAGES if other != message]))


@_break
def a_known_case_fails_in_another_job(story: Story) -> None:
    job = story.pick(has_messages)
    other = story.pick(lambda other: other.runner == job.runner)
    know(story, other, *fail(story, job))


@_break
def a_known_issue_has_run_out(story: Story) -> None:
    job = story.pick(has_messages)
    until = story.tonight.started_at - timedelta(days=story.dice.randint(2, 30))
    know(story, job, *fail(story, job), until=f"{until:%Y-%m-%d}")


@_break
def a_job_with_a_known_failure_dies(story: Story) -> None:
    job = story.pick(lambda job: job.has_console)
    know(story, job, *fail(story, job, nights=2))
    job.ending = story.dice.choice(("crash", "before_totals"))


@_break
def a_pull_request_breaks_a_test(story: Story) -> None:
    story.add_pull_request()
    job = story.pick()
    job.change(story.test_of(job), outcome="failed")


@_break
def a_pull_request_kills_a_job(story: Story) -> None:
    story.add_pull_request()
    story.pick(lambda job: job.has_console).ending = story.dice.choice(("crash", "in_a_test", "before_totals"))
