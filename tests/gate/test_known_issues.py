import json
from datetime import date

import pytest

from kdump_etl.answers.gate.judging import judge, judge_runs
from kdump_etl.derive.known_issues import KnownIssue, read_known_issues
from kdump_etl.errors import KdumpError
from support.gate import fault, passed, result, session_of_histories

ISSUES = [
    KnownIssue(signature="Add:exception:mte", link="https://example.org/1#c2", reason="bad tiling, being fixed"),
    KnownIssue(case="test_a[1]", reason="太慢"),
]
TOML = """\
# Ask before adding to this.
[[issue]]
signature = "Add:exception:mte"
link = "https://example.org/1#c2"
reason = "bad tiling, being fixed"

[[issue]]
Case = "test_a[1]"
reason = "太慢"
owner = "someone"
"""
CSV = """\
signature,case,link,reason
Add:exception:mte,,https://example.org/1#c2,"bad tiling, being fixed"
,test_a[1],,太慢
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("known.toml", TOML),
        ("known.txt", "\ufeff" + TOML.replace("\n", "\r\n")),
        ("known.csv", CSV),
        ("known.csv", CSV.replace('"', "")),
        ("known.csv", "\ufeff" + CSV.replace("\n", "\r\n") + ",,,\r\n"),
        ("known.csv", "Known issues of the team\n\n# signature, or case\n" + CSV.replace("\n,", "\n\n# later\n ,")),
        ("known.csv", CSV.replace("signature,case,link", "Signature , Case Name, URL")),
        ("known.csv", CSV.replace(",", ";").replace("; ", ", ")),
        ("known.tsv", CSV.replace(",", "\t").replace("\t ", ", ")),
    ],
)
def test_the_file_is_read_however_it_was_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_known_issues(tmp_path / name) == ISSUES


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("k.toml", b'[[issue]]\nreason = "x"', "issue 1: give a case"),
        ("k.toml", b'[[issue]]\ncase = "a"\nsignatur = "x"', "issue 1: 'signatur' is not a key; write signature"),
        ("k.toml", b'case = "x"', "case must stand under a line"),
        ("k.toml", b"[[issue]]\ncase = x", "line 2"),
        ("k.toml", b'[[issue]]\ncase = ["a", "b"]', "write an entry for each"),
        ("k.csv", b"case,kind\n\na,slow", "line 3: there is no kind 'slow'"),
        ("k.csv", b"a,b\n1,2", "expected a CSV header"),
        ("k.csv", b"case,until\na,03/04/2026", "line 2: until is '03/04/2026'"),
        ("k.toml", b'[[issue]]\ncase = "a"\nmesage = "x"', "write message"),
    ],
)
def test_a_wrong_file_is_refused_with_its_place(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(KdumpError, match=f"{name}: .*{message}"):
        read_known_issues(tmp_path / name)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
@pytest.mark.parametrize("day", ["2026-07-14", "2026/7/14", "14.07.2026", "2026年7月14日"])
def test_a_spreadsheet_may_choose_the_encoding_and_the_date(tmp_path, encoding, day):
    (tmp_path / "k.csv").write_bytes(f"case,until,reason\r\na,{day},太慢\r\n".encode(encoding))
    assert read_known_issues(tmp_path / "k.csv") == [KnownIssue(case="a", until=date(2026, 7, 14), reason="太慢")]


DIFFERS, AXES = "AssertionError: results  differ from the reference", "ValueError: too many axes"


def fails(message=DIFFERS, case="c"):
    return [(table, row | {"message": message}) for table, row in result("failed", case)]


def is_(case, outcome="failed"):
    return result(outcome, case)


FAULT = [*fault("Add"), *fails("RuntimeError: error code is 507035 (PID:7)")]
#: The entry, the nights from 2 January, and the last night's kinds: those that fail the gate, and those muted.
STORIES = {
    "fits": ({"case": "c", "message": "Results differ"}, [passed(), fails()], set(), {"case_failed"}),
    "lasts": ({"case": "c"}, [passed(), fails(), fails()], set(), {"case_failed"}),
    "other_test": ({"case": "c"}, [passed("d"), fails(case="d")], {"case_failed"}, set()),
    "other_job": ({"case": "c", "job": "elsewhere"}, [passed(), fails()], {"case_failed"}, set()),
    "other_message": ({"case": "c", "message": "differ"}, [fails(), fails(AXES), fails(AXES)], {"not_as_known"}, set()),
    "changes": ({"case": "c"}, [passed(), fails(), fails(AXES)], {"not_as_known"}, set()),
    "by_message": ({"message": "*differ*reference"}, [passed(), fails()], set(), {"case_failed"}),
    "last_day": ({"case": "c", "until": "2026-01-03"}, [passed(), fails()], set(), {"case_failed"}),
    "expires": ({"case": "c", "until": "2026-01-03"}, [passed(), fails(), fails()], {"not_as_known"}, set()),
    "expired": ({"case": "c", "until": "2026-01-02"}, [passed(), fails()], {"case_failed"}, set()),
    "fault": ({"signature": "add:*"}, [passed(), FAULT], set(), {"new_fault", "case_failed"}),
    "follows": (
        {"signature": "add:*"},
        [passed(), [*fault("Add", case=""), *fails("RuntimeError: error code is 507035")]],
        set(),
        {"new_fault", "case_failed"},
    ),
    "other_fault": ({"signature": "Mul:*"}, [passed(), FAULT], {"new_fault", "case_failed"}, set()),
    "faults_now": ({"case": "c"}, [passed(), fails(), FAULT], {"new_fault", "not_as_known"}, set()),
    "other_kind": ({"case": "c", "kind": "slower"}, [passed(), fails()], {"case_failed"}, set()),
    "missing": ({"case": "c"}, [passed() + passed("d"), passed("d")], set(), {"case_missing"}),
    "short": (
        {"case": "T::test_a*"},
        [is_("t.py::T::test_a[x::y]", "passed"), is_("t.py::T::test_a[x::y]")],
        set(),
        {"case_failed"},
    ),
    "not_module": (
        {"case": "test_a*"},
        [is_("t/test_a.py::test_b", "passed"), is_("t/test_a.py::test_b")],
        {"case_failed"},
        set(),
    ),
    "fixed": ({"case": "c"}, [fails(), passed()], set(), set()),
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """Each story is a series, and a job that its entry names."""
    folder = tmp_path_factory.mktemp("config")
    entries = [{"job": name.upper(), "reason": name} | entry for name, (entry, *_) in STORIES.items()]
    lines = [line for entry in entries for line in ("[[issue]]", *(f"{k} = {json.dumps(v)}" for k, v in entry.items()))]
    (folder / "known_issues.toml").write_text("\n".join(lines))
    histories = {
        name: [[(table, row | {"job": name}) for table, row in night] for night in nights]
        for name, (_, nights, *_) in STORIES.items()
    }
    return session_of_histories(histories, config_folder=folder)


@pytest.fixture(scope="module")
def verdicts(session):
    last_runs = [f"{name}:{len(nights)}" for name, (_, nights, *_) in STORIES.items()]
    return dict(zip(STORIES, judge_runs(session, last_runs), strict=True))


@pytest.mark.parametrize("name", STORIES)
def test_an_entry_mutes_the_failure_that_it_was_written_for(verdicts, name):
    *_, failing, muted = STORIES[name]
    verdict = verdicts[name]
    assert {row.kind for row in verdict.new} - {"new_failure"} == failing
    assert bool(verdict.new) == bool(failing)
    assert {(row.kind, row.known_as) for row in verdict.known if row.kind != "new_failure"} == {
        (kind, name) for kind in muted
    }


def test_sql_sees_what_is_known(session):
    query = (
        "select known_as from regressions where kind = 'case_failed' and run_id in ('fits:2', 'expired:2') order by 1"
    )
    assert session.sql(query).fetchall() == [("fits",), (None,)]


def test_entries_that_do_nothing_are_listed(verdicts):
    notes = " ".join(verdicts["expired"].notes)
    assert "have ended: [case c, job EXPIRED] on 2026-01-02" in notes
    assert "[case c, job FIXED]" in notes
    assert "job FITS" not in notes


def test_a_pull_request_is_not_blamed_for_failing_as_its_target_does(session):
    assert not judge(session, "other_message:3", baseline="other_message:2").new
    assert "not_as_known" in {row.kind for row in judge(session, "other_message:3", baseline="other_message:1").new}
