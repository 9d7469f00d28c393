import pytest

from kdump_etl.lake.layout import Layout
from kdump_etl.load import drop
from kdump_etl.load.progress import Progress
from kdump_etl.options import LoadOptions
from support.cli import kdump
from support.runs import dump, log, packed, write
from synth.logs import console_oom


def look(folder, *, run_pattern=None, settle_s=0):
    layout = Layout.create(folder / "lake")
    results, ready = drop.look_at(folder, layout, LoadOptions(), Progress(), run_pattern=run_pattern, settle_s=settle_s)
    return {r.run_id: r.status for r in results}, {run.run_id: [root.part for root in run.roots] for run in ready}


def test_folders_archives_and_recognised_files_are_runs(tmp_path):
    files = {"a/k.bin": dump(1), "b.tar.gz": packed({"k.bin": dump(1)}, "tar.gz"), "c.log": log()}
    write(tmp_path, {**files, "README.md": console_oom(1 << 30), ".hidden/k.bin": dump(1), "d.zip.part": b"PK\x03\x04"})
    (tmp_path / "latest").symlink_to("a")
    assert look(tmp_path) == ({}, {"a": [""], "b": [""], "c.log": [""]})


def test_a_pattern_groups_entries_into_one_run(tmp_path):
    write(tmp_path, {f"{name}/k.bin": dump(1) for name in ("412-shard1", "412-shard2", "other")})
    assert look(tmp_path, run_pattern=r"^(\d+)-")[1] == {"412": ["412-shard1", "412-shard2"], "other": [""]}


@pytest.mark.parametrize("sign", ["grows", "k2.bin.part", ".k2.bin.Xy12Zq"])
def test_a_run_that_is_being_copied_waits(tmp_path, monkeypatch, sign):
    write(tmp_path, {"done/k.bin": dump(1), "busy/k.bin": dump(1)})
    if sign == "grows":
        monkeypatch.setattr(drop.time, "sleep", lambda _: write(tmp_path, {"busy/k.bin": dump(1, 2)}))
    else:
        write(tmp_path, {f"busy/{sign}": b"x"})
    assert look(tmp_path, settle_s=0.01) == ({"busy": "waiting"}, {"done": [""]})


def test_a_long_settling_time_is_left_to_the_next_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(drop.time, "sleep", lambda _: None)
    assert look(write(tmp_path, {"a/k.bin": dump(1)}), settle_s=600) == ({"a": "waiting"}, {})


def test_a_dry_run_shows_runs_series_and_cases_and_writes_nothing(tmp_path):
    write(tmp_path / "drop", {"2026-03-04.zip": packed({"run.toml": b'suite = "ops"', "add/k.bin": dump(1)}, "zip")})
    shown = kdump("nightly", tmp_path / "drop", "--lake", tmp_path / "lake", "--dry-run", "--branch", "main")
    assert shown.out.splitlines() == [
        "2026-03-04: new, 2 files to read",
        "  started: 2026-03-04T00:00:00+00:00",
        "  series:  suite=ops branch=main",
        "  case:    (the run itself) (1 file)",
        "  case:    add (1 file)",
    ]
    assert not (tmp_path / "lake").exists()
