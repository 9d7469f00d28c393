"""Downloading what a drop folder lacks of a workflow's last runs."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from filelock import FileLock

from kdump_etl.errors import KdumpError
from kdump_etl.intake.github import arranging
from kdump_etl.intake.github.api import GitHub, GoneError, RefusedError
from kdump_etl.intake.github.arranging import Job, Record

#: `nightly` passes over a name that begins with a dot.
_UNFINISHED = ".kdump-fetch"
_UPLOADED = re.compile(rb"Artifact ID is (\d+)")


@dataclass
class Fetched:
    name: str
    file_count: int = 0
    size_bytes: int = 0
    #: What GitHub does not have any more, each as a sentence.
    gone: list[str] = field(default_factory=list)
    error: str | None = None


def last_runs(github: GitHub, workflow: str, count: int, filters: dict[str, str]) -> list[Record]:
    """Oldest first. GitHub does not promise an order, so we stop early only while they come newest first."""
    runs: dict[int, Record] = {}
    for page in github.pages(
        f"workflows/{quote(workflow, safe='')}/runs", "workflow_runs", status="completed", **filters
    ):
        runs |= {run["id"]: run for run in page if run.get("status") == "completed"}
        times = [run["created_at"] for run in runs.values()]
        if len(runs) >= count and times == sorted(times, reverse=True):
            break
    return sorted(runs.values(), key=lambda run: (run["created_at"], run["id"]))[-count:]


def fetch_runs(github: GitHub, runs: list[Record], workflow: str, drop: Path) -> Iterator[Fetched]:
    """A run, or a later attempt of it, enters DROP only when all of it is here. One that fails stops no other."""
    (drop / _UNFINISHED).mkdir(parents=True, exist_ok=True)
    with FileLock(drop / _UNFINISHED / "lock"):
        for run in runs:
            download = _RunDownload(github, run, drop)
            try:
                download.complete(workflow)
            except RefusedError:
                raise
            except KdumpError as error:
                download.result.error = str(error)
            yield download.result


class _RunDownload:
    def __init__(self, github: GitHub, run: Record, drop: Path) -> None:
        self._github, self._run = github, run
        self.result = Fetched(arranging.run_folder(run))
        self._folder, self._work = drop / self.result.name, drop / _UNFINISHED / self.result.name
        self._whole = self._work / "whole"

    def complete(self, workflow: str) -> None:
        # An attempt that began after the runs were listed is not finished.
        records = self._all("jobs", filter="all")
        attempts = self._run.get("run_attempt", 1)
        later = [
            job["started_at"] for job in records if job.get("run_attempt", 1) > attempts and not job.get("conclusion")
        ]
        jobs = [job for job in arranging.jobs_of(records) if job.attempt <= attempts]
        artifacts = [one for one in self._all("artifacts") if not later or (one["created_at"] or "") < min(later)]
        self._write(PurePosixPath("run.toml"), arranging.run_toml(self._run, workflow))
        uploaders: dict[int, Job] = {}
        for job in jobs:
            self._write(job.folder / "run.toml", arranging.job_toml(job))
            if log := self._log(job):
                with log.open("rb") as lines:
                    uploaders |= {int(found[1]): job for line in lines if (found := _UPLOADED.search(line))}
        paths = arranging.artifact_paths(artifacts, jobs, uploaders)
        for artifact in artifacts:
            self._artifact(artifact, paths[artifact["id"]])
        if self._whole.exists():
            _move_into(self._whole, self._folder)
        shutil.rmtree(self._work, ignore_errors=True)

    def _all(self, what: str, **query: str) -> list[Record]:
        pages = self._github.pages(f"runs/{int(self._run['id'])}/{what}", what, **query)
        return list({item["id"]: item for page in pages for item in page}.values())

    def _held(self, path: PurePosixPath) -> Path | None:
        return next(filter(Path.is_file, (self._folder / path, self._whole / path)), None)

    def _draft(self, name: str) -> Path:
        self._work.mkdir(exist_ok=True)
        return self._work / name

    def _keep(self, draft: Path, path: PurePosixPath) -> Path:
        (self._whole / path).parent.mkdir(parents=True, exist_ok=True)
        return draft.replace(self._whole / path)

    def _write(self, path: PurePosixPath, text: str) -> None:
        if not self._held(path):
            self._draft("text").write_text(text, encoding="utf-8", errors="replace")
            self._keep(self._draft("text"), path)

    def _log(self, job: Job) -> Path | None:
        path, draft = job.folder / "console.log", self._draft("log")
        if held := self._held(path):
            return held
        if self._download(f"jobs/{int(job.record['id'])}/logs", draft, f"the log of {job.folder}", resumes=False):
            return self._keep(draft, path)
        return None

    def _artifact(self, artifact: Record, path: PurePosixPath) -> None:
        zipped, what = path.with_name(f"{path.name}.zip"), f"the artifact {artifact['name']}"
        if self._held(zipped) or self._held(path):
            return
        if artifact.get("expired"):
            self.result.gone.append(f"{what}: it has expired")
            return
        draft, digest = self._draft(f"artifact-{int(artifact['id'])}"), artifact.get("digest") or ""
        is_checked = digest.startswith("sha256:")  # Only then is it safe to join two downloads.
        for _ in range(2):
            if not self._download(f"artifacts/{int(artifact['id'])}/zip", draft, what, resumes=is_checked):
                return
            with draft.open("rb") as content:
                is_zip = content.read(2) == b"PK"  # One uploaded with `archive: false` is not.
                content.seek(0)
                is_sound = not is_checked or digest[7:].lower() == hashlib.file_digest(content, "sha256").hexdigest()
            if is_sound:
                self._keep(draft, zipped if is_zip else path)
                return
            draft.unlink()
        raise KdumpError(f"{what} does not match the digest that GitHub gives")

    def _download(self, address: str, draft: Path, what: str, *, resumes: bool) -> bool:
        try:
            self._github.download(address, draft, resumes=resumes)
        except GoneError as error:
            self.result.gone.append(f"{what}: {error}")
            return False
        except KdumpError as error:
            raise type(error)(f"{what}: {error}") from None
        self.result.file_count += 1
        self.result.size_bytes += draft.stat().st_size
        return True


def _move_into(source: Path, target: Path) -> None:
    """A folder that the target lacks arrives in one rename."""
    if not target.is_dir():
        source.replace(target)
        return
    for entry in sorted(source.iterdir()):
        _move_into(entry, target / entry.name)
