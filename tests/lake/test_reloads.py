import os
import shutil
import subprocess
import sys
from concurrent.futures import wait
from dataclasses import replace
from pathlib import Path

import pytest

from kdump_etl import KdumpError, Lake, ingest
from kdump_etl.decoders import registry
from kdump_etl.decoders.support.base import Decoder
from kdump_etl.intake.unpack import Unpacker
from kdump_etl.load import batch
from kdump_etl.load.batch_queue import BatchQueue
from support.cli import kdump
from support.runs import DUMP, LOG, column, contents, dump, log, query, small_run, stored_rows, write

MESSAGES = "select message from prints order by 1"


@pytest.fixture
def run(tmp_path):
    return write(tmp_path / "night", small_run())


@pytest.fixture
def lake(tmp_path, run):
    ingest(run, tmp_path / "lake")
    return tmp_path / "lake"


def test_loading_again_changes_nothing_even_from_a_copy(tmp_path, run, lake):
    before = contents(lake)
    assert [result.status for result in ingest(run, lake)] == ["unchanged"]
    assert [result.status for result in ingest(write(tmp_path / "copy/night", small_run()), lake)] == ["unchanged"]
    assert contents(lake) == before


def test_grown_and_new_files_give_the_rows_of_a_fresh_load_and_gone_ones_stay(tmp_path, run, lake):
    write(run, {DUMP: dump(1, 2, 3), "mul/k.bin": dump(4)})
    ingest(run, tmp_path / "fresh")
    (run / LOG).unlink()
    [result] = ingest(run, lake)
    assert result.files_loaded == 2
    assert stored_rows(lake) == stored_rows(tmp_path / "fresh")


def test_other_content_under_a_stored_name_refuses_that_run_alone(tmp_path, run, lake):
    before = stored_rows(lake)
    write(run, {DUMP: dump(8, 9), "new.bin": dump(5)})
    refused = kdump("ingest", run, "--lake", lake)
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert all(word in refused.err for word in (DUMP, "--run-id", "--replace"))
    assert stored_rows(lake) == before
    with pytest.raises(KdumpError, match="--replace"):
        ingest([run, write(tmp_path / "other", {"k.bin": dump(7)})], lake)
    assert column(lake, MESSAGES) == ["n=1", "n=2", "n=7"]
    ingest(run, lake, replace=True)
    assert column(lake, MESSAGES) == ["n=5", "n=7", "n=8", "n=9"]


def test_parts_join_a_run_in_any_order_with_the_same_ids(tmp_path):
    shards = [write(tmp_path / f"shard{n}", {"add/k.bin": dump(n)}) for n in (1, 2)]
    ingest(shards, tmp_path / "together", run_id="007")
    for shard in (*reversed(shards), shards[1]):
        ingest(shard, tmp_path / "apart", run_id="007")
    assert stored_rows(tmp_path / "apart") == stored_rows(tmp_path / "together")
    assert query(tmp_path / "apart", "select run_id, part, case_name, source from prints order by 2") == [
        ("007", "shard1", "add", "add/k.bin"),
        ("007", "shard2", "add", "add/k.bin"),
    ]


def test_parts_of_one_name_are_told_apart_by_their_parents(tmp_path):
    ingest([write(tmp_path / f"node{n}/logs", {"k.bin": dump(n)}) for n in (0, 1)], tmp_path / "lake", run_id="r")
    assert column(tmp_path / "lake", "select part from files order by 1") == ["node0/logs", "node1/logs"]


def test_the_stated_version_is_that_of_the_newest_decoder():
    assert max(decoder.version for decoder in registry.decoders()) == registry.VERSION


def test_a_pass_that_finds_nothing_new_imports_neither_numpy_nor_arrow(run, lake):
    command = [sys.executable, "-X", "importtime", "-m", "kdump_etl", "ingest", run, "--lake", lake]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "1 unchanged" in done.stdout
    assert not {"numpy", "pyarrow"} & {line.rpartition(" ")[2] for line in done.stderr.splitlines()}


def with_newer(monkeypatch, kind):
    version = registry.decoder_version() + 1
    changed = tuple(replace(one, version=version) if one.kind == kind else one for one in registry.decoders())
    monkeypatch.setattr(registry, "decoders", lambda: changed)
    monkeypatch.setattr(registry, "VERSION", version)
    return version


def test_a_newer_decoder_rereads_its_files_that_are_still_on_disk(run, lake, monkeypatch):
    version = with_newer(monkeypatch, "kernel_dump")
    (run / LOG).unlink()
    ingest(run, lake)
    assert query(
        lake, f"select distinct kind, decoder_version = {version} from files where kind <> 'run_toml' order by 1"
    ) == [
        ("cann_log", False),
        ("kernel_dump", True),
    ]
    assert column(lake, MESSAGES) == ["n=1", "n=2"]
    assert query(lake, "select count(*) from faults") == [(1,)]


