import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.outcomes import decoded
from synth.results import Result, console, csv_text, environment, junit
from synth.teams import services
from synth.teams.model import LAST_NIGHT, Job

RESULTS = [
    Result(f"t/test_a.py::test_{outcome}[a b]", outcome, retries=number % 2, timings={"time_ms": 1.5})
    for number, outcome in enumerate(("passed", "failed", "error", "timeout", "skipped"))
]
INPUTS = {
    "junit": junit(RESULTS),
    "console": environment(commit="abcdef12") + console(RESULTS),
    "csv": csv_text(RESULTS),
    "json": json.dumps({"cases": [{"nodeid": result.test_id, "status": result.outcome} for result in RESULTS]}),
}
NAMED = [replace(result, test_id=result.outcome, retries=0) for result in RESULTS]
JOBS = {
    runner: Job("ops", "910B3", "npu-1", runner, "both", service, NAMED)
    for runner, service in (("unittest", "gitlab"), ("gtest", "github"), ("ctest", "jenkins"))
}
INPUTS |= {runner: services.console(job, NAMED, LAST_NIGHT) for runner, job in JOBS.items()}
NOISE = st.binary(max_size=4) | st.sampled_from(
    [b'"', b"\n", b"\r", b"<", b"]", b"[", b"&", b",", b"9" * 5000, b"_ " * 3000]
)


@pytest.mark.parametrize("kind", INPUTS)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), NOISE), max_size=5), cut=st.floats(0.2, 1))
def test_any_damage_gives_rows_and_problems(kind, edits, cut):
    data = bytearray(INPUTS[kind].encode())
    for place, length, noise in edits:
        start = int(place * len(data))
        data[start : start + length] = noise
    tables = decoded(bytes(data[: int(cut * len(data))]))
    assert {row["outcome"] for row in tables["cases"]} <= {"passed", "failed", "error", "timeout", "skipped"}
    assert all(row["test_id"] for row in tables["cases"])


@pytest.mark.parametrize("kind", INPUTS)
def test_a_cut_never_turns_a_failure_into_a_pass(kind):
    text = INPUTS[kind]
    for end in range(1, len(text), 23):
        passed = {row["test_id"] for row in decoded(text[:end])["cases"] if row["outcome"] == "passed"}
        assert all("passed" in test_id for test_id in passed)
