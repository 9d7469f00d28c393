"""Where a workflow run's logs and artifacts lie in its folder, and what its `run.toml` files say.

    2026-09-14-1234567890/run.toml
                          ops (a2)/run.toml, console.log, reports.zip
                          attempt-2/ops (a2)/run.toml, console.log, reports.zip

Nothing here may depend on a later attempt: a file that is loaded must keep its name and its bytes.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

import xxhash

from kdump_etl.intake.job_names import job_name

#: An object of GitHub's API.
Record = dict[str, Any]
_MOST_NAME_BYTES = 200


@dataclass(frozen=True)
class Job:
    record: Record
    attempt: int
    folder: PurePosixPath

    def was_running(self, when: datetime) -> bool:
        start, end = self.record.get("started_at"), self.record.get("completed_at")
        return bool(start and end and datetime.fromisoformat(start) <= when <= datetime.fromisoformat(end))


def run_folder(run: Record) -> str:
    """A rerun keeps the id and `created_at`, and resets `run_started_at`."""
    return f"{datetime.fromisoformat(run['created_at']).date()}-{int(run['id'])}"


def run_toml(run: Record, workflow: str) -> str:
    return _toml(
        started_at=run["created_at"],
        suite=re.sub(r"\.ya?ml$", "", workflow),
        branch=run.get("head_branch"),
        commit=run.get("head_sha"),
        url=run.get("html_url"),
    )


def job_toml(job: Job) -> str:
    record = job.record
    return _toml(
        attempt=job.attempt,
        conclusion=record.get("conclusion"),
        host=record.get("runner_name"),
        url=record.get("html_url"),
    )


def _toml(**facts: object) -> str:
    # JSON's escapes are also TOML's.
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items() if value)


def jobs_of(records: Iterable[Record]) -> list[Job]:
    """Each job that ran. A later attempt also lists those that it did not repeat, with new ids and their old times."""
    first_attempts: dict[tuple[str, str | None], int] = {}
    jobs, taken = [], Counter[tuple[int, str]]()
    for record in sorted(records, key=lambda record: (record.get("run_attempt", 1), record["id"])):
        attempt, name = int(record.get("run_attempt", 1)), file_name(record["name"])
        taken[attempt, name.casefold()] += 1
        namesakes = taken[attempt, name.casefold()]
        is_copy = first_attempts.setdefault((record["name"], record.get("started_at")), attempt) != attempt
        if not is_copy and record.get("conclusion") != "skipped":
            jobs.append(Job(record, attempt, _attempt_folder(attempt) / (name + f" ({namesakes})" * (namesakes > 1))))
    return jobs


def _attempt_folder(attempt: int) -> PurePosixPath:
    return PurePosixPath(f"attempt-{attempt}" if attempt > 1 else "")


def artifact_paths(artifacts: list[Record], jobs: list[Job], uploaders: Mapping[int, Job]) -> dict[int, PurePosixPath]:
    """By id, without `.zip`. `uploaders` has the jobs whose logs name an artifact's id."""
    paths: dict[int, PurePosixPath] = {}
    taken = {str(job.folder / name).casefold() for job in jobs for name in ("", "run.toml", "console.log")}
    taken.add("run.toml")
    for artifact in sorted(artifacts, key=lambda artifact: artifact["id"]):
        uploader = uploaders.get(artifact["id"])
        path = (uploader.folder if uploader else _likely_folder(artifact, jobs)) / file_name(artifact["name"])
        if str(path).casefold() in taken:
            path = path.with_name(f"{path.name}-{int(artifact['id'])}")
        taken.add(str(path).casefold())
        paths[artifact["id"]] = path
    return paths


def _likely_folder(artifact: Record, jobs: list[Job]) -> PurePosixPath:
    """That of the one job that fits its name or its time. Otherwise it lies beside the jobs of its attempt."""
    if not artifact.get("created_at"):
        return _attempt_folder(1)
    when = datetime.fromisoformat(artifact["created_at"])
    begun = [job for job in jobs if (start := job.record.get("started_at")) and datetime.fromisoformat(start) <= when]
    attempt = max((job.attempt for job in begun), default=1)
    own = [job for job in jobs if job.attempt == attempt]
    words = _words(job_name(artifact["name"]).job)
    named = [
        job for job in own if words and (words <= _words(job.record["name"]) or words > _words(job.record["name"]))
    ]
    running = [job for job in own if job.was_running(when)]
    for candidates in ([job for job in named if job in running], running, named, own):
        if len(candidates) == 1:
            return candidates[0].folder
    return _attempt_folder(attempt)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold()))


def file_name(name: str) -> str:
    """A job's or an artifact's name as one step of a path, on any system."""
    plain = re.sub(r'\s*[/\\:*?"<>|\x00-\x1f\x7f\ud800-\udfff]+\s*', "_", name).strip(". ") or "unnamed"
    if len(plain.encode()) <= _MOST_NAME_BYTES:
        return plain
    # In letters, since a job's name drops what looks like a commit.
    mark = xxhash.xxh32_hexdigest(plain.encode()).translate(str.maketrans("0123456789", "ghijklmnop"))
    return f"{plain.encode()[:_MOST_NAME_BYTES].decode(errors='ignore')}-{mark}"
