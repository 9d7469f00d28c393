"""Generates `data/nightlies`. From the `data` folder: python -m synth.nightlies nightlies"""

import gzip
import hashlib
import shutil
import sys
import tarfile
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np

from synth import results, story
from synth.suite import TESTS, Ending, Job

FIRST_EVENING = datetime(2026, 9, 1, 21, tzinfo=timezone(timedelta(hours=8)))
HOST, SOC = "npu-ci-01", "910B3"


def write_nightlies(root: Path) -> None:
    for night in story.NIGHTS:
        folder = write_night(root, night)
        if night == story.ARCHIVED_NIGHT:
            _archive(folder)


def write_night(root: Path, night: int) -> Path:
    random = np.random.default_rng(night)
    clock = FIRST_EVENING + timedelta(days=night - 1, seconds=int(random.integers(200)))
    folder = root / f"{clock:%Y-%m-%d}"
    folder.mkdir(parents=True)
    _write_text(folder / "run.toml", _facts(night, clock))
    pid = int(random.integers(20_000, 900_000))
    ended = []
    for number, (name, (test, usual_seconds)) in enumerate(TESTS.items()):
        pid += int(random.integers(40, 400))
        job = Job(night, folder / name, clock + timedelta(seconds=2), pid, np.random.default_rng([night, number]))
        ended.append(_result(name, test(job), round(job.jitter(usual_seconds, 0.03), 2)))
        clock += timedelta(seconds=ended[-1].duration_s)
    _write_text(folder / "junit.xml", results.junit(ended, host=HOST))
    _write_text(folder / "console.log", results.environment(cann=_cann(night), soc=SOC) + results.console(ended))
    _write_text(folder / "results.csv", results.csv_text(ended))
    return folder


def _cann(night: int) -> str:
    return "8.2.RC1" if night >= story.NEW_CANN_FROM else "8.1.RC1"


def _facts(night: int, started_at: datetime) -> str:
    return f"""\
started_at = {started_at.isoformat()}
suite = "ops"
branch = "main"
commit = "{hashlib.sha256(f"commit {night}".encode()).hexdigest()[:10]}"
cann = "{_cann(night)}"
soc = "{SOC}"
host = "{HOST}"
tz = "Asia/Shanghai"

[labels]
build = "{1180 + 7 * night}"
data = "generated"
"""


def _result(name: str, ending: Ending, duration_s: float) -> results.Result:
    message, _, traceback = ending.error.partition("\n")
    return results.Result(
        f"tests/test_ops.py::test_{name}",
        "passed" if ending.passed else "failed",
        duration_s,
        message,
        retries=ending.retries,
        traceback=traceback,
        timings={} if ending.kernel_us is None else {"kernel_us": round(ending.kernel_us, 2)},
    )


def _write_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode())


def _archive(folder: Path) -> None:
    """Replace the folder by a .tar.gz whose bytes depend on nothing but its files."""
    with (
        gzip.GzipFile(folder.with_name(f"{folder.name}.tar.gz"), "wb", mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            member = tarfile.TarInfo(path.relative_to(folder.parent).as_posix())
            member.size, member.mtime = path.stat().st_size, int(FIRST_EVENING.timestamp())
            with path.open("rb") as content:
                archive.addfile(member, content)
    shutil.rmtree(folder)


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("usage: python -m synth.nightlies NEW_FOLDER")
    write_nightlies(Path(sys.argv[1]))
