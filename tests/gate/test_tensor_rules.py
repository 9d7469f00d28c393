"""Checksums, jobs and a team's tolerances, in the gate's rules for tensors."""

import pytest

from kdump_etl import KdumpError
from kdump_etl.derive.tolerances import tolerance_macro
from support.gate import operator, session_of_histories, tensor

SETTINGS = """
[[tolerance]]
case = "loose[1]*"
op = "gel*"
rtol = 0.5

[[tolerance]]
case = "loose[1]*"
rtol = 0.01

[[tolerance]]
dtype = "FP32"
op = "summed"
rtol = 0.001
"""


def summed(checksum, peak=2.0, op="op"):
    figures = {"dtype": "float32", "numel": 16, "min_value": 0.0, "max_value": peak, "l2_norm": 2 * peak}
    return tensor(None, op, origin="msprobe", sequence_no=0, checksum=f"crc32:{checksum}", **figures)


def in_job(job, value):
    return tensor([value] * 16, source=job, job=job)


def both(value):
    return [row for op in ("gelu", "norm") for row in operator([1.0] * 16, [value] * 16, op, case="loose[1]a")]


HISTORIES = {
    "steady bits": [summed(1)] * 3 + [summed(2), summed(1), summed(1)],
    "restless bits": [*map(summed, range(8)), summed(8, peak=3.0)],
    "allowed bits": [summed(1, op="summed")] * 3 + [summed(2, op="summed")],
    "jobs": [in_job("one", 1.0) + in_job("two", 2.0)] * 3 + [in_job("two", 2.0), in_job("one", 2.0)],
    "tolerances": [both(1.0)] * 3 + [both(1.005), both(1.005), both(1.2)],
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    (folder / "settings.toml").write_text(SETTINGS)
    return session_of_histories(HISTORIES, config_folder=folder)


def test_drift(session):
    query = """
        select run_id, job, subject from internal.tensor_drift join internal.timeline using (line, step)
        where since_run_id = run_id order by all
    """
    assert session.sql(query).fetchall() == [
        ("jobs:5", "one", "op/output0#0"),
        ("restless bits:9", "", "op/output0#0"),
        ("steady bits:4", "", "op/output0#0"),
        ("tolerances:6", "", "norm/output0#0"),
    ]


def test_diff_has_the_same_tolerances_and_keeps_jobs_apart(session):
    query = "select job, op_name, status, rtol from tensor_diff(?, ?) where role = 'output' order by all"
    assert session.sql(query, ["tolerances:1", "tolerances:6"]).fetchall() == [
        ("", "gelu", "close", 0.5),
        ("", "norm", "different", 0.01),
    ]
    assert [row[::2] for row in session.sql(query, ["jobs:4", "jobs:5"]).fetchall()] == [
        ("one", "added"),
        ("two", "missing"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[tolerance]]\nrtol = -1", "tolerance 1: rtol must be a number"),
        ("[[tolerance]]\ncases = 'a'\nrtol = 1", "the nearest is case"),
        ("[tolerance]\ndtype = 'real'\nrtol = 1", "'real' is not a type"),
        ("[[tolerance]]\nop = 'a'", "neither rtol nor atol"),
    ],
)
def test_an_entry_that_makes_no_sense(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(KdumpError, match=message):
        tolerance_macro(tmp_path)
