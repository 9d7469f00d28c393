"""Kill the loader at random moments, and let it meet a full disk. A reader must see the run as before or as after.

python -m benchmarks.kills --times 200 --small-disk MOUNT
"""

import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from benchmarks.inputs_kernel import write_tensor_heavy
from benchmarks.measure import kdump
from kdump_etl import ingest
from kdump_etl.derive.opening import open_session
from kdump_etl.lake.compact import compact
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.verify import verify
from kdump_etl.tables import TABLES
from synth.kernel import Print, encode

_EVERY_ROW = " union all ".join(
    f"select '{name}' as name, count(*) as n, sum(hash(stored)) as total from internal.stored_{name} stored"
    for name in TABLES
)


def _state(lake: Path) -> list[dict[str, object]]:
    return open_session(lake).rows(f"{_EVERY_ROW} order by name")


class Trial:
    """A stored run, one of whose files has grown and which has gained a shard: a reload that rewrites and adds."""

    def __init__(self, folder: Path) -> None:
        self.run, self._stored = folder / "night", folder / "stored"
        for name in ("first", "late"):
            (self.run / name).mkdir(parents=True)
        write_tensor_heavy(self.run / "first", 2_000_000, 1, cores=4)
        ingest(self.run, self._stored)
        with min((self.run / "first").rglob("*.bin")).open("ab") as grown:
            grown.write(encode(Print("late\n")))
        write_tensor_heavy(self.run / "late", 2_000_000, 2, cores=4)
        for number in range(1100):  # Enough for a second batch, and so for a worker process.
            (self.run / "late" / f"{number}.txt").write_text("notes\n")
        self.before = _state(self._stored)
        lake = self.lake_in(folder)
        started = time.monotonic()
        subprocess.run(kdump("ingest", self.run, "--lake", lake), check=True, capture_output=True)
        self.seconds, self.after = time.monotonic() - started, _state(lake)

    def lake_in(self, folder: Path) -> Path:
        shutil.rmtree(folder / "lake", ignore_errors=True)
        return Path(shutil.copytree(self._stored, folder / "lake"))

    def seen(self, lake: Path) -> str:
        state = _state(lake)
        if state not in (self.before, self.after) or verify(Layout(lake)).damaged:
            raise click.ClickException(f"a reader sees neither state: {state}")
        return "as before" if state == self.before else "as after"

    def finish(self, lake: Path) -> None:
        ingest(self.run, lake, jobs=1)
        compact(Layout(lake), 0)
        if self.seen(lake) != "as after" or len(list(lake.rglob("*.parquet"))) != verify(Layout(lake)).file_count:
            raise click.ClickException("a rerun did not finish the job, or compaction left an orphan")


def _kill(trial: Trial, lake: Path, rng: random.Random) -> str:
    """Half of the kills are aimed at the commit, which is too short for chance to hit often."""
    filed = set(lake.glob("[!_]*/*/*/*.parquet"))
    command = kdump("ingest", trial.run, "--lake", lake)
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as loader:
        if at_commit := rng.random() < 0.5:
            while loader.poll() is None and set(lake.glob("[!_]*/*/*/*.parquet")) == filed:
                time.sleep(0.001)
        time.sleep(rng.uniform(0, 0.02 if at_commit else trial.seconds))
        if loader.poll() is not None:
            return "had ended"
        rng.choice((os.kill, os.killpg))(loader.pid, signal.SIGKILL)
    return "killed in the commit" if at_commit else "killed at any moment"


def _fill(trial: Trial, lake: Path, rng: random.Random) -> str:
    with (lake.parent / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, max(1, shutil.disk_usage(lake).free - rng.randrange(6_000_000)))
    done = subprocess.run(kdump("ingest", trial.run, "--lake", lake), capture_output=True, text=True)
    (lake.parent / "filler").unlink()
    if done.returncode and (done.returncode != 2 or done.stderr.count("\n") != 1):
        raise click.ClickException(f"a full disk gave exit {done.returncode}: {done.stderr}")
    return "disk full" if done.returncode else "disk just large enough"


@click.command()
@click.option("--times", default=200, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option(
    "--small-disk",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A scratch file system of under 1 GB, to fill a tenth as many times: mount -t tmpfs -o size=32m none MOUNT",
)
def main(times: int, seed: int, small_disk: Path | None) -> None:
    if small_disk and shutil.disk_usage(small_disk).total > 10**9:
        raise click.BadParameter("it is too large to be a scratch file system", param_hint="--small-disk")
    rng, tally = random.Random(seed), Counter[str]()
    with (
        tempfile.TemporaryDirectory(prefix="kdump-kills-") as folder,
        tempfile.TemporaryDirectory(dir=small_disk) as small,
    ):
        trial = Trial(Path(folder))
        for harm, place in [(_kill, folder)] * times + [(_fill, small)] * (times // 10 if small_disk else 0):
            lake = trial.lake_in(Path(place))
            tally[f"{harm(trial, lake, rng)}, seen {trial.seen(lake)}"] += 1
            trial.finish(lake)
    for outcome, count in sorted(tally.items()):
        click.echo(f"{count:4}  {outcome}; a rerun finished the job")


if __name__ == "__main__":
    main()
