"""Real output of CTest, GoogleTest, unittest and pytest, alone and under what CI services put before each line."""

import json

import pytest

from support.outcomes import codes, decoded, outcomes
from support.rows import decode_bytes

FAILURES = ("failed", "error", "timeout")
PREFIXES = {
    "github": lambda index: f"2026-03-04T16:{index // 60 % 60:02}:{index % 60:02}.1234567Z ",
    "gitlab": lambda index: f"2026-03-04T16:00:{index % 60:02}.123456Z 01O ",
    "jenkins": lambda index: f"[2026-03-04T16:00:{index % 60:02}.100Z] ",
    "clock": lambda index: f"16:00:{index % 60:02}  ",
    "compose": lambda index: "tests-1  | ",
    "mpirun": lambda index: "[1,0]<stdout>:",
    "colour": lambda index: "\x1b[0m",
}


@pytest.fixture(scope="module")
def runners(shared):
    folder = shared / "cases" / "runners"
    return folder, json.loads((folder / "expected.json").read_text())


def told(rows):
    return [(row["test_id"], row["outcome"], row["message"]) for row in rows["cases"]]


def test_each_file_gives_the_tests_of_its_night(runners):
    folder, nights = runners
    for night, expected in nights.items():
        files = sorted((folder / night).iterdir())
        rows = decode_bytes(files[0].read_bytes())
        assert len({row["test_id"] for row in rows["cases"]}) == len(rows["cases"]) == expected["tests"], night
        for key, wanted in (("failed", FAILURES), ("skipped", ("skipped",))):
            found = [row["test_id"] for row in rows["cases"] if row["outcome"] in wanted]
            assert len(found) == len(expected[key]), (night, found)
            assert all(any(part in test_id for test_id in found) for part in expected[key]), (night, found)
        assert not [problem for problem in rows["problems"] if problem["severity"] == "error"], night


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_prefix_changes_nothing(runners, prefix):
    for path in sorted(runners[0].glob("*/console.log")):
        lines = path.read_text().splitlines()
        stamped = decoded("".join(f"{PREFIXES[prefix](index)}{line}\r\n" for index, line in enumerate(lines)))
        plain = decoded(path.read_bytes())
        assert told(stamped) == told(plain), path
        assert [end["ending"] for end in stamped["console_ends"]] == [plain["console_ends"][0]["ending"]], path


@pytest.mark.parametrize(("plain", "saved"), [("\n", "\r"), (" (", "\N{NO-BREAK SPACE}(")])
def test_old_line_ends_and_a_web_page_change_nothing(runners, plain, saved):
    for path in sorted(runners[0].glob("*test_console*/console.log")):
        assert told(decoded(path.read_text().replace(plain, saved))) == told(decoded(path.read_text())), path


@pytest.mark.parametrize(
    ("file", "test_id", "outcome", "message"),
    [
        ("ctest_console/console.log", "add_fp16", "failed", "Failed: 3 of 4096 elements differ"),
        ("ctest_console/console.log", "conv2d_stride2", "error", "Failed test dependencies: open_device"),
        ("ctest_console/console.log", "gather_large", "timeout", "Timeout"),
        ("ctest_junit_fixture/ctest.xml", "open_device", "failed", "Failed: aclrtSetDevice returned 507033"),
        ("ctest_junit_not_built/ctest.xml", "matmul_nz", "error", "Unable to find executable"),
        ("gtest_console_failure/console.log", "AddTest.Broadcast", "failed", "0 output differs from golden"),
        ("gtest_console_suite_setup/console.log", "ConvTest.Stride1", "error", "0 cannot open the device"),
        ("gtest_xml_suite_setup_new/gtest.xml", "ConvTest.Stride1", "error", "0 cannot open the device"),
        ("gtest_xml_suite_setup/gtest.xml", "ConvTest.Stride1", "error", "SetUpTestSuite failed"),
        ("unittest_console/console.log", "tests.test_ops.MatmulTest.test_nz_layout", "error", "for this shape"),
        ("unittest_console_py39/console.log", "tests.test_ops.MatmulTest.test_shapes", "failed", "block differs"),
    ],
)
def test_a_failure_says_why(runners, file, test_id, outcome, message):
    (found,) = [row for row in told(decoded((runners[0] / file).read_bytes())) if row[0] == test_id]
    assert found[1] == outcome
    assert found[2].endswith(message)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("gtest_console_segfault/console.log", ("signal", "SIGSEGV", "ConvTest.Stride2")),
        ("pytest_killed/console.log", ("no_result", None, "tests/test_ops.py::test_matmul")),
        ("pytest_interrupted/console.log", ("cancelled", None, "tests/test_ops.py::test_matmul")),
        ("pytest_interrupted/junit.xml", ("no_result", None, None)),
        ("pytest_collection_error/console.log", ("result", None, None)),
        ("ctest_console/console.log", ("result", None, None)),
    ],
)
def test_how_real_runners_end(runners, file, expected):
    (end,) = decoded((runners[0] / file).read_bytes())["console_ends"]
    assert (end["ending"], end["signal"], end["running_test"]) == expected


