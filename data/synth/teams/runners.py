"""What each test runner prints and reports for a job's tests."""

import re
from collections.abc import Sequence
from dataclasses import replace
from xml.sax.saxutils import quoteattr

from synth import results
from synth.results import Result
from synth.teams.model import Job

FAILING = ("failed", "error", "timeout")


def node_id(test: Result) -> str:
    return f"tests/test_ops.py::test_{test.test_id}"


def test_id(job: Job, name: str) -> str:
    """As someone would name the test in a known issue."""
    return {"gtest": f"Ops.{name}", "ctest": name, "kit": name}.get(job.runner, f"test_{name}")


def exit_status(job: Job, tests: Sequence[Result]) -> int:
    if job.quirk == "collection_error":
        return 2
    return (8 if job.runner == "ctest" else 1) if job.quirk or any(test.outcome in FAILING for test in tests) else 0


def console(job: Job, tests: Sequence[Result]) -> list[str]:
    """The lines up to the totals, or to where the job's `ending` cuts them."""
    lines = {"pytest": _pytest, "unittest": _unittest, "gtest": _gtest, "ctest": _ctest}[job.runner](job, tests)
    if job.ending == "in_a_test":
        last = next(index for index, line in enumerate(lines) if tests[-1].test_id in re.split(r"[\W_]", line))
        return [*lines[:last], lines[last].removesuffix("PASSED").removesuffix("ok")]
    if job.ending == "before_totals":
        totals = ("slowest durations", "Ran ", " ran. (", "% tests passed")
        return lines[: next(index for index, line in enumerate(lines) if any(word in line for word in totals))]
    return lines


def report(job: Job, tests: Sequence[Result]) -> str:
    if job.runner == "gtest":
        return _gtest_xml(job, tests)
    if job.runner == "ctest":
        return _ctest_xml(job, tests)
    named = [replace(test, test_id=node_id(test)) for test in tests]
    if job.quirk == "collection_error":
        named = [Result("tests.test_ops", "error", message="collection failure")]
    elif job.quirk == "dist_each":
        named = [replace(named[0], outcome="failed"), *named[1:], *named]
    return results.junit(named, host=job.host).replace('name="nightly"', 'name="pytest"')


def _pytest(job: Job, tests: Sequence[Result]) -> list[str]:
    named = [replace(test, test_id=node_id(test)) for test in tests]
    lines = results.console(named).splitlines()
    if job.quirk == "collection_error":
        return [
            *(lines[0], "collected 0 items / 1 error", "=== ERRORS ===", "___ ERROR collecting tests/test_ops.py ___"),
            *("E   ModuleNotFoundError: No module named 'kernels'", "=== short test summary info ==="),
            *("ERROR tests/test_ops.py", "!!! Interrupted: 1 error during collection !!!", "=== 1 error in 0.40s ==="),
        ]
    if job.quirk == "dist_each":
        words = [
            (worker, "FAILED" if (worker, index) == (0, 0) else "PASSED", test)
            for worker in (0, 1)
            for index, test in enumerate(named)
        ]
        return [
            *(lines[0], f"2 workers [{len(named)} items]", "scheduling tests via EachScheduling"),
            *(f"[gw{worker}] [ 50%] {word} {test.test_id}" for worker, word, test in words),
            f"=== 1 failed, {len(words) - 1} passed in 9.00s ===",
        ]
    if not job.is_verbose:
        named_lines = ("tests/", *(f"{test.duration_s:.2f}s call" for test in tests))
        dots = "".join("F" if test.outcome in FAILING else "." for test in tests)
        return [
            *lines[:3],
            f"tests/test_ops.py {dots}",
            *(line for line in lines[3:] if not line.startswith(named_lines)),
        ]
    return lines


