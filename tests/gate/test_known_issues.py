import pytest

from kdump_etl.answers.gate.known_issues import KnownIssue, mute, read_known_issues
from kdump_etl.answers.gate.verdict import Regression, Verdict
from kdump_etl.errors import KdumpError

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
        ("k.toml", b'[[issue]]\nreason = "x"', "issue 1 names neither a signature nor a case"),
        ("k.toml", b'[[issue]]\ncase = "a"\nsignatur = "x"', "issue 1: 'signatur' is no key; write signature"),
        ("k.toml", b'case = "x"', "case must stand under a line"),
        ("k.toml", b"[[issue]]\ncase = x", "line 2"),
        ("k.toml", b'[[issue]]\ncase = ["a", "b"]', "write an entry for each"),
        ("k.csv", b"case,kind\n\na,slow", "line 3: there is no kind 'slow'"),
        ("k.csv", b"a,b\n1,2", "expected a CSV header"),
        ("k.csv", CSV.encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_place(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(KdumpError, match=f"{name}: .*{message}"):
        read_known_issues(tmp_path / name)


@pytest.mark.parametrize(
    ("issue", "muted"),
    [
        (KnownIssue(signature="add:EXCEPTION"), ["fault", "its failure"]),
        (KnownIssue(signature="0A1B2C3D"), ["fault", "its failure"]),
        (KnownIssue(signature="*"), ["fault", "its failure"]),
        (KnownIssue(signature="Add"), []),
        (KnownIssue(case="b[1]"), ["slow", "other failure"]),
        (KnownIssue(case="b*", kind="slower"), ["slow"]),
        (KnownIssue(case="b1"), []),
    ],
)
def test_an_issue_mutes_what_it_names(issue, muted):
    rows = [
        Regression(
            "r",
            "new_fault",
            "a",
            "fault",
            "",
            "r",
            signature="Add:exception",
            signature_id="0a1b2c3d",
            fault_cases=("a",),
        ),
        Regression("r", "case_failed", "a", "its failure", "", "r"),
        Regression("r", "slower", "b[1]", "slow", "", "r"),
        Regression("r", "case_failed", "b[1]", "other failure", "", "r"),
    ]
    verdict = Verdict("r", None, "", new=list(rows))
    mute(verdict, [issue])
    assert [row.subject for row in verdict.known] == muted
    assert verdict.new == [row for row in rows if row.subject not in muted]


@pytest.mark.parametrize(("case", "is_covered"), [("test_a[x::y]", True), ("T::test_a*", True), ("y]", False)])
def test_a_test_can_be_named_without_its_module(case, is_covered):
    failure = Regression("r", "case_failed", "t.py::T::test_a[x::y]", "failed", "failed", "r")
    assert KnownIssue(case=case).covers(failure) == is_covered
