"""Generates `data/nightlies`. From the `data` folder: python -m synth.nightlies nightlies"""

import hashlib
import shutil
import sys
from datetime import datetime, timedelta, timezone
from pathlib import Path

import numpy as np

from synth import story
from synth.archives import tar_gz, write_files
from synth.sample_jobs import Night, ops_310p, ops_910b, serve_910b, train_910b

FIRST_EVENING = datetime(2026, 9, 1, 21, tzinfo=timezone(timedelta(hours=8)))
JOBS = (ops_910b.write, ops_310p.write, serve_910b.write, train_910b.write)


def write_nightlies(root: Path) -> None:
    for number in story.NIGHTS:
        folder = write_night(root, number)
        if number in story.ARCHIVED_NIGHTS:
            _archive(folder)


def write_night(root: Path, number: int) -> Path:
    started_at = FIRST_EVENING + timedelta(days=number - 1, seconds=int(np.random.default_rng(number).integers(200)))
    night = Night(number, root / f"{started_at:%Y-%m-%d}", started_at)
    write_files(night.folder, {"run.toml": _facts(night).encode()})
    for write_job in JOBS:
        write_job(night)
    return night.folder


def _facts(night: Night) -> str:
    return f"""\
started_at = {night.started_at.isoformat()}
suite = "ops"
branch = "main"
commit = "{hashlib.sha256(f"commit {night.number}".encode()).hexdigest()[:10]}"
cann = "{night.cann}"
tz = "Asia/Shanghai"

[labels]
build = "{1180 + 7 * night.number}"
data = "generated"
"""


def _archive(folder: Path) -> None:
    paths = sorted(filter(Path.is_file, folder.rglob("*")))
    packed = tar_gz({path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in paths})
    folder.with_name(f"{folder.name}.tar.gz").write_bytes(packed)
    shutil.rmtree(folder)


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("usage: python -m synth.nightlies NEW_FOLDER")
    write_nightlies(Path(sys.argv[1]))