def _unittest(job: Job, tests: Sequence[Result]) -> list[str]:
    words = {"passed": "ok", "failed": "FAIL", "skipped": "skipped 'needs another chip'"}
    lines, reports = [], []
    for test in tests:
        name, word = f"test_{test.test_id} (__main__.TestOps.test_{test.test_id})", words.get(test.outcome, "ERROR")
        lines += f"{name} ... {test.output}{word}".split("\n") if job.is_verbose else []
        if test.outcome in FAILING:
            reports += ["=" * 70, f"{word}: {name}", "-" * 70, "Traceback (most recent call last):"]
            reports += ['  File "test_ops.py", line 31, in check', test.reason, *test.traceback.splitlines(), ""]
    failed = sum(test.outcome in FAILING for test in tests)
    counts = {"failures": failed, "skipped": sum(test.outcome == "skipped" for test in tests)}
    listed = ", ".join(f"{name}={count}" for name, count in counts.items() if count)
    verdict = ("FAILED" if failed else "OK") + (listed and f" ({listed})")
    totals = ["-" * 70, f"Ran {len(tests)} tests in 9.000s", "", verdict]
    return [*lines, "", *reports, *totals]


def _gtest(job: Job, tests: Sequence[Result]) -> list[str]:
    count = f"{len(tests)} tests from"
    lines = [f"[==========] Running {count} 1 test suite.", f"[----------] {count} Ops"]
    lines += ["ops_test.cc:9: Failure", "cannot open the device"] if job.quirk else []
    for test in tests:
        lines += [f"[ RUN      ] Ops.{test.test_id}", *test.output.splitlines()]
        tag = "  SKIPPED " if job.quirk or test.outcome == "skipped" else "       OK "
        if test.outcome in FAILING:
            tag = "  FAILED  "
            lines += ["ops_test.cc:31: Failure", test.reason, *test.traceback.splitlines()]
        lines.append(f"[{tag}] Ops.{test.test_id} ({round(1000 * test.duration_s)} ms)")
    lines.append(f"[==========] {count} 1 test suite ran. (9000 ms total)")
    lines += [f"[  FAILED  ] Ops.{test.test_id}" for test in tests if test.outcome in FAILING]
    return lines + (["[  FAILED  ] Ops: SetUpTestSuite or TearDownTestSuite"] if job.quirk else [])


def _gtest_xml(job: Job, tests: Sequence[Result]) -> str:
    cases = ""
    for test in tests:
        result = "skipped" if job.quirk or test.outcome == "skipped" else "completed"
        day = "1970-01-01" if job.quirk else "2026-06-01"
        failure = f"<failure message={quoteattr('ops_test.cc:31' + chr(10) + test.reason)}/>"
        cases += (
            f'<testcase name="{test.test_id}" classname="Ops" status="run" result="{result}" time="{test.duration_s}"'
            f' timestamp="{day}T08:00:00.000">{failure * (test.outcome in FAILING)}</testcase>\n'
        )
    return f'<testsuites name="AllTests"><testsuite name="Ops">\n{cases}</testsuite></testsuites>\n'


def _ctest(job: Job, tests: Sequence[Result]) -> list[str]:
    words = {"passed": "   Passed", "skipped": "***Skipped", "timeout": "***Timeout"}
    lines = ["Test project /opt/nightly/build"]
    for number, test in enumerate(tests, 1):
        word = "***Not Run" if job.quirk and number == 1 else words.get(test.outcome, "***Failed")
        lines.append(f"    Start {number}: {test.test_id}")
        lines.append(
            f"{number}/{len(tests)} Test #{number}: {test.test_id} {'.' * 12}{word} {test.duration_s:7.2f} sec"
        )
        lines += [test.reason, *test.traceback.splitlines()] if test.outcome in FAILING else []
    failed = bool(job.quirk) + sum(test.outcome in FAILING for test in tests)
    return [*lines, "", f"{100 - 100 * failed // len(tests)}% tests passed, {failed} tests failed out of {len(tests)}"]


def _ctest_xml(job: Job, tests: Sequence[Result]) -> str:
    cases = ""
    for index, test in enumerate(tests):
        status, children = "run", ""
        if job.quirk and not index:
            status, children = "notrun", '<skipped message="Unable to find executable"/>'
        elif test.outcome == "skipped":
            status, children = "notrun", '<skipped message="SKIP_RETURN_CODE=77"/>'
        elif test.outcome in FAILING:
            status, children = "fail", f'<failure message=""/><system-out><![CDATA[{test.reason}]]></system-out>'
        names = f'name="{test.test_id}" classname="{test.test_id}"'
        cases += f'<testcase {names} time="{test.duration_s}" status="{status}">{children}</testcase>\n'
    return f'<testsuite name="(empty)" tests="{len(tests)}">\n{cases}</testsuite>\n'
