"""The command, over a lake loaded from files."""

from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest

from kdump_etl import ingest
from kdump_etl.answers.gate.judging import judge_runs
from kdump_etl.derive.opening import open_session
from kdump_etl.output.gate.narration import tell
from support import gate
from support.cli import kdump
from support.runs import write
from synth.logs import Fault, HostLog
from synth.results import Result, junit


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """On main, `add` faults from m2 on. The pull request has that fault too, and breaks `mul`."""
    root = tmp_path_factory.mktemp("check")
    runs = {"m1": "", "m2": "add", "m3": "add", "pr": "add mul"}
    for age, (name, failing) in zip((4, 3, 2, 1), runs.items(), strict=True):
        at = datetime.now(UTC).replace(microsecond=0) - timedelta(days=age)
        (root / name).mkdir()
        results = [Result(case, "failed" if case in failing else "passed") for case in ("add", "mul")]
        (root / name / "junit.xml").write_text(junit([*results, Result("sub", "skipped")]))
        (root / name / "run.toml").write_text(
            f'started_at = {at.isoformat()}\nbranch = "{name if name == "pr" else "main"}"'
        )
        if failing:
            HostLog(100 + age, at.replace(tzinfo=None)).fault(Fault("Add_0")).write(root / name / "add")
    write(root / "job-9", {"run.toml": "started_at = 2026-03-04", "results.csv": "case,result\nadd,fail\n"})
    write(root / "job-10", {"run.toml": 'commit = "ad9c39f"', "notes.bin": b"\0\1" * 99})
    ingest([root / name for name in runs], root / "lake", jobs=1)
    ingest([root / "job-9", root / "job-10"], root / "other", jobs=1)
    return root / "lake"


def test_the_latest_run_of_every_series_is_judged(lake):
    result = kdump("check", "m3", "--lake", lake)
    assert result.status == 0
    assert result.out.startswith("m3 (main): no new regressions, 1 ongoing\n")
    assert "Compared with m2 and earlier runs: 2 cases." in result.out
    assert "Not judged: 1 case skipped (sub)." in result.out
    everything = kdump("check", "--lake", lake, "--require-baseline", "--max-age", "1d 12h", "--format", "json")
    assert everything.status == 1
    assert [(row["run_id"], row["kind"] or row["detail"]) for row in everything.json if row["status"] != "ongoing"] == [
        ("m3", "the run is 48 hours old, and --max-age is 36 hours"),
        ("pr", "new_fault"),
        ("pr", "nothing could be compared, and --require-baseline is set"),
    ]


def test_a_pull_request_answers_only_for_what_it_broke(lake, tmp_path):
    result = kdump("check", "--lake", lake, "--against", "main", "--junit", tmp_path / "ci" / "gate.xml")
    assert result.status == 1
    assert "Compared with m3:" in result.out
    failed = ElementTree.parse(tmp_path / "ci" / "gate.xml").findall(".//testcase[failure]")
    assert [test.get("classname") for test in failed] == ["mul"]


def test_a_known_fault_does_not_fail_the_gate(lake, tmp_path):
    (tmp_path / "known.csv").write_text("signature,link\nAdd*,https://example.org/7\n")
    arguments = ("--known-issues", tmp_path / "known.csv", "--fail-on", "ongoing", "--format", "markdown")
    result = kdump("check", "m3", "--lake", lake, "--baseline", "m1", *arguments)
    assert result.status == 0
    assert "no new regressions, 1 known" in result.out
    assert "https://example.org/7" in result.out


def test_a_job_that_died_early_fails_although_it_left_no_time(lake):
    result = kdump("check", "--lake", lake.with_name("other"))
    assert result.status == 1
    dead, before = sorted(result.out.split("\n\n"))
    assert "no file of the run was recognised" in dead
    assert "counted as the oldest runs: job-10" in before
    assert "Not judged: 1 new case that failed (add)." in before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["m9"], "no run 'm9'"),
        (["--baseline", "m9"], "no run 'm9'"),
        (["pr", "--against", "master"], "branches with such a run: main"),
        (["--baseline", "m1", "--against", "main"], "not both"),
        (["--max-age", "26"], "a number with a unit"),
    ],
)
def test_a_wrong_argument_is_one_line(lake, arguments, message):
    result = kdump("check", "--lake", lake, *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_the_story_tells_each_incident_once_and_ends_with_the_verdict(lake):
    story = tell(open_session(lake), ["m3", "m1", "m2"])
    title, line, gap, headline, *_ = story.text.splitlines()
    assert title == "What got worse in the 3 runs loaded"
    assert line.split()[:3] == ["m2", "new_fault", "add"]
    assert line.endswith("the test failed")
    assert (gap, headline) == ("", "m3 (main): no new regressions, 1 ongoing")
    assert "| m2 | new_fault | add |" in story.markdown
    assert not story.passed


def test_times_count_as_recorded_although_every_timed_test_failed():
    session = gate.session_of_histories({"timed": [gate.result("failed", seconds=2)], "untimed": [gate.failed()]})
    verdicts = judge_runs(session, ["timed:1", "untimed:1"])
    assert ["timings" in verdict.not_recorded for verdict in verdicts] == [False, True]
