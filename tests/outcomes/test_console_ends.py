"""How a job's console ends, and text as crashes, Windows and progress bars leave it."""

import pytest

from support.outcomes import codes, decoded, outcomes
from support.rows import decode_bytes

STARTED = "===== test session starts =====\ntest_a.py::test_x PASSED [ 50%]\ntest_a.py::test_y "
PASSED = STARTED + "PASSED [100%]\n===== 2 passed in 1.00s =====\n"
FAILED = STARTED + "FAILED [100%]\n===== 1 failed, 1 passed in 1.00s =====\n"
RETRIED = "===== test session starts =====\ntest_a.py::test_y PASSED [100%]\n===== 1 passed in 1.00s =====\n"
EXIT = "##[error]Process completed with exit code {}.\n"
STEP = "##[group]Run ./soak.sh\n"
ENDS = [
    (PASSED, "result", {"said_by": "pytest", "failed_tests": 0}),
    (FAILED, "result", {"failed_tests": 1}),
    (STARTED, "no_result", {"running_test": "test_a.py::test_y"}),
    (STARTED + "PASSED [100%]\n", "no_result", {"running_test": None}),
    (STARTED + "\n" + RETRIED, "result", {}),
    (STARTED + "\n" + RETRIED.replace("_y", "_z") + "Finished: SUCCESS\n", "no_result", {}),
    (STARTED + "\nINTERNALERROR> KeyError\n==== 1 passed in 1.00s ====\n", "no_result", {}),
    (STARTED + "\n" + RETRIED.replace("_y", "_z") + "PASSED\n==== 2 passed in 1.00s ====\n", "result", {}),
    # GitHub Actions
    (FAILED + EXIT.format(1), "exit_status", {"said_by": "github", "exit_status": 1, "failed_tests": 1}),
    (FAILED + EXIT.format(1) + STEP + EXIT.format(3), "exit_status", {"exit_status": 3, "failed_tests": 0}),
    (FAILED + RETRIED + EXIT.format(1), "exit_status", {"failed_tests": 0}),
    (FAILED + EXIT.format(127), "exit_status", {"failed_tests": 0}),
    (FAILED + EXIT.format(1) + STEP + "##[error]test_y failed\n", "exit_status", {"failed_tests": 1}),
    (EXIT.format(2), "exit_status", {"failed_tests": None}),
    (PASSED + EXIT.format(139), "signal", {"signal": "SIGSEGV"}),
    (STARTED + "\n" + EXIT.format(124), "timeout", {"running_test": "test_a.py::test_y"}),
    (PASSED + "##[error]The action 'Soak' has timed out after 5 minutes.\n", "timeout", {}),
    (PASSED + "##[error]The operation was canceled.\nCleaning up orphan processes\n", "cancelled", {}),
    (PASSED + "##[error]The runner has received a shutdown signal. This can happen\n", "cancelled", {}),
    (PASSED + "##[error]No files were found with the provided path\n", "exit_status", {"exit_status": None}),
    (PASSED + '##[error]    raise KeyError("x")\nCleaning up orphan processes\n', "result", {}),
    ("Current runner version: '2.330.0'\n" + PASSED + STEP, "no_result", {"said_by": "github"}),
    # GitLab
    (PASSED + "\x1b[32;1mJob succeeded\x1b[0;m\n", "result", {"said_by": "gitlab"}),
    (FAILED + "ERROR: Job failed: exit code 1\n", "exit_status", {"exit_status": 1, "failed_tests": 1}),
    (PASSED + "ERROR: Job failed: command terminated with exit code 137\n", "signal", {"signal": "SIGKILL"}),
    (PASSED + "ERROR: Job failed: execution took longer than 1h0m0s seconds\n", "timeout", {}),
    (PASSED + "ERROR: Job failed: canceled\n", "cancelled", {}),
    (FAILED + "ERROR: Job failed (system failure): pod was deleted\n", "no_result", {}),
    ("Running with gitlab-runner 18.1.0 (abc)\n" + PASSED, "no_result", {}),
    # Jenkins
    (FAILED + "ERROR: script returned exit code 1\nFinished: FAILURE\n", "exit_status", {"exit_status": 1}),
    (FAILED + "ERROR: script returned exit code 1\nRetrying\n" + RETRIED + "Finished: SUCCESS\n", "result", {}),
    (PASSED + "Cancelling nested steps due to timeout\nTerminated\nFinished: ABORTED\n", "timeout", {}),
    (PASSED + "Aborted by admin\nERROR: script returned exit code 143\nFinished: ABORTED\n", "cancelled", {}),
    (PASSED + "Finished: FAILURE\n", "exit_status", {"exit_status": None, "failed_tests": 0}),
    ("[Pipeline] Start of Pipeline\n" + PASSED + "[Pipeline] { (Declarative: Post Actions)\n", "result", {}),
    (PASSED + "Build step 'Execute shell' marked build as failure\nArchiving artifacts\n", "exit_status", {}),
    # Shells
    (PASSED + "a.sh: line 3:   412 Aborted     (core dumped) pytest -v\nFinished: SUCCESS\n", "signal", {}),
    (PASSED + "Segmentation fault (core dumped)\n", "signal", {"signal": "SIGSEGV", "said_by": "shell"}),
    (PASSED + "a.sh: line 3:   412 Killed      python soak.py\n", "signal", {"signal": "SIGKILL"}),
    (PASSED + "a.sh: line 3:   412 Killed      vllm serve tiny\n", "result", {}),
    (PASSED + "a.sh: line 3:   412 Terminated  ./collect\n", "result", {}),
    ("a.sh: line 1: 9 Segmentation fault npu-smi info\n" + PASSED, "result", {}),
    (STARTED + "\nAborted (core dumped)\nPASSED\n===== 2 passed in 1.00s =====\n", "result", {}),
    (PASSED + "make: *** [Makefile:4: soak] Error 3\n", "exit_status", {"exit_status": 3}),
]


