from dataclasses import replace
from xml.etree import ElementTree

import pytest

from kdump_etl.answers.gate.verdict import Incident, Regression, Verdict
from kdump_etl.output.gate.incidents import links_of
from kdump_etl.output.gate.rendering import to_junit, to_markdown, to_text

NASTY = "<script>|`x`\x1b[2J\n=cmd()"


def verdict(*rows, **more):
    """Each regression is an incident of its own, unless `incidents` are given."""
    new, ongoing = ([row for row in rows if row.is_new == is_new] for is_new in (True, False))
    more.setdefault("incidents", [incident(row) for row in rows])
    return Verdict("n2", None, "main", new, ongoing, compared="Compared with n1: 2 cases.", has_baseline=True, **more)


def incident(lead, *others, reason="alone"):
    cases = [member.case_name for member in (lead, *others)]
    status = "new" if lead.is_new else "ongoing"
    words = (status, lead.kind, lead.detail, reason, lead.since_run_id)
    return Incident("n2", lead.case_name, *words, case_count=len(cases), cases=cases, members=(lead, *others))


def row(kind, case, detail="worse", since="n2"):
    return Regression("n2", kind, case, "subject", detail, since)


def test_the_text_is_a_headline_the_regressions_and_what_was_compared():
    told = verdict(
        row("slower", "add"), row("case_failed", "matmul", "failed", "n1"), not_judged=["1 case skipped (x)"]
    )
    assert to_text(told).splitlines() == [
        "n2 (main): 1 incident (1 new regression), 1 ongoing",
        "  new      slower       add     worse",
        "  ongoing  case_failed  matmul  since n1: failed",
        "  Compared with n1: 2 cases.",
        "  Not judged: 1 case skipped (x).",
    ]


def test_a_lost_shard_is_one_line():
    rows = [row("case_missing", f"c{n}", "left no result") for n in range(40)]
    lines = to_text(verdict(*rows, incidents=[incident(*rows, reason="gone together")])).splitlines()
    assert lines[:-1] == [
        "n2 (main): 1 incident (40 new regressions)",
        "  new  case_missing  40 cases  left no result [gone together: c0, c1 and 38 more]",
    ]


def test_an_ongoing_incident_that_takes_another_case_down_spreads():
    rows = row("case_failed", "a", "KeyError", "n1"), row("case_failed", "b")
    [_, line, _] = to_text(verdict(*rows, incidents=[incident(*rows, reason="one message")])).splitlines()
    assert line == "  spreads  case_failed  2 cases  since n1: KeyError [one message: a, b]; new in b"


def test_a_failure_that_another_job_always_had_names_the_job_where_it_is_new():
    new = replace(row("case_failed", "add", "differ"), job="910b")
    shared = replace(incident(new, reason="one message"), jobs=["310p", "910b"])
    assert "; new in 910b: add" in to_text(verdict(new, incidents=[shared]))


def test_a_long_list_of_incidents_is_cut_and_says_so():
    lines = to_text(verdict(*(row("slower", f"c{n}") for n in range(40)))).splitlines()
    assert len(lines) == 18
    assert lines[-2].split(None, 1)[1] == "25 more incidents  25 slower; see the view `incidents`"


def test_names_stay_text_in_every_form():
    told = verdict(row("slower", NASTY, NASTY), errors=[NASTY], notes=[NASTY])
    assert "\x1b" not in to_text(told)
    (line,) = [line for line in to_markdown(told).splitlines() if "slower" in line]
    assert "<" not in to_markdown(told)
    assert line.count("|") - line.count("\\|") == 5
    assert "<script>" in ElementTree.fromstring(to_junit([told]))[0][1].get("classname")


def test_junit_fails_exactly_what_fails_the_gate():
    rows = (row("slower", "a"), row("slower", "b", since="n1"))
    verdicts = [verdict(), verdict(*rows), verdict(*rows, fails_on_ongoing=True), verdict(errors=["lost"])]
    suites = ElementTree.fromstring(to_junit(verdicts))
    counts = [[int(suite.get(name)) for name in ("tests", "failures", "skipped")] for suite in suites]
    assert counts == [[1, 0, 0], [3, 1, 1], [3, 2, 0], [1, 1, 0]]
    assert [item.passed for item in verdicts] == [True, False, False, False]


def test_junit_is_valid_whatever_a_name_holds():
    forbidden = "".join(map(chr, [*range(0x20), 0xD800, 0xDFFF, 0xFFFE, 0xFFFF])) + "é中😀"
    told = verdict(row("slower", forbidden, forbidden), errors=[forbidden], notes=[forbidden])
    [suite] = ElementTree.fromstring(to_junit([replace(told, run_id=forbidden)]).encode())
    assert suite[1].get("classname").endswith("\\ufffe\\uffffé中😀")


@pytest.mark.parametrize(
    ("known_as", "links"),
    [
        ("the tail block https://example.org/41?a=b", [("known issue", "https://example.org/41?a=b")]),
        ("the tail block BUG-41", []),
        ("https://example.org/41)[x](javascript:x", []),
    ],
)
def test_only_a_plain_web_address_of_a_known_issue_is_a_link(known_as, links):
    assert links_of(replace(incident(row("case_failed", "add")), known_as=known_as)) == links