def test_a_console_cut_anywhere_has_no_result_and_loses_no_failure(runners):
    for night, totals in (("ctest_console", "% tests"), ("gtest_console_failure", "ran."), ("unittest_console", "Ran")):
        text = (runners[0] / night / "console.log").read_text()
        lines = text[: text.index(totals)].splitlines(keepends=True)[:-1]
        for count in range(2, len(lines)):
            assert [end["ending"] for end in decoded("".join(lines[:count]))["console_ends"]] == ["no_result"]
        assert outcomes("".join(lines)) == outcomes(text)


def gtest(*results, end=True):
    lines = [f"[==========] Running {len(results)} tests from 1 test suite."]
    for name, word in results:
        lines += [
            f"[ RUN      ] {name}",
            f"output with no line end[{word:^10}] {name} (3 ms)".replace("    OK    ", "       OK "),
        ]
    return "\n".join([*lines, *[f"[==========] {len(results)} tests from 1 test suite ran. (9 ms total)"] * end, ""])


def test_a_repetition_is_no_retry_but_a_second_invocation_is():
    failing, passing = gtest(("Add.Half", "FAILED")), gtest(("Add.Half", "OK"))
    assert outcomes(f"{failing}\nRepeating all tests (iteration 2) . . .\n\n{passing}") == {"Add.Half": ["failed"]}
    assert outcomes(failing + passing) == {"Add.Half": ["failed", "passed"]}


def test_a_failed_tear_down_is_a_case_of_its_own():
    text = gtest(("Add.Half", "OK")) + "[  FAILED  ] Add: SetUpTestSuite or TearDownTestSuite\n"
    assert outcomes(text) == {"Add.Half": ["passed"], "Add.TearDownTestSuite": ["error"]}


def test_a_runner_inside_another_is_only_its_test():
    text = (
        "Test project /build\n    Start 1: ops\n1/1 Test #1: ops ......***Exception: SegFault  0.02 sec\n"
        + gtest(("Add.Half", "OK"), end=False)
        + "[ RUN      ] Add.Full\nrun.sh: line 1: 7 Segmentation fault ./ops_test\n"
        + "0% tests passed, 1 tests failed out of 1\n"
    )
    assert outcomes(text) == {"ops": ["failed"]}
    assert decoded(text)["console_ends"][0]["ending"] == "result"


def test_ctest_in_parallel_and_with_repeats():
    text = (
        "Test project /build\n    Start 1: add fp16.large\n    Start 2: mul\n"
        "1/2 Test #2: mul ..............Subprocess aborted***Exception:   0.10 sec\n"
        "    Test #1: add fp16.large ...***Failed  Required regular expression not found. Regex=[ok\n]  0.20 sec\n"
        "    Start 1: add fp16.large\n2/2 Test #1: add fp16.large ...   Passed    0.30 sec\n"
        "50% tests passed, 1 tests failed out of 2\n"
    )
    assert outcomes(text) == {"mul": ["failed"], "add fp16.large": ["failed", "passed"]}


def test_unittest_without_names_and_with_broken_fixtures():
    text = (
        "..EE\n=====\nERROR: setUpClass (test_ops.Conv)\n-----\nTraceback (most recent call last):\n"
        '  File "a.py", line 1\nOSError: no card\n\n=====\n'
        "ERROR: test_gone (unittest.loader._FailedTest.test_gone)\n-----\nImportError: Failed to import\n\n"
        "Ran 3 tests in 0.001s\n\nFAILED (errors=2)\n"
    )
    assert outcomes(text) == {"test_ops.Conv.setUpClass": ["error"], "test_gone": ["error"]}
    assert codes(text) == ["unnamed_tests"]


def test_a_killed_unittest_is_not_finished_by_the_next_script():
    text = (
        "test_a (__main__.A.test_a) ... ok\ntest_b (__main__.A.test_b) ... launching\n"
        "test_c (__main__.B.test_c) ... ERROR\nok\n\nRan 1 test in 0.100s\n\nOK\n"
    )
    assert outcomes(text) == {"A.test_a": ["passed"], "A.test_b": ["error"], "B.test_c": ["passed"]}
    assert decoded(text)["console_ends"][0]["ending"] == "no_result"


def test_a_skipped_subtest_and_output_with_no_line_end_spoil_no_pass():
    text = (
        "test_a (m.A.test_a) ... \n  test_a (m.A.test_a) (i=1) ... skipped 'odd'\n"
        "test_b (m.A.test_b) ... ERROR\nno line endok\ntest_c (m.A.test_c) ... "
    )
    assert outcomes(text) == {"m.A.test_a": ["passed"], "m.A.test_b": ["passed"], "m.A.test_c": ["error"]}


def test_a_suite_that_skips_itself_has_not_failed():
    skipped = 'status="run" result="skipped" timestamp="1970-01-01T08:00:00.000"'
    text = (
        '<testsuites><testsuite name="Conv" timestamp="2026-01-01T00:00:00">'
        f'<testcase name="A" classname="Conv" {skipped}/>'
        f'<testcase name="" {skipped}><skipped message="needs a 910B"/></testcase></testsuite></testsuites>'
    )
    assert outcomes(text) == {"Conv.A": ["skipped"]}
