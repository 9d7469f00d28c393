import subprocess
import sys

import duckdb
import pyarrow.parquet as pq
import pytest

import kdump_etl
from kdump_etl.derive import reference
from kdump_etl.tables import TABLES
from support.cli import kdump
from support.runs import DUMP, small_run, write


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    kdump_etl.ingest(write(folder / "night", small_run()), folder / "lake")
    return folder


@pytest.fixture(autouse=True)
def default_lake(folder, monkeypatch):
    monkeypatch.setenv("KDUMP_LAKE", str(folder / "lake"))


def test_json_is_valid_with_hex_and_non_finite_values_as_strings():
    values = "'0xffffffffffffffff'::ubigint a, [16::ubigint] b, 'nan'::double c, ['-inf'::float] d, 7 e, null f, 8 e"
    assert kdump("sql", f"select {values}", "--format", "json").json == [
        {"a": "0xffffffffffffffff", "b": ["0x10"], "c": "NaN", "d": ["-Infinity"], "e": 7, "f": None, "e_1": 8}
    ]
    assert kdump("sql", "from prints where false", "--format", "json").json == []


def test_text_stays_text_in_a_spreadsheet_and_on_a_terminal():
    query = "select '=cmd()' a, -1 b, chr(27) || '[2J' || chr(10) || 'x' c"
    assert kdump("sql", query, "--format", "csv").out.splitlines()[1].startswith("'=cmd(),-1,")
    assert kdump("sql", query).out.splitlines()[2] == "=cmd()  -1  \\x1b[2J\\nx"


def test_a_query_may_end_in_a_comment_and_a_plan_keeps_its_lines():
    assert kdump("sql", "select 1 as n; -- why", "--format", "json").json == [{"n": 1}]
    plan = kdump("sql", "explain select message from prints").out
    assert len(plan.splitlines()) > 3
    assert "\\n" not in plan


def test_a_query_from_a_file_or_standard_input_and_into_parquet(tmp_path):
    query = "\ufeff-- prints\r\nSELECT message FROM Prints ORDER BY 1;\r\n"
    write(tmp_path, {"q.sql": query})
    assert kdump("sql", "-f", tmp_path / "q.sql", "--format", "csv").out == "message\nn=1\nn=2\n"
    assert kdump("sql", "-o", tmp_path / "out.parquet", stdin=query).status == 0
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == {"message": ["n=1", "n=2"]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sql", "selec 1"], "selec"),
        (["sql", "from fauls"], "faults"),
        (["sql", "from tensor_dif('a', 'b')"], "the nearest is tensor_diff"),
        (["sql", "select mesage from prints"], "no column 'mesage'; the nearest is message"),
        (["sql", "select r.commit from runs r"], "the nearest is commit_sha"),
        (["sql", "from runs join prints using (runid)"], "the nearest is run_id"),
        (["sql", "select zzz from runs"], "`kdump schema runs` lists the columns"),
        (["sql", "select 'x'::int from runs"], "'x'"),
        (["sql"], "no query"),
        (["sql", "from runs", "--lake", "nowhere"], "nowhere"),
        (["sql", "from runs", "--format", "xml"], "xml"),
        (["sql", "from runs", "-o", "nowhere/out.csv"], "nowhere"),
        (["ingest", "nowhere"], "nowhere"),
        (["ingest", ".", "--tz", "Mars"], "Mars"),
        (["ingest", ".", "--label", "x"], "KEY=VALUE"),
        (["ingest", ".", "--case-pattern", "("], "--case-pattern"),
        (["ingest", ".", "--colour"], "--colour"),
        (["nightly", "nowhere"], "nowhere"),
        (["show", "nowhere"], "nowhere"),
        (["schema", "tensor"], "tensors"),
        (["runs", "set", "other", "--suite", "x"], "other"),
        (["lod"], "lod"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_2(arguments, cause):
    result = kdump(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_the_views_script_serves_a_plain_client():
    client = duckdb.connect(config={"autoinstall_known_extensions": False})
    client.execute(kdump("views").out)
    assert client.sql("select kernel_name from faults").fetchall() == [("Gather_0",)]
    assert client.sql("select count(*) from tensor_diff('night', 'night')").fetchall() == [(2,)]


def test_every_table_and_view_can_be_queried_on_an_empty_lake(tmp_path):
    lake = kdump_etl.Lake(tmp_path)
    names = [name for name, entry in reference.entries().items() if entry.kind != "macro"]
    counts = {name: len(lake.sql(f"from {name}").fetchall()) for name in names}
    assert counts == {**dict.fromkeys(names, 0), "settings": 1}


def test_settings_can_be_overridden_and_a_typo_is_named(tmp_path):
    write(tmp_path, {"settings.toml": "history_runs = 7"})
    assert kdump("sql", "select history_runs n from settings", "--lake", tmp_path, "--format", "json").json == [
        {"n": 7}
    ]
    write(tmp_path, {"settings.toml": "history_run = 7"})
    assert "nearest is history_runs" in kdump("sql", "from runs", "--lake", tmp_path).err


def test_runs_lists_what_is_loaded():
    [run] = kdump("runs", "--format", "json").json
    assert (run["run_id"], run["files"], run["skipped"], run["damaged"]) == ("night", 3, 1, 0)
    assert run["started_at"].startswith("2026-03-04T02:30:00")


def test_show_and_decode_need_no_lake(folder):
    shown = kdump("show", folder / "night" / DUMP).out
    assert "n=2" in shown
    assert "1.0 2.0 3.0" in shown
    rows = kdump("show", folder / "night", "--table", "faults", "--format", "json").json
    assert [(row["table"], row["kernel_name"]) for row in rows] == [("faults", "Gather_0")]
    tables = kdump_etl.decode(folder / "night" / DUMP)
    assert tables.keys() == {name for name, table in TABLES.items() if table.public}
    assert tables["prints"]["message"].to_pylist() == ["n=1", "n=2"]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"prefect", "pyarrow", "duckdb"}), (["sql", "from runs"], {"prefect", "polars"})],
)
def test_quick_commands_do_not_import_what_they_do_not_need(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "kdump_etl", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & unwanted


def test_a_query_can_open_with_a_comment():
    assert kdump("sql", "-- Why?\nselect 1 as a", "--format", "json").json == [{"a": 1}]


def test_a_failed_query_leaves_the_output_file_as_it_was(tmp_path):
    (tmp_path / "out.csv").write_text("kept")
    assert kdump("sql", "select error('no')", "-o", tmp_path / "out.csv").status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize("arguments", [("ingest", ""), ("runs", "--lake", "")])
def test_an_empty_path_is_not_the_current_folder(arguments):
    result = kdump(*arguments)
    assert result.status == 2
    assert "the path is empty" in result.err
