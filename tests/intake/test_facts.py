from datetime import UTC, datetime

import pytest

from kdump_etl import KdumpError, facts, ingest
from support.cli import kdump
from support.runs import LOG, column, dump, log, query, write

TOML = """suite = "ops"
branch = "main"
cann = 8.10
started_at = 2026-03-04T02:00:00
tz = "Asia/Shanghai"
[labels]
rack = 7
"""
FACTS = "select suite, branch, cann, started_at, labels, series from runs"
STATED = ("ops", "main", "8.10", datetime(2026, 3, 3, 18, tzinfo=UTC), {"rack": "7"}, "suite=ops branch=main")


@pytest.mark.parametrize(
    "content",
    [
        TOML,
        "\ufeff# tonight\r\n\r\n" + TOML.replace("\n", "\r\n"),
        TOML.replace("suite", "Suite").replace("started_at = 2026-03-04T02:00:00", 'started-at = "2026/3/4 2:00"'),
    ],
)
def test_run_toml_as_people_save_it(tmp_path, content):
    ingest(write(tmp_path / "night", {"run.toml": content}), tmp_path / "lake")
    assert query(tmp_path / "lake", FACTS) == [STATED]
    assert not query(tmp_path / "lake", "from problems")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"suite = ops\n", "line 1"),
        (b'started_at = "03/04/2026"\n', "more than one day"),
        (b'tz = "Mars/Olympus"\n', "not a time zone"),
    ],
)
def test_a_bad_run_toml_names_its_cause_and_can_be_mended(tmp_path, content, cause):
    run = write(tmp_path / "night", {"run.toml": content, "k.bin": dump(1)})
    assert cause in kdump("ingest", run, "--lake", tmp_path / "lake").err
    assert column(tmp_path / "lake", "select message from prints") == ["n=1"]
    ingest(write(run, {"run.toml": TOML}), tmp_path / "lake")
    assert query(tmp_path / "lake", FACTS) == [STATED]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("night", {}, "2026-03-04 02:30"),
        ("night", {"tz": "+08:00"}, "2026-03-03 18:30"),
        ("main-20260201-2359-77-1", {}, "2026-02-01 23:59"),
        ("2026-02-01", {"tz": "asia/shanghai"}, "2026-01-31 16:00"),
        ("20260201T010000Z", {"tz": "+08:00"}, "2026-02-01 01:00"),
        ("build-2026020199", {}, "2026-03-04 02:30"),
        ("2026-02-01", {"started_at": "25 Jan 2026 10:00 UTC+8"}, "2026-01-25 02:00"),
    ],
)
def test_started_at_is_stated_else_in_the_name_else_in_the_logs(tmp_path, monkeypatch, name, options, expected):
    monkeypatch.setenv("TZ", "America/New_York")
    ingest(write(tmp_path / name, {LOG: log()}), tmp_path / "lake", **options)
    assert column(tmp_path / "lake", "select strftime(started_at, '%Y-%m-%d %H:%M') from runs") == [expected]


def test_a_report_dates_a_run_that_has_no_logs(tmp_path):
    report = '<testsuite timestamp="2026-03-04T02:30:00+08:00"><testcase name="add"/></testsuite>'
    ingest(write(tmp_path / "build-7", {"junit.xml": report}), tmp_path / "lake")
    assert column(tmp_path / "lake", "select started_at from runs") == [datetime(2026, 3, 3, 18, 30, tzinfo=UTC)]


def test_runs_with_no_time_are_ordered_by_their_numbers(tmp_path):
    names = ["build-9", "build-10", "build-100"]
    ingest([write(tmp_path / name, {"r.csv": "case,result\nadd,pass"}) for name in names], tmp_path / "lake", jobs=1)
    assert column(tmp_path / "lake", "select run_id from internal.run_order order by run_no") == names


def test_a_fact_that_is_not_utf8_is_refused():
    with pytest.raises(KdumpError, match="not UTF-8"):
        facts.checked("suite", "\udcff")


@pytest.mark.parametrize(
    "text", ["yesterday", "2026", "01/02/2026", "2026-02-30", "2026-01-02 03:00 CST", "26-01-02", "0001-01-01T00:00+08"]
)
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(KdumpError):
        facts.moment(text)


def test_flags_beat_run_toml_and_detected_facts_never_split_a_series(tmp_path):
    info = "package_name=Ascend-cann-toolkit\nversion=8.3.RC1\ninnerversion=V100R001C23SPC001B231\n"
    ingest(
        write(tmp_path / "a", {"run.toml": TOML, "ascend_toolkit_install.info": info}), tmp_path / "lake", branch="x"
    )
    ingest(write(tmp_path / "b", {"ascend_toolkit_install.info": info}), tmp_path / "lake", suite="ops", branch="x")
    assert query(tmp_path / "lake", "select series, cann, 'cann' in detected from runs order by run_id") == [
        ("suite=ops branch=x", "8.10", False),
        ("suite=ops branch=x", "8.3.RC1", True),
    ]
    assert query(tmp_path / "lake", "select run_id, message from problems") == [
        ("a", "cann is taken as '8.10', but its files show '8.3.RC1'")
    ]


def test_only_runs_set_changes_a_stated_fact(tmp_path):
    lake, run = tmp_path / "lake", write(tmp_path / "night", {"run.toml": TOML})
    ingest(run, lake, commit="abc")
    assert "runs set" in kdump("ingest", run, "--lake", lake, "--commit", "def").err
    ingest(write(run, {"late.bin": dump(1)}), lake, commit="def")
    assert query(lake, "select commit_sha, code from runs join problems using (run_id)") == [("abc", "fact_conflict")]
    run.rename(tmp_path / "expired")
    assert (
        kdump("runs", "set", "night", "--lake", lake, "--commit", "def", "--branch", "", "--label", "a=b").status == 0
    )
    assert query(lake, "select commit_sha, series, labels from runs") == [("def", "suite=ops", {"a": "b", "rack": "7"})]
    assert not query(lake, "from problems")
