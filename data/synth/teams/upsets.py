"""What looks like trouble on a healthy last night: its owner would want the gate to pass."""

from copy import deepcopy
from dataclasses import replace
from datetime import timedelta

from synth.results import Result
from synth.teams.breaks import Event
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
from synth.teams.model import Story

UPSETS: dict[str, Event] = {}
#: Those that can be added to any story without changing its verdict.
BACKGROUND: dict[str, Event] = {}
_NOISE = (
    "WARNING: falling back to the slow path\nERROR: could not reach the metrics server, retrying\n",
    'Traceback (most recent call last):\n  File "probe.py", line 3, in <module>\nImportError: no flash kernel\n',
    "0 FAILED, 12 checked\nTerminated\n",
)


def _upset(event: Event) -> Event:
    UPSETS[event.__name__] = event
    return event


def _background(event: Event) -> Event:
    BACKGROUND[event.__name__] = event
    return _upset(event)


@_upset
def nothing_happens(story: Story) -> None:
    pass


@_background
def a_test_has_always_failed(story: Story) -> None:
    fail(story, story.pick(), nights=0)


@_upset
def a_test_fails_as_it_did_yesterday(story: Story) -> None:
    fail(story, story.pick(), nights=2)


@_upset
def yesterdays_trouble_is_over(story: Story) -> None:
    job = story.pick()
    yesterday = story.every_night(job)[-2]
    yesterday.change(story.test_of(job), outcome="failed")
    if job.has_console:
        yesterday.ending = story.dice.choice(("result", "crash", "in_a_test"))


@_upset
def yesterday_nothing_could_be_collected(story: Story) -> None:
    require(story.layout != "torch_npu")
    story.every_night(story.pick(lambda job: job.runner == "pytest"))[-2].quirk = "collection_error"


@_upset
def a_missing_job_is_back(story: Story) -> None:
    require(len(story.tonight.jobs) > 1)
    story.nights[-2].jobs.remove(story.nights[-2].job(story.pick().name))


@_background
def a_test_is_new(story: Story) -> None:
    story.pick().tests.append(Result("added"))


@_background
def a_test_is_skipped(story: Story) -> None:
    job = story.pick()
    job.change(story.test_of(job), outcome="skipped", message="needs another chip")


@_upset
def a_job_is_new(story: Story) -> None:
    require(story.layout != "ops-test-kit")
    story.tonight.jobs.append(replace(deepcopy(job := story.pick()), name=f"extra{job.name}"))


@_upset
def a_weekly_job_stays_away(story: Story) -> None:
    require(story.layout != "ops-test-kit" and len(story.nights) > 3)
    story.nights[-2].jobs.append(replace(deepcopy(job := story.pick()), name=f"weekly{job.name}"))


@_upset
def a_job_gets_another_shard(story: Story) -> None:
    require(story.layout in ("torch_npu", "sglang"))
    story.pick().parts += 1


@_background
def jobs_are_named_after_their_build(story: Story) -> None:
    require(story.layout == "folders")
    story.has_numbered_jobs = True


@_background
def cann_is_upgraded(story: Story) -> None:
    for job in (*story.tonight.jobs, *story.tonight.rerun):
        job.cann = "8.3.RC1"


@_background
def a_test_passes_on_retry(story: Story) -> None:
    job = story.pick(lambda job: job.runner in ("pytest", "kit"))
    job.change(story.test_of(job), retries=1)


@_background
def passing_tests_print_alarming_words(story: Story) -> None:
    job = story.pick()
    job.change(story.test_of(job), output=story.dice.choice(_NOISE))


@_background
def the_script_kills_its_server(story: Story) -> None:
    story.pick(lambda job: job.has_console).ending = "server_stopped"


@_upset
def passes_are_not_named(story: Story) -> None:
    job = story.pick(lambda job: job.runner in ("pytest", "unittest") and job.kept == "console")
    for each in story.every_night(job):
        each.is_verbose = False
    if story.dice.random() < 0.5:
        story.every_night(job)[-2].change(story.test_of(job), outcome="failed")


@_background
def a_console_has_nul_bytes(story: Story) -> None:
    with_hole(story, story.pick(lambda job: job.kept == "console"))


@_background
def results_are_in_utf16(story: Story) -> None:
    story.pick().damage = as_utf16


@_upset
def a_progress_bar_runs_to_17_mib(story: Story) -> None:
    bar = b"\rmodel.safetensors:  41%|####      | 1.2G/2.9G [00:12<00:17, 98.1MB/s]" * 260_000
    story.pick(lambda job: job.kept == "console" and job.parts == 1).damage = lambda data: bar + b"\n" + data


@_upset
def a_chinese_excel_saves_the_table(story: Story) -> None:
    def save(data: bytes) -> bytes:
        text = data.decode().replace("testcase_name,precision_status", "用例名称,测试结果")
        return text.replace("PASS", "通过").replace("\n", "\r\n").encode("gbk")

    story.pick(lambda job: job.runner == "kit").damage = save


@_upset
def a_cell_is_very_long(story: Story) -> None:
    def save(data: bytes) -> bytes:
        heading, first, rest = data.split(b"\n", 2)
        return b"\n".join((heading + b",remark", first + b"," + b"0.125 " * 40_000, rest))

    story.pick(lambda job: job.runner == "kit").damage = save


@_upset
def a_run_is_dated_in_the_future(story: Story) -> None:
    add_future_run(story)


@_upset
def a_rerun_passes(story: Story) -> None:
    require(story.layout != "ops-test-kit")
    job = story.pick()
    story.tonight.rerun = [healthy_copy(job)]
    if job.has_console and story.dice.random() < 0.5:
        job.ending = story.dice.choice(("crash", "in_a_test"))
    else:
        fail(story, job)


@_upset
def a_rerun_brings_the_missing_job(story: Story) -> None:
    require(story.layout != "ops-test-kit")
    story.tonight.rerun = [story.pick()]
    story.tonight.jobs.remove(story.tonight.rerun[0])


@_upset
def a_known_case_fails(story: Story) -> None:
    job = story.pick(has_messages)
    more = story.dice.choice(({}, {"until": "2099-01-01"}, {"message": ""}))
    know(story, job, *fail(story, job, nights=story.dice.randint(1, 2)), **more)


@_upset
def a_known_fault_comes(story: Story) -> None:
    job = story.pick(has_messages)
    fault(story, job)
    assert job.fault
    story.known_issues.append({"signature": job.fault.kernel_name.partition("_")[0] + ":*", "job": f"*{job.name}*"})


@_upset
def a_pull_request_runs_a_few_tests(story: Story) -> None:
    story.add_pull_request()


@_upset
def a_pull_request_fails_as_its_target_does(story: Story) -> None:
    for job in story.tonight.jobs:
        fail(story, job, nights=story.dice.randint(1, 2))
    story.add_pull_request()
    story.taken.update(job.name for job in story.tonight.jobs)


@_upset
def some_nights_did_not_run(story: Story) -> None:
    for night in story.nights[:-1]:
        night.started_at -= timedelta(days=9)
