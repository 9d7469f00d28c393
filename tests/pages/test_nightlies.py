import tarfile

import numpy as np
import pytest

from kdump_etl import Lake
from support.pages import NIGHTLIES
from synth.nightlies import write_nightlies

SAMPLE = "run_id like '2026-09-%'"


@pytest.fixture(scope="module")
def sql(lake):
    opened = Lake(lake)
    return lambda query: opened.sql(query).fetchall()


def contents(root):
    """Every file's bytes. An archive stands for its members, since compressors differ."""
    found = {}
    for path in filter(lambda path: path.is_file(), root.rglob("*")):
        name = path.relative_to(root).as_posix()
        if name.endswith(".tar.gz"):
            with tarfile.open(path) as archive:
                found |= {f"{name}/{member.name}": archive.extractfile(member).read() for member in archive}
        else:
            found[name] = path.read_bytes()
    return found


def test_the_files_are_what_the_generator_writes(tmp_path):
    write_nightlies(tmp_path)
    stored, generated = contents(NIGHTLIES), contents(tmp_path)
    assert stored.keys() == generated.keys()
    for name, data in stored.items():
        if name.endswith((".log", ".xml", ".csv", ".toml")):
            assert data.decode() == generated[name].decode(), name
        else:  # Another machine's arithmetic may round a few elements the other way.
            assert len(data) == len(generated[name]), name
            assert np.mean(np.frombuffer(data, np.uint8) != np.frombuffer(generated[name], np.uint8)) < 0.03, name


def test_they_stay_small():
    blocks = sum(-(-path.stat().st_size // 4096) if path.is_file() else 1 for path in NIGHTLIES.rglob("*"))
    assert blocks * 4096 < 3_000_000


def test_every_file_of_the_fourteen_nights_loads_whole(sql):
    assert sql(f"select count(*), count(distinct series) from runs where {SAMPLE}") == [(14, 1)]
    assert sql(f"select source, status from files where {SAMPLE} and status <> 'ok'") == []
    assert sql(f"select source, message from problems where {SAMPLE}") == []


def test_the_regressions_are_the_planted_story_and_nothing_else(sql):
    assert sql(f"select run_id[6:], case_name, kind from regressions where {SAMPLE} order by all") == [
        ("09-03", "gather", "case_failed"),
        ("09-03", "gather", "new_fault"),
        ("09-07", "add", "case_failed"),
        ("09-07", "add", "new_fault"),
        ("09-07", "softmax", "case_failed"),
        ("09-07", "softmax", "new_fault"),
        ("09-07", "transpose", "case_failed"),
        ("09-07", "transpose", "new_fault"),
        ("09-08", "", "job_died"),
        ("09-09", "matmul", "slower"),
        ("09-11", "rms_norm", "tensor_drift"),
        ("09-12", "kv_cache", "memory_growth"),
        ("09-13", "", "slower"),
        ("09-13", "chat-7b", "metric_worse"),
        ("09-14", "four_ranks", "case_failed"),
        ("09-14", "four_ranks", "new_failure"),
        ("09-14", "gather", "case_failed"),
        ("09-14", "gather", "fault_back"),
        ("09-14", "mlp_block", "case_failed"),
        ("09-14", "mlp_block", "new_nonfinite"),
    ]


def test_they_are_ten_incidents_and_the_fault_comes_back_under_its_id(sql):
    found = sql(f"select run_id[6:], status, case_count, incident_id from incidents where {SAMPLE} and new_count > 0")
    assert len(found) == 10
    assert [count for night, _, count, _ in found if night == "09-07"] == [3]
    [back] = (incident_id for _, status, _, incident_id in found if status == "back")
    states = sql(f"select run_id[6:], status from incidents where incident_id = '{back}' and {SAMPLE} order by all")
    assert states == [("09-03", "new"), ("09-04", "ongoing"), ("09-05", "fixed"), ("09-14", "back")]
    assert sql(f"select rank, host from ranks where state = 'root' and {SAMPLE}") == [(2, "npu-ci-03")]


def test_one_test_has_a_history_on_each_chip(sql):
    query = "select job, count(*) from cases where test_id like '%mlp_block' and outcome = 'failed' group by all"
    assert sorted(sql(query)) == [("ops-310p", 14), ("ops-910b", 1)]
    chips = sql("select job, soc from jobs where run_id = '2026-09-14' and job like 'ops%' order by all")
    assert chips == [("ops-310p", "310P3"), ("ops-910b", "910B3")]


def test_the_bad_card_and_the_flaky_test_are_found(sql):
    assert sql("select chip_id from card_health where is_suspect") == [(5,)]
    assert sql("select case_name from flaky_cases") == [("tests/test_ops.py::test_all_reduce",)]
