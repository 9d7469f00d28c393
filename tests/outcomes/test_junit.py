import pytest

from support.outcomes import codes, decoded, outcomes
from synth.results import Result, junit

RESULTS = [
    Result("t/test_a.py::test_a[x.y]", retries=1),
    Result("t/test_a.py::TestB::test_b", "timeout"),
    Result("add", "skipped"),
]


def suite(cases, name="suite"):
    return f'<testsuites><testsuite name="{name}">{cases}</testsuite></testsuites>'


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: b"\n  " + text.encode(),
        lambda text: text.replace("Timeout (", "Timeout \x1b(").encode(),
        lambda text: text.replace("Timeout (", "Timeout &#27;(").encode(),
        lambda text: text.replace("utf-8", "GBK").replace("differ", "不同").encode("gbk"),
        lambda text: text.replace("differ", "différ").encode("cp1252"),
    ],
)
def test_as_editors_and_runners_save_it(save):
    data = save(junit(RESULTS))
    assert outcomes(data) == {result.test_id: [*["failed"] * result.retries, result.outcome] for result in RESULTS}
    assert codes(data) == []


def test_pytest_reruns_are_empty_elements():
    case = '<testcase classname="test_a" name="test_b" time="1"/>'
    assert outcomes(suite(case * 3, "pytest")) == {"test_a.py::test_b": ["failed", "failed", "passed"]}
    assert outcomes(suite(case * 2)) == {"test_a.py::test_b": ["passed", "passed"]}
    assert outcomes(suite(case, "pytest") * 2) == {"test_a.py::test_b": ["passed", "passed"]}


def test_googletest_and_ctest():
    assert outcomes(
        suite(
            '<testcase classname="Add" name="Half" status="run" result="completed"/>'
            '<testcase classname="Add" name="DISABLED_Big" status="notrun" result="suppressed"/>'
            '<testcase classname="Sizes/Add" name="Run/0" status="run">'
            '<failure message="a"/><failure message="b"/></testcase>'
            '<testcase classname="hang" name="hang" status="fail"><failure message="Timeout"/></testcase>'
        )
    ) == {"Add.Half": ["passed"], "Add.DISABLED_Big": ["skipped"], "Sizes/Add.Run/0": ["failed"], "hang": ["timeout"]}


def test_surefire():
    text = suite(
        '<testcase classname="org.x.AddTest" name="flaky" time="1,200.5">'
        "<flakyError><stackTrace>x</stackTrace></flakyError></testcase>"
        '<testcase classname="org.x.AddTest" name="broken">'
        "<failure>boom</failure><rerunFailure/><rerunFailure/></testcase>"
    )
    assert outcomes(text) == {"org.x.AddTest.flaky": ["error", "passed"], "org.x.AddTest.broken": ["failed"] * 3}
    rows = decoded(text)["cases"]
    assert (rows[1]["duration_s"], rows[-1]["message"]) == (1200.5, "boom")


def test_unknown_status_is_not_a_pass():
    text = suite('<testcase name="a" status="blocked"/>')
    assert (outcomes(text), codes(text)) == ({}, ["unknown_outcome"])


def test_cut_report_keeps_whole_cases():
    text = junit(RESULTS)
    cut = text[: text.index("<failure")]
    assert (list(outcomes(cut)), codes(cut)) == ([RESULTS[0].test_id], ["truncated"])


def test_damage_costs_one_case():
    text = suite('<testcase name="a"/>\n<testcase name="b"><failure>1 < 2</failure></testcase>\n<testcase name="c"/>')
    tables = decoded(text)
    assert [(row["test_id"], row["line_no"]) for row in tables["cases"]] == [("a", 1), ("c", 3)]
    assert [(row["code"], row["line_no"]) for row in tables["problems"]] == [("malformed", 2)]


def test_entities_are_not_expanded():
    text = '<!DOCTYPE testsuites [<!ENTITY big "text">]>' + suite('<testcase name="&big;"/>')
    assert (outcomes(text), codes(text)) == ({}, ["malformed"])


def test_other_xml_is_not_claimed():
    assert decoded("<project><testsuite/></project>")["kind"] is None


def test_fault_in_a_failure_belongs_to_its_test():
    fault = (
        "Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=9, fault kernel_name=Add_1"
    )
    tables = decoded(junit([Result("a.py::test_a"), Result("a.py::test_b", "failed", traceback=f"Error\n{fault}")]))
    [failure], [section] = tables["task_failures"], tables["test_sections"]
    assert section["test_id"] == "a.py::test_b"
    assert section["first_line"] <= failure["line_no"] <= section["last_line"]


def test_namesakes_in_two_suites_are_two_tests_unless_one_is_a_retry():
    failed, passed = '<testcase name="add"><failure/></testcase>', '<testcase name="add"/>'
    assert outcomes(suite(failed, "fp16") + suite(passed, "fp32")) == {"fp16::add": ["failed"], "fp32::add": ["passed"]}
    for first, second in (("ops", "ops (retry 1)"), ("Ops-20260304020000", "Ops-20260304020107")):
        assert outcomes(suite(failed, first) + suite(passed, second)) == {"add": ["failed", "passed"]}
