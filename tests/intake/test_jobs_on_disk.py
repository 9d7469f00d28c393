"""Jobs, late shards and reruns as they are loaded. Only stored rows are read."""

import json
import shutil

import pytest

from kdump_etl import KdumpError, ingest
from support.cli import kdump
from support.runs import DUMP, column, dump, packed, query, stored_rows, write

RESULTS = """
select run_id, job, ci_attempt, outcome from internal.stored_cases join files using (run_id, job, file_id) order by all
"""


def report(outcome):
    return f"case,result\nt,{outcome}\n"


def test_a_shard_that_comes_later_gives_the_rows_of_a_whole_load(tmp_path):
    logs, results = {"ops-logs.zip": packed({DUMP: dump(1)}, "zip")}, {"ops-reports/r.csv": report("pass")}
    ingest(write(tmp_path / "whole/night", logs | results), tmp_path / "at once")
    run = write(tmp_path / "parts/night", logs)
    ingest(run, tmp_path / "lake")
    (run / "ops-logs.zip").unlink()
    ingest(write(run, results), tmp_path / "lake")
    assert query(tmp_path / "lake", "select distinct job, case_name from tensor_values") == [("ops", "add")]
    assert stored_rows(tmp_path / "lake") == stored_rows(tmp_path / "at once")


def test_a_rerun_keeps_both_attempts_and_only_of_the_jobs_that_it_repeated(tmp_path):
    lake, run = tmp_path / "lake", write(tmp_path / "n", {"a/r.csv": report("fail"), "b/r.csv": report("pass")})
    ingest(run, lake)
    write(run, {"a/r.csv": report("pass"), "b/r.csv": report("pass")})
    with pytest.raises(KdumpError, match="--attempt"):
        ingest(run, lake)
    ingest(run, lake, attempt=2)
    expected = [("n", "a", 1, "failed"), ("n", "a", 2, "passed"), ("n", "b", 1, "passed")]
    assert query(lake, RESULTS) == expected
    assert [result.status for result in ingest(shutil.copytree(run, tmp_path / "copy/n"), lake)] == ["unchanged"]
    ingest(write(run, {"a/r.csv": report("error"), "a/run.toml": "attempt = 3"}), lake)
    assert query(lake, RESULTS) == sorted([*expected, ("n", "a", 3, "error")])


def test_sglangs_second_attempt_joins_its_run_under_any_stamp(tmp_path):
    first, second, path = "main-20260520-0000-21069441999-1", "main-20260520-0930-21069441999-2", "w/perf/s/{}/s.log"
    for name, host in ((first, "h1"), (second, "h2")):
        ingest(write(tmp_path / name, {path.format(host): "text"}), tmp_path / "lake")
    found = query(tmp_path / "lake", "select run_id, job, node, ci_attempt from files order by all")
    assert found == [(first, "s", "h1", 1), (first, "s", "h2", 2)]


def test_a_jobs_run_toml_never_makes_its_run_another_series(tmp_path):
    files = {"a/run.toml": 'soc = "310P3"\nbranch = "main"', "b/run.toml": 'soc = "910B3"\nbranch = "main"'}
    ingest(write(tmp_path / "both", files), tmp_path / "lake")
    ingest(
        write(tmp_path, {"one.tar": packed({"one/a/run.toml": files["a/run.toml"].encode()}, "tar")}) / "one.tar",
        tmp_path / "lake",
    )
    assert query(tmp_path / "lake", "select series, soc from runs order by run_id") == [
        ("branch=main", None),
        ("branch=main", "310P3"),
    ]
    assert not query(tmp_path / "lake", "from internal.stored_problems")


def test_stored_runs_get_their_jobs_without_their_inputs(tmp_path):
    lake, files = tmp_path / "lake", {"a-910b/r.csv": report("pass"), f"a-910b/{DUMP}": dump(1)}
    ingest(write(tmp_path / "n1", files), lake, job_pattern="^$")
    shutil.rmtree(tmp_path / "n1")
    assert query(lake, "select job, case_name from prints") == [("", "a-910b/add")]
    [path] = lake.glob("_manifests/*.json")  # As the first release wrote it.
    manifest = json.loads(path.read_text())
    del manifest["jobs"], manifest["options"]["job_pattern"]
    path.write_text(json.dumps(manifest))
    ingest(write(tmp_path / "n2", files), lake)
    assert query(lake, "select job, case_name from prints") == [("a-910b", "add")] * 2
    assert kdump("runs", "set", "n1", "--job-pattern", r"-(\w+)/", "--lake", lake).status == 0
    assert column(lake, "select job from prints order by run_id") == ["910b", "a-910b"]
    assert kdump("verify", "--lake", lake).status == 0
