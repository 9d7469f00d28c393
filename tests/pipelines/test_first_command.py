"""`kdump nightly` on a machine that never ran Prefect."""

import os
import re
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from kdump_etl import ingest
from kdump_etl.pipelines.server import may_have_own_server
from support.cli import kdump
from support.manual import blocks, not_printed
from support.runs import column, small_run, write
from support.servers import environment, eventually, python, running

ROOT = Path(__file__).parents[2]


def test_the_readme_command_tells_the_story_that_the_readme_shows(tmp_path):
    command = python("-m", "kdump_etl", "nightly", ROOT / "data/nightlies")
    done = subprocess.run(command, cwd=tmp_path, env=environment(tmp_path / "home"), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [line.partition(":")[0] for line in done.stderr.splitlines()] == column(
        tmp_path / "lake", "select run_id from runs order by 1"
    )
    assert not_printed(blocks(ROOT / "README.md", "text")[0], done.stdout) == []
    assert "<html" in (tmp_path / "lake/report.html").read_text(encoding="utf-8")


def test_a_pass_with_nothing_new_tells_the_verdict_and_writes_the_report_without_prefect(tmp_path):
    drop = write(tmp_path / "drop/night", small_run()).parent
    (drop / "notes.txt").write_text("No run.")
    ingest(drop / "night", tmp_path / "lake")
    command = python("-X", "importtime", "-m", "kdump_etl", "nightly", drop)
    done = subprocess.run(command, cwd=tmp_path, env=environment(tmp_path / "home"), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("0 runs loaded, 1 unchanged")
    assert "Gather" in done.stdout
    assert "Gather" in (tmp_path / "lake/report.html").read_text(encoding="utf-8")
    assert "notes.txt" in done.stderr
    assert not re.search(r"\| +prefect$", done.stderr, re.MULTILINE)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("home/profiles.toml", 'active = "a"\n[profiles.a]\nPREFECT_API_URL = "http://127.0.0.1:1/api"', True),
        (".env", "PREFECT_API_URL=http://127.0.0.1:1/api", True),
        ("prefect.toml", 'api.url = "http://127.0.0.1:1/api"', True),
        ("pyproject.toml", '[tool.prefect.api]\nurl = "http://127.0.0.1:1/api"', True),
        ("pyproject.toml", '[project]\ndependencies = ["prefect"]', False),
        (".env", "TOKEN=1", False),
    ],
)
def test_a_server_named_in_any_file_of_prefect_is_not_passed_by(name, text, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", environment(tmp_path / "home"))
    monkeypatch.chdir(write(tmp_path, {name: text.encode()}))
    assert may_have_own_server() is expected


def test_ctrl_c_takes_the_temporary_server_along(tmp_path):
    command = python("-m", "kdump_etl", "nightly", ROOT / "data/nightlies", "--lake", tmp_path / "lake")
    with running(command, environment(tmp_path / "home"), tmp_path / "said") as nightly:
        children = eventually(psutil.Process(nightly.pid).children)
        os.killpg(nightly.pid, signal.SIGINT)
        # Python ends by the signal itself if that struck inside an `exec`. A shell shows both as 130.
        assert nightly.wait(60) in (130, -signal.SIGINT)
    assert not psutil.wait_procs(children, timeout=30)[1]
    assert (tmp_path / "said").read_text().strip() == "kdump: interrupted"


def test_a_schedule_without_a_server_says_how_to_start_one(tmp_path):
    command = python("-m", "kdump_etl", "nightly", tmp_path, "--cron", "0 6 * * *")
    done = subprocess.run(command, cwd=tmp_path, env=environment(tmp_path / "home"), capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "prefect server start" in done.stderr


def test_a_schedule_never_replaces(tmp_path):
    assert kdump("nightly", tmp_path, "--cron", "0 6 * * *", "--replace").status == 2
