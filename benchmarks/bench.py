"""What every comparison gets: this checkout and a release, both installed, and a folder for its inputs."""

import compileall
import io
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.measure import Command, Cost, measure

ROOT = Path(__file__).parents[1]
MB, GB = 10**6, 10**9
#: The work, what it costs this checkout, what that is compared with, and the result.
Row = tuple[object, object, object, object]
Rows = Iterator[Row]


@dataclass(frozen=True)
class Installed:
    """A copy of kdump, and its lake."""

    code: Path
    lake: Path

    def run(self, *arguments: str | Path, repeats: int = 1, before: Callable[[], object] = lambda: None) -> Cost:
        command = [sys.executable, "-P", "-m", "kdump_etl", *arguments, "--lake", self.lake]
        env = {"PYTHONPATH": str(self.code), "PREFECT_HOME": str(self.code / "prefect-home"), "PREFECT_API_URL": ""}
        return measure(command, repeats=repeats, before=before, env=env)

    def load(self, *runs: Path, repeats: int = 1) -> Cost:
        """Into an empty lake."""
        return self.run("ingest", *runs, repeats=repeats, before=self.delete_lake)

    def delete_lake(self) -> None:
        shutil.rmtree(self.lake, ignore_errors=True)


def install(source: Path, folder: Path) -> Installed:
    for name, package in (("kdump_etl", ""), ("pipelines", "pipelines"), ("sql", "sql")):
        shutil.copytree(source / name, folder / "kdump_etl" / package)
    compileall.compile_dir(folder, quiet=1)
    return Installed(folder, folder / "lake")


def install_commit(commit: str, folder: Path) -> Installed:
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], check=True, capture_output=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / "source", filter="data")
    return install(folder / "source", folder / "installed")


@dataclass(frozen=True)
class Bench:
    ours: Installed
    release: Installed
    folder: Path
    scale: float
    repeats: int
    shared_folder: Path | None
    kernel_parser: Path | None
    msaccucmp: Path | None
    #: Where to keep the lake of `year-pages` from one time to the next.
    year_lake: Path | None

    @property
    def shared(self) -> Path:
        if self.shared_folder is None:
            raise click.UsageError("this comparison needs --shared")
        return self.shared_folder

    def scaled(self, amount: float) -> int:
        return max(1, round(amount * self.scale))

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / name).mkdir()
        return self.folder / name

    def hard_night(self, kind: str, scale: float = 1) -> list[Path]:
        """The runs that `loads/bad_nights.py` of the shared folder writes."""
        generator, drop = self.shared / "loads" / "bad_nights.py", self.fresh(kind)
        command = [sys.executable, str(generator), kind, str(drop), "--scale", str(self.scale * scale)]
        subprocess.run(command, check=True, capture_output=True)
        return sorted(drop.iterdir())

    def ingest(self, *runs: Path) -> Cost:
        """Into an empty lake. A run that is damaged or not recognised would be no measure, so that is checked."""
        cost = self.ours.load(*runs, repeats=self.repeats)
        self.ours.run("sql", "select error(source || ' is ' || status) from files where status <> 'ok'")
        return cost

    def ingest_beside_release(self, work: str, *runs: Path) -> Row:
        ours = self.ingest(*runs)
        return beside(work, ours, "the release", self.release.load(*runs, repeats=self.repeats))

    def ask(self, *arguments: str | Path) -> Cost:
        return self.ours.run(*arguments, repeats=self.repeats)

    def peer(self, command: Command, **env: str) -> Cost:
        """Another program. It may write into the folder `out`."""
        return measure(command, repeats=self.repeats, before=lambda: self.fresh("out"), env=env)


def beside(work: str, ours: Cost, name: str, theirs: Cost | None) -> Row:
    if theirs is None:
        return work, ours, f"{name} not given", ""
    return work, ours, f"{name}: {theirs}", f"{theirs.seconds / ours.seconds:.1f} times as fast"


def beside_a_tenth(work: str, whole: Cost, tenth: Cost) -> Row:
    return work, whole, f"a tenth of it: {tenth}", f"{whole.seconds / tenth.seconds:.1f} times the time"
