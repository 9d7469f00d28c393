from types import SimpleNamespace

import pytest

from kdump_etl import ingest
from kdump_etl.intake.github import api
from kdump_etl.intake.github.arranging import artifact_paths, file_name, jobs_of
from support.buckets import Reply
from support.cli import kdump
from support.github import REPOSITORY, TOKEN, WORKFLOW
from support.runs import query

WELL = {"ops (a2)": {"test_add": None, "test_mul": None}, "build / models": {"test_net": None}}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(api, "time", SimpleNamespace(sleep=slept.append, time=lambda: 1000))
    return slept


@pytest.fixture
def drop(tmp_path):
    return tmp_path / "drop"


def fetch(drop, *flags, workflow=WORKFLOW):
    result = kdump("fetch", "github", REPOSITORY, drop, "--workflow", workflow, *flags)
    assert TOKEN not in result.out + result.err
    return result


def runs_in(drop):
    return sorted(drop.glob("[!.]*"))


def test_the_last_runs_load_with_their_facts_and_a_rerun_joins_its_run(github, drop, tmp_path):
    for day in (1, 2):
        github.night(day, WELL)
    broken = github.night(3, WELL | {"ops (a2)": {"test_add": None, "test_mul": "wrong"}})
    github.night(4, WELL, status="in_progress")
    assert fetch(drop, "--last", 2).status == 0
    lake = tmp_path / "lake"
    ingest(runs_in(drop), lake)
    assert query(lake, "select started_at::varchar, suite, branch, commit_sha[:2] from runs order by 1") == [
        (f"2026-03-0{day} 18:00:00+00", "nightly", "main", f"0{day}") for day in (2, 3)
    ]
    jobs = f"select job, outcome, hosts, url from jobs where run_id like '%{broken['id']}' order by job"
    links = [job["html_url"] for job in github.jobs[broken["id"]]]
    assert query(lake, jobs) == [
        ("build_models", "passed", ["npu-1"], links[1]),
        ("ops (a2)", "failed", ["npu-0"], links[0]),
    ]
    assert kdump("check", "--lake", lake).status == 1

    github.attempt(broken, {"ops (a2)": WELL["ops (a2)"]})
    assert fetch(drop, "--last", 2).out.endswith("2 files downloaded\n")
    assert [result.status for result in ingest(runs_in(drop), lake)] == ["unchanged", "loaded"]
    assert [row[1] for row in query(lake, jobs)] == ["passed", "passed"]
    assert query(lake, "select count(*) from problems where severity <> 'info'") == [(0,)]
    assert kdump("check", "--lake", lake).status == 0
    asked = [request.target for request in github.storage.requests]
    assert len(asked) == len(set(asked)) == 10

    assert fetch(tmp_path / "elsewhere", "--last", 2).status == 0
    assert {result.status for result in ingest(runs_in(tmp_path / "elsewhere"), lake)} == {"unchanged"}


def test_what_has_expired_is_said_and_the_rest_arrives(github, drop):
    run = github.night(1, WELL)
    first, second = github.artifacts[run["id"]]
    first["expired"] = True
    del github.blobs[second["id"]], github.blobs[github.jobs[run["id"]][0]["id"]]
    result = fetch(drop)
    assert result.status == 0
    for name in ("artifact out-0", "artifact out-1", "log of ops (a2)"):
        assert f"{name}: it has expired" in result.err
    assert len(list(drop.glob("*/*/run.toml"))) == 2


def test_a_run_enters_the_drop_whole_and_a_broken_download_goes_on_where_it_stopped(github, drop):
    artifact_id = github.artifacts[github.night(1, WELL)["id"]][1]["id"]
    github.night(2, WELL)

    def cut(request, answer):
        reply = answer(request)
        reply.cut_at = 20 if request.target.startswith(f"/{artifact_id}") else None
        return reply

    github.meddle = cut
    result = fetch(drop)
    assert (result.status, "artifact out-1" in result.err) == (2, True)
    assert [run.name[:10] for run in runs_in(drop)] == ["2026-03-02"]
    github.meddle = None
    assert fetch(drop).out.endswith("1 file downloaded\n")
    assert github.storage.requests[-1].headers["range"] == "bytes=80-"
    assert (runs_in(drop)[0] / "build_models/out-1.zip").read_bytes() == github.blobs[artifact_id]


def test_an_artifact_that_does_not_match_its_digest_is_not_kept(github, drop):
    github.blobs[github.artifacts[github.night(1, WELL)["id"]][0]["id"]] += b"x"
    result = fetch(drop)
    assert (result.status, "digest" in result.err, runs_in(drop)) == (2, True, [])


def test_rate_limits_are_waited_out(github, drop, pauses):
    github.night(1, WELL)
    refusals = [
        Reply(403, b'{"message": "You have exceeded a secondary rate limit"}'),
        Reply(429, headers={"retry-after": "7"}),
        Reply(403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1030"}),
        Reply(502),
    ]
    github.meddle = lambda request, answer: refusals.pop(0) if refusals else answer(request)
    assert fetch(drop).status == 0
    assert pauses == [60, 7, 31, 0.5]


def test_runs_that_come_oldest_first_are_read_to_the_end(github, drop):
    for day in range(1, 6):
        github.night(day, {"ops": {"test_add": None}}, head_branch="main" if day < 5 else "other")
    github.runs.reverse()
    fetch(drop, "--last", 1, "--branch", "main", workflow=f".github/workflows/{WORKFLOW}")
    assert [run.name[:10] for run in runs_in(drop)] == ["2026-03-04"]


def test_a_wrong_workflow_token_or_link_gives_one_line(github, drop, monkeypatch):
    results = {"no workflow other.yml": fetch(drop, workflow="other.yml")}
    github.meddle = lambda *_: Reply(200, b'{"workflow_runs": []}', {"link": f'<{github.storage.url}/1>; rel="next"'})
    results["does not send the token to another host"] = fetch(drop)
    github.meddle = None
    monkeypatch.setenv("GITHUB_TOKEN", "another")
    results["GITHUB_TOKEN must be"] = fetch(drop)
    for said, result in results.items():
        assert (result.status, result.err.count("\n"), said in result.err) == (2, 1, True)
    assert not github.storage.requests


def test_an_artifact_that_no_log_names_is_placed_by_its_name_and_time():
    def job(number, name, attempt, hour):
        times = {"started_at": f"2026-03-01T0{hour}:00:00Z", "completed_at": f"2026-03-01T0{hour + 1}:00:00Z"}
        return {"id": number, "name": name, "run_attempt": attempt, **times}

    jobs = jobs_of(
        [job(1, "ops (a2)", 1, 1), job(2, "ops (a3)", 1, 1), job(3, "ops (a3)", 2, 5), job(4, "ops (a2)", 2, 1)]
    )
    named = [("logs-a2", 1), ("logs", 1), ("logs", 1), ("logs", 5), ("../../x", 1)]
    artifacts = [{"id": n, "name": name, "created_at": f"2026-03-01T0{h}:30:00Z"} for n, (name, h) in enumerate(named)]
    assert list(map(str, artifact_paths(artifacts, jobs, {}).values())) == [
        *("ops (a2)/logs-a2", "logs", "logs-2", "attempt-2/ops (a3)/logs", "_.._x")
    ]
    assert len({file_name("测" * 100 + end) for end in "ab"}) == 2
    assert len(file_name("测" * 100).encode()) < 240
