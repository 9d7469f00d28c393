"""The shared consoles of every kind, and the real logs of collectives, in one lake."""

import json

import pytest

from kdump_etl import ingest
from kdump_etl.answers.diagnosis.model import explain
from kdump_etl.derive.opening import open_session
from kdump_etl.output.diagnosis.rendering import to_text


def read(shared, name):
    return json.loads((shared / name).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def expected(shared):
    return read(shared, "cases/failures/expected.json")


@pytest.fixture(scope="module")
def session(shared, expected, tmp_path_factory):
    lake = tmp_path_factory.mktemp("failures")
    paths = [shared / "cases" / "failures" / name for name in expected]
    paths += [shared / "samples" / "ranks" / name for name in read(shared, "samples/ranks/expected.json")]
    ingest([*paths, shared / "cases" / "wordings" / "host_alloc_failed.log"], lake)
    return open_session(lake)


@pytest.fixture(scope="module")
def roots(session):
    found = {row["run_id"]: [] for row in session.rows("select run_id from runs")}
    for row in session.rows("from failures where is_root"):
        found[row["run_id"]].append(row)
    return found


def test_each_console_has_one_cause_of_the_right_kind_and_code(expected, roots):
    for name, case in expected.items():
        assert len({root["signature"] for root in roots[name]}) == bool(case["kind"]), name
        for root in roots[name]:
            assert root["kind"] in (case["kind"], *case.get("also_right", ())), name
            assert root["code"] in (case["codes"] or [None]), name
            assert not (root["is_provoked"] or root["is_stale"]), name


def test_one_bug_has_one_signature_and_two_have_two(shared, roots):
    for verdict, pairs in read(shared, "cases/failures/pairs.json").items():
        for one, other in pairs:
            assert (roots[one][0]["signature"] == roots[other][0]["signature"]) == (verdict == "same"), (one, other)


def test_a_diagnosis_shows_what_the_log_names(session, expected, roots):
    for name, case in expected.items():
        if case["kind"] != "core_error" or "high_bit" in name or "line_missing" in name:  # Faults cost most to explain.
            text = to_text(explain(session, name, with_history=False))
            assert [said for said in case["must_say"] if said not in text] == [], name
            assert "trap" not in text.partition("\n")[0], name


def test_a_collectives_timeout_blames_no_kernel(shared, roots):
    for name in read(shared, "samples/ranks/expected.json"):
        assert {root["kind"] for root in roots[name]} == {"communication"}, name


def test_the_hosts_memory_is_not_the_devices(roots):
    [root] = roots["host_alloc_failed.log"]
    assert root["summary"].startswith("The host, not the device,")
    assert root["size_bytes"] == 1 << 35