def test_a_newer_decoder_opens_no_file_of_another_kind(run, lake, monkeypatch):
    with_newer(monkeypatch, "npy")
    (run / "notes.txt").unlink()  # It was skipped, so it could be of any kind.
    monkeypatch.setattr(Unpacker, "expand", lambda *_, **__: pytest.fail("an input was opened"))
    assert [result.status for result in ingest(run, lake)] == ["unchanged"]


def test_a_new_format_reads_the_files_that_were_skipped(run, lake, monkeypatch):
    ingest(write(run, {"notes": b"MARK"}), lake)
    added = Decoder("marker", registry.decoder_version() + 1, lambda source: source.head == b"MARK", lambda *_: None)
    known = (added, *registry.decoders())
    monkeypatch.setattr(registry, "decoders", lambda: known)
    monkeypatch.setattr(registry, "VERSION", added.version)
    assert [result.files_loaded for result in ingest(run, lake)] == [1]
    assert column(lake, "select kind from files where source = 'notes'") == ["marker"]


def test_asking_for_more_rereads_and_asking_for_less_loses_nothing(tmp_path, run):
    lake, kept = (
        tmp_path / "lake",
        "select count(*) filter (level = 'INFO'), (select count(*) from tensor_values) from log_lines",
    )
    ingest(run, lake, values="none")
    ingest(run, lake)
    assert query(lake, kept) == [(0, 0)]
    ingest(run, lake, values="all", log_level="debug")
    assert query(lake, kept) == [(5, 2)]
    ingest(write(run, {DUMP: dump(1, 2, 3)}), lake, values="none", log_level="error")
    assert query(lake, kept) == [(5, 3)]


def test_a_bad_file_costs_only_itself(tmp_path):
    files = {"cut.bin": dump(1, 2)[:-5], "empty.log": b"", "noise.bin": bytes(range(256)), "good.log": log()}
    done = kdump("ingest", write(tmp_path / "night", files), "--lake", tmp_path / "lake")
    assert done.status == 0
    assert done.out.startswith("1 run loaded: 1 file loaded, 2 skipped, 1 damaged")
    assert "cut.bin, byte " in done.err
    assert query(
        tmp_path / "lake", "select source, status, severity from files left join problems using (source) order by 1"
    ) == [
        ("cut.bin", "partial", "error"),
        ("empty.log", "skipped", "info"),
        ("good.log", "ok", None),
        ("noise.bin", "skipped", "info"),
    ]
    assert kdump("ingest", tmp_path / "night", "--lake", tmp_path / "lake", "--strict").status == 1


def test_an_unreadable_file_is_a_problem_until_it_can_be_read(tmp_path, run, monkeypatch):
    opener = os.open

    def guarded(path, *args, **kwargs):
        if Path(path) == run / DUMP:
            raise PermissionError(13, "Permission denied")
        return opener(path, *args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", guarded)
        ingest(run, tmp_path / "lake")
        assert ingest(run, tmp_path / "lake")[0].status == "unchanged"
    errors = "select source, code from problems where severity = 'error'"
    assert query(tmp_path / "lake", errors) == [(DUMP, "unreadable")]
    ingest(run, tmp_path / "lake")
    assert not query(tmp_path / "lake", errors)
    assert column(tmp_path / "lake", MESSAGES) == ["n=1", "n=2"]


def test_worker_processes_give_the_same_rows(tmp_path, run, lake, monkeypatch):
    monkeypatch.setattr(batch, "_LARGEST_BYTES", 1)
    monkeypatch.setattr(BatchQueue, "work_until", lambda _, wanted: wait(wanted))  # Or this process would do it all.
    ingest(run, tmp_path / "shared", jobs=2)
    assert len(list(tmp_path.glob("shared/files/*/*/*.parquet"))) == 3
    assert stored_rows(tmp_path / "shared") == stored_rows(lake)


def test_many_small_inputs_share_a_parquet_file(tmp_path):
    ingest(write(tmp_path / "2026-03-04", {f"{n}/k.bin": dump(n) for n in range(200)}), tmp_path / "lake")
    assert len(list(tmp_path.glob("lake/tensors/run_date=2026-03-04/run_key=r-2026-03-04-*/*.parquet"))) == 1


def test_a_lake_can_be_moved_and_an_open_one_sees_later_loads(tmp_path, run, lake):
    moved = shutil.move(lake, tmp_path / "elsewhere")
    opened = Lake(moved)
    before = contents(moved)
    assert opened.sql("select count(*) from prints where message = ?", ["n=3"]).fetchall() == [(0,)]
    assert contents(moved) == before
    ingest(write(run, {"late.bin": dump(3)}), moved)
    assert opened.sql("select count(*) from prints where message = $m", {"m": "n=3"}).fetchall() == [(1,)]
