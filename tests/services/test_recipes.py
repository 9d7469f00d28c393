"""The commands of docs/2-ci/recipes.md, as written: a good night and then a broken one, each on a fresh runner."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from kdump_etl.lake.layout import Layout
from support.buckets import LoopbackServer, Reply
from support.cli import kdump
from support.github import REPOSITORY, SITE, junit
from support.runs import write

PAGE = (Path(__file__).parents[2] / "docs/2-ci/recipes.md").read_text(encoding="utf-8")
ACTIONS, GITLAB = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
[JENKINS] = re.findall(r"sh '''(.*?)'''", PAGE, re.DOTALL)
COMMITS = {day: f"{day:02}" + "ab" * 19 for day in (1, 2)}


def github_night(day, tests, github):
    run = github.night(day, {"ops": tests})
    variables = {"GITHUB_REPOSITORY": REPOSITORY, "GITHUB_STEP_SUMMARY": "summary.md"}
    script = "\n".join(step.get("run", "") for step in ACTIONS["jobs"]["verdict"]["steps"])
    return script, variables, github.jobs[run["id"]][0]["html_url"], f"{SITE}/compare/"


def gitlab_night(day, tests, github):
    site = "https://code.example.com/group/team/ops"
    variables = {"CI_PIPELINE_ID": f"90{day}", "CI_PIPELINE_URL": f"{site}/-/pipelines/90{day}"}
    variables |= {"CI_PIPELINE_CREATED_AT": f"2026-03-0{day}T18:00:00Z", "CI_JOB_URL": f"{site}/-/jobs/{day}"}
    variables |= {"CI_COMMIT_REF_NAME": "main", "CI_COMMIT_SHA": COMMITS[day], "CI_JOB_NAME_SLUG": "ops"}
    variables["CI_JOB_STATUS"] = "failed" if any(tests.values()) else "success"
    write(Path(), {"out/ops/junit.xml": junit(**tests)})
    tested = [f"OUT={GITLAB['.tested']['variables']['OUT']}", *GITLAB[".tested"]["after_script"]]
    return "\n".join(tested + GITLAB["verdict"]["script"]), variables, variables["CI_JOB_URL"], f"{site}/-/compare/"


def jenkins_night(day, tests, github):
    variables = {"BUILD_TAG": f"jenkins-nightly-{day}", "BUILD_URL": f"https://ci.example.com/job/nightly/{day}/"}
    variables |= {
        "GIT_BRANCH": "origin/main",
        "GIT_COMMIT": COMMITS[day],
        "GIT_URL": "git@git.example.com:team/ops.git",
    }
    write(Path(), {"out/ops/junit.xml": junit(**tests)})
    return JENKINS, variables, variables["BUILD_URL"], "https://git.example.com/team/ops/compare/"


def statuses_of(script, variables, only_loads):
    """The shell expands each `kdump` command, and this process runs it. `pip` does nothing."""
    statuses = []
    for line in re.split(r"(?<!\\)\n(?= *kdump)", script):
        prelude = 'pip() { :; }; kdump() { printf "%q " "$@"; }\n'
        shell = subprocess.run(
            ["bash", "-euc", prelude + line], env=variables, capture_output=True, text=True, check=True
        )
        if shell.stdout and not (only_loads and shell.stdout.startswith(("report", "check"))):
            statuses.append(kdump(*shlex.split(shell.stdout)).status)
    return statuses


@pytest.mark.parametrize("night", [github_night, gitlab_night, jenkins_night])
def test_the_second_night_fails_and_its_owner_gets_the_links(night, bucket, new_machine, github, monkeypatch, tmp_path):
    monkeypatch.setenv("KDUMP_LAKE", bucket)
    Layout.create(bucket).store.write("owners.toml", b'[[owner]]\nname = "Li"\njob = "ops"\n')
    with LoopbackServer(lambda _: Reply(200)) as chat:
        monkeypatch.setenv("KDUMP_NOTIFY", f"json://127.0.0.1:{chat.port}/")
        for day, failure in [(1, None), (2, "wrong sum")]:
            new_machine()
            monkeypatch.chdir(write(tmp_path / f"runner-{day}", {}))
            script, variables, job_url, compare = night(day, {"test_add": failure, "test_mul": None}, github)
            variables |= {"KDUMP_PACKAGE": "-", "PATH": "/usr/bin:/bin"}
            *before, last = statuses_of(script, variables, only_loads=not failure)
            assert (any(before), last) == (False, int(bool(failure)))
        assert job_url in Path("report.html").read_text(encoding="utf-8")
        if night is github_night:
            new_machine()
            assert kdump("check").status == 1
    [message] = [json.loads(request.body)["message"] for request in chat.requests]
    for part in ("test_add", "Li", job_url, f"{compare}{COMMITS[1]}...{COMMITS[2]}"):
        assert part in message
