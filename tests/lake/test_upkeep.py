import json
import shutil
from dataclasses import replace

import polars as pl
import pyarrow as pa
import pytest

from kdump_etl import KdumpError, Lake, ingest
from kdump_etl.derive.catalog import STORED_TABLES
from kdump_etl.tables import TABLES
from kdump_etl.tables.model import Column
from support.cli import kdump
from support.runs import DUMP, column, contents, dump, query, small_run, stored_rows, write

OLD, NEW = "2026-01-01", "2026-02-01"


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """Two runs. The older was loaded three times, so it has small and replaced files."""
    folder = tmp_path_factory.mktemp("upkeep")
    ingest([write(folder / name, small_run()) for name in (OLD, NEW)], folder / "lake")
    for late in ({"late.bin": dump(7)}, {DUMP: dump(1, 2, 3)}):
        ingest(write(folder / OLD, late), folder / "lake")
    return folder


@pytest.fixture
def lake(loaded, tmp_path):
    return shutil.copytree(loaded / "lake", tmp_path / "lake")


def test_after_compact_a_plain_glob_gives_the_stored_rows(lake):
    before = stored_rows(lake)
    stored = next(lake.glob("prints/*/*/*.parquet"))
    shutil.copy(stored, stored.with_name("orphan.parquet"))
    write(lake / "_staging/r-crashed", {"half.parquet": b"PAR1"})
    assert kdump("compact", "--lake", lake, "--grace", "0").status == 0
    assert stored_rows(lake) == before
    assert not list(lake.glob("_staging/*"))
    for table in ("runs", "files", "prints", "tensor_values"):
        assert len(list(lake.glob(f"{table}/*/*/*.parquet"))) == 2
        assert pl.read_parquet(lake / table / "**/*.parquet").height == len(before[table])
    after = contents(lake)
    assert kdump("compact", "--lake", lake, "--grace", "0").out.startswith("0 files merged into 0; 0 files deleted")
    assert contents(lake) == after


@pytest.mark.parametrize(
    "harm", [lambda data: None, lambda data: data[:-9], lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:]]
)
def test_verify_names_a_damaged_file_and_the_other_run_still_reads(lake, harm):
    assert kdump("verify", "--lake", lake).status == 0
    [stored] = lake.glob(f"prints/run_date={NEW}/*/*.parquet")
    content = harm(stored.read_bytes())
    stored.write_bytes(content) if content else stored.unlink()
    verified = kdump("verify", "--lake", lake, "--format", "json")
    assert verified.status == 1
    assert [(row["run_id"], stored.name in row["damage"]) for row in verified.json] == [(NEW, True)]
    assert column(lake, "select distinct run_id from prints") == [OLD]
    assert query(lake, "select run_id, code from problems where severity = 'error'") == [(NEW, "lake_damaged")]


def test_a_damaged_manifest_hides_one_run_and_compact_keeps_its_files(loaded, lake):
    [manifest] = lake.glob(f"_manifests/r-{NEW}-*")
    manifest.write_text("{")
    assert column(lake, "select run_id from runs") == [OLD]
    assert manifest.name in kdump("verify", "--lake", lake).out
    assert kdump("check", "--lake", lake).status == 1
    assert kdump("compact", "--lake", lake, "--grace", "0").status == 2
    assert list(lake.glob(f"prints/run_date={NEW}/*/*.parquet"))
    with pytest.raises(KdumpError, match="--replace"):
        ingest(loaded / NEW, lake)
    ingest(loaded / NEW, lake, replace=True)
    assert stored_rows(lake) == stored_rows(loaded / "lake")


@pytest.mark.parametrize("command", [["sql", "from runs"], ["verify"], ["compact"], ["ingest", __file__]])
def test_a_newer_format_is_refused(lake, command):
    manifest = next(lake.glob("_manifests/*"))
    manifest.write_text(json.dumps({"format_version": 99}))
    before = contents(lake)
    refused = kdump(*command, "--lake", lake)
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert "upgrade kdump" in refused.err
    assert contents(lake) == before


def test_a_column_added_later_is_null_in_old_runs_and_survives_compaction(lake, monkeypatch):
    prints = TABLES["prints"]
    monkeypatch.setitem(
        TABLES, "prints", replace(prints, columns=(*prints.columns, Column("later", pa.int64(), "New.")))
    )
    monkeypatch.setitem(STORED_TABLES, "internal.stored_prints", TABLES["prints"])
    assert query(lake, "select count(*), count(later) from prints") == [(6, 0)]
    assert kdump("compact", "--lake", lake).status == 0
    assert query(lake, "select count(*), count(later) from prints") == [(6, 0)]


def test_prune_shows_what_would_go_and_waits_for_yes(lake):
    before = contents(lake)
    shown = kdump("prune", "--lake", lake, "--before", "2026-01-15")
    assert f"{OLD}  log_lines, tensor_values" in shown.out
    assert NEW not in shown.out
    assert kdump("prune", "--lake", lake, "--older-than", "30", "--yes").status == 2
    assert kdump("prune", "--lake", lake, "--yes").status == 2
    assert contents(lake) == before


def test_prune_drops_values_and_lines_and_keeps_statistics_and_faults(loaded, lake):
    kept = (
        "select run_id, digest, l2_norm from tensors union all select run_id, signature, null from faults order by all"
    )
    before = query(lake, kept)
    assert kdump("prune", "--lake", lake, "--keep-last", "1", "--yes").status == 0
    ingest(loaded / OLD, lake, log_level="debug")
    assert query(lake, kept) == before
    assert column(lake, "select run_id from tensor_values union select run_id from log_lines") == [NEW]
    assert query(lake, "select distinct run_id, has_values from tensors order by 1") == [(OLD, False), (NEW, True)]
    with pytest.raises(KdumpError):
        Lake(lake).tensor(column(lake, f"select tensor_id from tensors where run_id = '{OLD}'")[0])


def test_a_run_pruned_whole_is_not_loaded_again(loaded, lake):
    assert kdump("prune", OLD, "--lake", lake, "--whole", "--yes").status == 0
    assert ingest(loaded / OLD, lake)[0].status == "pruned"
    kdump("compact", "--lake", lake, "--grace", "0")
    assert column(lake, "select run_id from runs") == [NEW]
    assert not list(lake.glob(f"*/run_date={OLD}/*"))
    ingest(loaded / OLD, lake, replace=True)
    assert stored_rows(lake) == stored_rows(loaded / "lake")
