"""A night on disk, as vllm-ascend, torch_npu, sglang and ops-test-kit lay it out, or with a folder per job."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from synth import logs, operator, results
from synth.archives import Files, tar_gz, write_files, zipped
from synth.results import Result
from synth.teams import runners, services
from synth.teams.model import Job, Load, Night, Story, letters


def write_night(root: Path, story: Story, night: Night) -> Iterator[Load]:
    """The names of runs hold the seed, so that many stories can share a lake."""
    name = _run_name(story, night)
    write_files(root / name, _files(story, night, night.jobs))
    yield Load((root / name,), name, night.branch)
    if night.rerun:
        write_files(root / "rerun" / name, _files(story, night, night.rerun))
        yield Load((root / "rerun" / name,), name, night.branch, attempt=2)


def _run_name(story: Story, night: Night) -> str:
    number = 21_000_000_000 + 100 * story.seed + night.number
    if story.layout == "sglang":
        return f"{night.branch}-{night.started_at + timedelta(hours=8):%Y%m%d-%H%M}-{number}-1"
    if story.layout == "torch_npu":
        return f"run-{number}"
    return f"{'nightly' if night.branch == 'main' else 'pr'}-{letters(story.seed)}-{night.started_at:%Y%m%d}"


def _files(story: Story, night: Night, jobs: list[Job]) -> Files:
    files: dict[str, bytes] = {}
    for job in jobs:
        own = LAYOUTS[story.layout](story, night, job)
        files |= {name: data[: len(data) // 3] if job.is_archive_cut else data for name, data in own.items()}
    if story.layout == "vllm-ascend" and jobs is night.jobs and night.branch == "main":
        verdict = "pass" if night.benchmark_passes else "fail"
        task = {
            "name": "gsm8k",
            "metrics": {"accuracy": 88.0 if night.benchmark_passes else 61.0},
            "pass_fail": verdict,
        }
        content = json.dumps({"hardware": "A2", "vllm_version": "0.11.0", "tasks": [task], "pass_fail": verdict})
        name = f"nightly-test-benchmark-results-tiny-chat-{night.started_at:%Y%m%dT%H%M%S}Z.zip"
        files[name] = zipped({"tiny-chat.json": content.encode()})
    return files


def _saved(job: Job, text: str) -> bytes:
    data = text.encode(errors="surrogateescape")
    return job.damage(data) if job.damage else data


def _plog(night: Night, job: Job, *, has_fault: bool = True) -> Files:
    log = logs.HostLog(4000 + night.number, night.started_at.replace(tzinfo=None)).noise(2)
    if job.fault and has_fault:
        log.launch(job.fault.kernel_name, job.fault.stream_id, job.fault.task_id).fault(job.fault)
    name = f"ascend/log/run/plog/plog-{log.pid}_{night.started_at:%Y%m%d%H%M%S}000.log"
    return {name: "".join(f"{line}\n" for line in log.lines).encode()}


def _shards(story: Story, night: Night, job: Job) -> Iterator[tuple[int, Sequence[Result]]]:
    """Tests move between shards from night to night."""
    tests = random.Random(story.seed + night.number).sample(job.tests, len(job.tests))
    return ((part, tests[part :: job.parts]) for part in range(job.parts) if part not in job.lost_parts)


def _folders(story: Story, night: Night, job: Job) -> Files:
    files = dict(_plog(night, job)) if job.fault or not job.has_console else {}
    if job.has_console:
        files["console.log"] = _saved(job, services.console(job, job.tests, night.started_at))
    if job.kept != "console" and job.ending not in ("in_a_test", "before_totals"):
        files["junit.xml"] = _saved(job, runners.report(job, job.tests))
    if job.has_exception_dump:
        # Teams share a lake, in which the same fault at the same time would be a stale copy.
        at, task_id = night.started_at + timedelta(seconds=story.seed % 3600), story.seed % 60_000
        dump = operator.exception_dump([np.ones(8, np.float16)], [], op_name="", at=at)
        files[f"extra-info/data-dump/0/exception_info.2.{task_id}.{at:%Y%m%d%H%M%S}000"] = dump
    if job.conclusion:
        files["run.toml"] = f'conclusion = "{job.conclusion}"\n'.encode()
    folder = f"{job.name}-build-{700 + night.number}" if story.has_numbered_jobs else job.name
    return {f"{folder}/{name}": data for name, data in files.items()}


def _vllm_ascend(story: Story, night: Night, job: Job) -> Files:
    files = {}
    for node in (node for node in range(job.parts) if node not in job.lost_parts):
        is_hit = not job.failing_nodes or node in job.failing_nodes
        tests = job.tests if is_hit else [replace(test, outcome="passed") for test in job.tests]
        own = replace(job, host=f"{job.host}{node}", ending=job.ending if is_hit else "result")
        console = _saved(job, services.console(own, tests, night.started_at))
        files[f"collected-logs/node{node}/var/log/vllm-{node}_logs.txt"] = console
        plog = _plog(night, job, has_fault=is_hit)
        files |= {f"collected-logs/node{node}/root/{name}": data for name, data in plog.items()}
    return {f"main-{job.name}-ascend-logs.zip": zipped({"ascend-logs.tar.gz": tar_gz(files)})}


def _torch_npu(story: Story, night: Night, job: Job) -> Files:
    files = {}
    for part, tests in _shards(story, night, job):
        shard = f"{job.name}-{part + 1}"
        stems = [f"{shard}_{index}_tests_test_ops.py__test_{test.test_id}" for index, test in enumerate(tests)]
        # A passing retry overwrites the failed XML and log.
        last = {stem: [replace(test, retries=0)] for stem, test in zip(stems, tests, strict=True)}
        reports = {f"junit_xmls/{stem}.xml": _saved(job, runners.report(job, test)) for stem, test in last.items()}
        consoles = {
            f"cases_logs/{stem}.log": _saved(job, "\n".join(runners.console(job, test))) for stem, test in last.items()
        }
        cases = [
            {"nodeid": runners.node_id(test), "status": test.outcome, "duration": test.duration_s}
            | ({"message": test.reason} if test.outcome in runners.FAILING else {})
            | ({"first_attempt_status": "failed"} if test.retries else {})
            for test in tests
        ]
        files[f"test-reports-{shard}.zip"] = zipped(
            {
                f"shard_{shard}_cases.json": _saved(job, json.dumps({"shard": part + 1, "cases": cases})),
                "junit_xmls.tar.gz": tar_gz(reports),
                "cases_logs.tar.gz": tar_gz(consoles),
            }
        )
        has_failed = any(test.outcome in runners.FAILING for test in tests)
        plog = tar_gz(_plog(night, job, has_fault=has_failed))
        files[f"ascend-cann-logs-{shard}.zip"] = zipped({f"ascend-cann-logs-{shard}.tar.gz": plog})
        if has_failed:
            files[f"error-logs-{shard}.zip"] = zipped({f"test_{job.name}_{part + 1}.log": b"Some cases failed.\n"})
    return files


def _sglang(story: Story, night: Night, job: Job) -> Files:
    files = {}
    for part, tests in _shards(story, night, job):
        name = f"{job.name}-p{part}" if job.parts > 1 else job.name
        console = services.console(replace(job, host=f"{job.host}{part}"), tests, night.started_at)
        files[f"nightly-test-npu/accuracy/{name}/{job.host}{part}/{name}.log"] = _saved(job, console)
    return files


def _ops_test_kit(story: Story, night: Night, job: Job) -> Files:
    dice = random.Random(story.seed + night.number)
    tests = [replace(test, timings={"dyn_perf_us": test.duration_s}) for test in job.tests]
    dumps = {f"{test.test_id}_dyn_output_0.bin": dice.randbytes(64) for test in tests[:2]}
    return {"result.csv": _saved(job, results.csv_text(tests)), **dumps}


LAYOUTS: dict[str, Callable[[Story, Night, Job], Files]] = {
    "folders": _folders,
    "vllm-ascend": _vllm_ascend,
    "torch_npu": _torch_npu,
    "sglang": _sglang,
    "ops-test-kit": _ops_test_kit,
}
