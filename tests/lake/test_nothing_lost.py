"""Whatever stops a write, a reader sees the run as before or as after, and a rerun finishes the job."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from kdump_etl import Lake, ingest
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.verify import verify
from support.cli import kdump
from support.runs import DUMP, column, dump, stored_rows, write

TABLES = ("runs", "files", "prints", "tensors", "tensor_values")
WRITE_STEPS = [(os, "fsync"), (Path, "replace"), (Path, "write_bytes"), (pq.ParquetWriter, "write_table")]


@pytest.fixture
def grown(tmp_path):
    """A lake, and its run with a grown file beside an unchanged one."""
    run = write(tmp_path / "night", {DUMP: dump(1), "same.bin": dump(5)})
    ingest(run, tmp_path / "lake")
    return tmp_path / "lake", write(run, {DUMP: dump(1, 2)})


def fail_step(patch, wanted):
    """Make that write step meet a full disk. Returns the list that records whether it came."""
    steps, met = count(), []

    def failing(real):
        def step(*args, **kwargs):
            if next(steps) == wanted:
                met.append(wanted)
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*args, **kwargs)

        return step

    for owner, name in WRITE_STEPS:
        patch.setattr(owner, name, failing(getattr(owner, name)))
    return met


@pytest.mark.parametrize("job", ["ingest", "prune"])
def test_each_write_step_fails_in_turn(tmp_path, grown, monkeypatch, job):
    lake, run = grown
    arguments = ["ingest", run] if job == "ingest" else ["prune", "night", "--yes"]
    before = stored_rows(lake, TABLES)
    kdump(*arguments, "--lake", shutil.copytree(lake, tmp_path / "after"))
    after = stored_rows(tmp_path / "after", TABLES)
    assert before != after
    for step in count():
        trial = shutil.copytree(lake, tmp_path / str(step))
        with monkeypatch.context() as patch:
            met = fail_step(patch, step)
            result = kdump(*arguments, "--lake", trial)
        if not met:
            break
        rows = stored_rows(trial, TABLES)
        assert rows == after or (rows == before and result.status == 2 and "No space left" in result.err)
        assert kdump(*arguments, "--lake", trial).status == 0
        assert stored_rows(trial, TABLES) == after
    assert step > 10


def test_a_query_that_began_before_a_reload_and_a_compaction_is_whole(grown):
    lake, run = grown
    begun = Lake(lake).sql("select message from prints order by 1")
    ingest(run, lake)
    assert kdump("compact", "--lake", lake).status == 0
    assert begun.fetchall() == [("n=1",), ("n=5",)]


def test_loaders_at_once_all_land_while_a_reader_sees_whole_runs(tmp_path):
    shards = [write(tmp_path / f"shard{n}", {"k.bin": dump(n)}) for n in range(4)]
    lake = Lake(write(tmp_path / "lake", {}))
    with ThreadPoolExecutor(8) as pool:
        loads = [pool.submit(ingest, shard, tmp_path / "lake", run_id=run) for shard in shards for run in ("one", None)]
        while not all(load.done() for load in loads):
            [(files, prints)] = lake.sql(
                "select (select count(*) from files), (select count(*) from prints)"
            ).fetchall()
            assert files == prints
    assert [load.result()[0].status for load in loads] == ["loaded"] * 8
    assert column(tmp_path / "lake", "select count(*) from prints group by run_id order by run_id") == [4, 1, 1, 1, 1]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_loader_leaves_no_process_and_no_half_run(tmp_path, stop, status):
    run, lake = tmp_path / "night", tmp_path / "lake"
    write(run, {"0.bin": dump(1)})
    for number in range(1, 1500):
        (run / f"{number}.bin").hardlink_to(run / "0.bin")
    command = [sys.executable, "-m", "kdump_etl", "ingest", run, "--lake", lake, "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as loader:
        while not list(lake.glob("_staging/*/*.parquet")):
            assert loader.poll() is None
            time.sleep(0.005)
        children = psutil.Process(loader.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole group. The kill is for the loader alone.
        (os.killpg if stop == signal.SIGINT else os.kill)(loader.pid, stop)
        said = loader.communicate(timeout=60)[1]  # Returns when no child holds the pipe.
    assert loader.returncode == status
    assert children
    for child in psutil.wait_procs(children, timeout=3)[1]:
        with suppress(psutil.NoSuchProcess):
            assert child.status() == psutil.STATUS_ZOMBIE
    if stop == signal.SIGINT:
        assert said.strip() == "kdump: interrupted"
    assert column(lake, "select count(*) from prints") == [0]
    for number in range(50, 1500):  # Those were only there to make the load last.
        (run / f"{number}.bin").unlink()
    ingest(run, lake, jobs=1)
    assert column(lake, "select count(*) from prints") == [50]
    assert not verify(Layout(lake)).damaged