@pytest.mark.parametrize("stamp", ["", "2026-03-04T16:00:00.1234567Z ", "[2026-03-04T16:00:00.100Z] "])
def test_how_a_console_ends(stamp):
    for text, ending, details in ENDS:
        (end,) = decoded("".join(stamp + line for line in text.splitlines(keepends=True)))["console_ends"]
        assert {name: end[name] for name in ("ending", *details)} == {"ending": ending, **details}, text


@pytest.mark.parametrize("text", ["Loading weights\nKilled 3 workers\n", "Current runner version: '2.330.0'\n"])
def test_a_log_of_no_runner_and_no_job_has_no_end(text):
    assert not decoded(text)["console_ends"]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: bytes(3000) + data,
        lambda data: bytes(3 << 20) + data,
        lambda data: data[:32] + bytes(500) + data[32:],
        lambda data: data.replace(b"===== 1", b"filler\n" * 1000 + bytes(3 << 20) + b"===== 1"),
        lambda data: data + bytes(4096),
        lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda data: (data.decode() + "下载 filler\n" * 5000).encode("utf-16"),
        lambda data: data.decode().encode("utf-16") + b"\n",
        lambda data: data.decode().encode("utf-16-le"),
        lambda data: data.replace(b"_y ", b"_y " + b"\r 50%|#####     | 1/2" * 100_000 + b"\n"),
    ],
)
def test_a_console_reads_the_same_however_it_was_left(save):
    rows = decode_bytes(save(FAILED.encode()), max_line_bytes=1 << 20)
    assert [(row["test_id"], row["outcome"]) for row in rows["cases"]] == [
        ("test_a.py::test_x", "passed"),
        ("test_a.py::test_y", "failed"),
    ]
    assert [end["ending"] for end in rows["console_ends"]] == ["result"]
    assert {problem["code"] for problem in rows["problems"]} <= {"nul_bytes"}


def test_a_cann_log_after_rotation_is_read_and_the_hole_is_named():
    data = bytes(5000) + b"[ERROR] RUNTIME(7,python):2026-03-04-16:00:00.100.000 [a.cc:1]7 Run:it broke\n"
    assert decoded(data)["kind"] == "cann_log"
    assert len(decoded(data)["log_lines"]) == 1
    assert codes(data) == ["nul_bytes"]


def test_names_that_are_not_utf8_stay_apart():
    expected = {r"test_a.py::test_x[\xe9]": ["failed"], r"test_a.py::test_x[\xe8]": ["passed"]}
    console = b"test_a.py::test_x[\xe9] FAILED [ 50%]\ntest_a.py::test_x[\xe8] PASSED [100%]\n"
    report = (
        b'<testsuite name="pytest"><testcase classname="test_a" name="test_x[\xe9]"><failure/></testcase>'
        b'<testcase classname="test_a" name="test_x[\xe8]"/></testsuite>'
    )
    assert outcomes(console) == outcomes(report) == expected
