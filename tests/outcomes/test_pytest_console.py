import pytest

from support.outcomes import codes, decoded, outcomes
from synth.results import Result, console

START = "==== test session starts ====\n"
RESULTS = [
    Result("t/test_a.py::test_add[fp16]", duration_s=2.5, output="warming up\nPASSED the first check"),
    Result("t/test_a.py::TestMul::test_mul", "failed", output="PASSED", retries=1),
    Result("t/test_a.py::test_again", retries=2),
    Result("t/test_b.py::test_slow", "timeout"),
    Result("t/test_b.py::test_setup", "error"),
    Result("t/test_b.py::test_later", "skipped"),
]
EXPECTED = {result.test_id: [*["failed"] * result.retries, result.outcome] for result in RESULTS}


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "2026-03-01T10:00:00.1234567Z ",
        "[2026-03-01T10:00:00.123Z] ",
        "e2e\tRun tests\t2026-03-01T10:00:00.1234567Z ",
        "[rank0]: ",
        "[default1]:",
        "3: ",
        "runner-1  | ",
        "\x1b[1;36m(Worker pid=71)\x1b[0m ",
        "Mar  1 10:00:00 npu-07 ci[412]: ",
    ],
)
def test_any_prefix(prefix):
    tables, plain = decoded(console(RESULTS, prefix=prefix).replace("\n", "\r\n")), decoded(console(RESULTS))
    assert outcomes(console(RESULTS, prefix=prefix)) == EXPECTED
    assert [row | {"writer": None} for row in tables["cases"]] == plain["cases"]
    assert tables["test_sections"] == plain["test_sections"]
    assert not tables["problems"]


@pytest.mark.parametrize("form", ["{}: ", "[{}] ", "{:4} | "])
def test_line_numbers_are_no_ranks(form):
    text = "".join(form.format(n) + line for n, line in enumerate(console(RESULTS).splitlines(keepends=True), 1))
    assert (outcomes(text), codes(text)) == (EXPECTED, [])


def test_durations_and_messages():
    first, _, second, *_ = decoded(console(RESULTS))["cases"]
    assert (first["duration_s"], first["message"]) == (2.5, None)
    assert second["message"] == "AssertionError: results differ"


def test_real_console(shared):
    tables = decoded((shared / "cases/console/actions_pytest_assert_910b.log").read_bytes())
    assert [row["outcome"] for row in tables["cases"]] == ["passed", "failed", "failed"]
    sections = [(row["first_line"], row["last_line"], row["test_id"]) for row in tables["test_sections"]]
    faulting = tables["cases"][1]["test_id"]
    assert [section[:2] for section in sections if section[2] == faulting] == [(5, 9), (13, 32)]


def test_other_real_consoles_hold_no_tests(shared):
    assert sum(bool(outcomes(path.read_bytes())) for path in (shared / "cases/console").glob("*.log")) == 1


def test_later_sessions_add_attempts():
    text = console([Result("a.py::test_a", "failed"), Result("a.py::test_b")]) + console([Result("a.py::test_a")])
    assert outcomes(text) == {"a.py::test_a": ["failed", "passed"], "a.py::test_b": ["passed"]}


def test_ranks_are_not_attempts():
    ranks = [
        console([Result("a.py::test_a", word)], prefix=f"[rank{rank}]: ")
        for rank, word in enumerate(("passed", "failed"))
    ]
    lines = sorted((number, line) for text in ranks for number, line in enumerate(text.splitlines()))
    rows = decoded("\n".join(line for _, line in lines))["cases"]
    assert [(row["writer"], row["attempt"], row["outcome"]) for row in rows] == [
        ("[rank0]", 1, "passed"),
        ("[rank1]", 1, "failed"),
    ]


def test_result_that_runs_into_output():
    text = (
        START
        + "a.py::test_a x\nPASSED[W301 leak]\na.py::test_b 50%|##\rdoneFAILED\na.py::test_c ERROR in cache\nPASSED\n"
    )
    assert outcomes(text) == {"a.py::test_a": ["passed"], "a.py::test_b": ["failed"], "a.py::test_c": ["passed"]}


def test_timeout_that_kills_the_session():
    text = START + "a.py::test_a +++++ Timeout +++++\n~~~ Stack of MainThread ~~~\n+++++ Timeout +++++\n"
    assert outcomes(text) == {"a.py::test_a": ["timeout"]}


def test_kernel_timeout_is_a_failure():
    result = Result("a.py::test_a", "failed", message="timeout or trap error")
    assert outcomes(console([result])) == {"a.py::test_a": ["failed"]}


def test_killed_xdist_session():
    text = START + "2 workers [3 items]\na.py::test_a\na.py::test_b\n[gw1] [ 33%] RERUN a.py::test_b\n"
    text += "a.py::test_b\n[gw1] [ 33%] PASSED a.py::test_b\n"
    assert outcomes(text) == {"a.py::test_a": ["error"], "a.py::test_b": ["failed", "passed"]}
    assert codes(text) == ["unfinished_session"]


def test_ids_that_are_only_mentioned():
    text = (
        "+ pytest -v a.py::test_x\n" + START + "a.py::test_a see a.py::test_y\nnot like a.py::test_z at all\nPASSED\n"
    )
    text += "=== warnings summary ===\na.py::test_w\n=== 1 passed, 1 warning in 0.10s ===\n"
    assert outcomes(text) == {"a.py::test_a": ["passed"]}


def test_same_name_in_two_modules():
    results = [
        Result(f"{module}.py::test_a", outcome, message=module)
        for module, outcome in zip("abc", ("passed", "failed", "failed"), strict=True)
    ]
    sections = decoded(console(results))["test_sections"]
    assert [row["test_id"][0] for row in sections] == list("abcbc")


def test_a_printed_error_does_not_spoil_the_pass_that_follows():
    text = "=== test session starts ===\nt.py::test_a \nERROR\nPASSED\n=== 1 passed in 0.01s ===\n"
    assert outcomes(text) == {"t.py::test_a": ["passed"]}
