"""Owners, links and news, on two nights with a fault and two failed tests."""

import json

import pytest

from kdump_etl import ingest
from kdump_etl.derive.opening import empty_session
from support.buckets import LoopbackServer, Reply
from support.cli import kdump
from support.github import junit
from support.runs import LOG, log, query, write

GOOD, BAD, CI = "a1" * 20, "b2" * 20, "https://ci.example.com/job/night (a2)"
OWNERS = """
[[owner]]
name = "nobody"
job = "models"
case = "test_add"

[[owner]]
name = "<@kernels>"
kernel = "gather*"

[[owner]]
name = "Li"
job = "OPS"
case = "test_add"
kind = "case_failed"

[[owner]]
name = "on call"
"""


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("owners")
    for day, commit, why in [(3, GOOD, None), (4, BAD, "wrong"), (5, BAD, "wrong")]:
        files = {
            "run.toml": f'commit = "{commit}"\nurl = "{CI}/{day}/"\nrepository = "git@git.example.com:team/ops.git"',
            "ops/run.toml": f'url = "{CI}/{day}/ops"',
            "ops/junit.xml": junit(test_add=why and "wrong sum, ask @all"),
            "models/junit.xml": junit(test_net=why and "no such layer"),
        }
        ingest(
            write(folder / f"2026-03-0{day}", files | ({f"models/{LOG}": log()} if day == 4 else {})), folder / "lake"
        )
    return write(folder / "lake", {"owners.toml": OWNERS})


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    with LoopbackServer(lambda _: server.reply) as server:
        server.reply, server.address = Reply(200), f"json://127.0.0.1:{server.port}/"
        yield server


def test_each_incident_has_its_first_fitting_owner_and_its_links(lake):
    page, commits = (
        "https://ci.example.com/job/night%20%28a2%29/4/",
        f"https://git.example.com/team/ops/compare/{GOOD}...{BAD}",
    )
    found = query(
        lake, "select kind, job, owner, url, commits_url from incidents where run_id = '2026-03-04' order by all"
    )
    assert found == [
        ("case_failed", "models", "on call", page, commits),
        ("case_failed", "ops", "Li", f"{page}ops", commits),
        ("new_fault", "models", "<@kernels>", page, commits),
    ]
    for command in (["check"], ["check", "--format", "markdown"], ["report", "-o", "-"]):
        shown = kdump(*command, "2026-03-04", "--lake", lake).out
        assert all(part in shown for part in ("owner: Li", f"{page}ops", commits))


def test_news_is_sent_once_and_a_green_night_sends_nothing(lake, chat):
    def check(*arguments):
        return kdump("check", *arguments, "--lake", lake, "--notify", chat.address)

    assert [check(run).status for run in ("2026-03-03", "2026-03-05")] == [0, 0]
    assert not chat.requests
    chat.reply = Reply(500)
    refused = check("2026-03-04")
    assert (refused.status, "not delivered" in refused.err) == (1, True)
    chat.reply = Reply(200)
    assert [check(*run).status for run in (["2026-03-04"], ["2026-03-04"], ["--fail-on", "ongoing"])] == [1, 1, 1]
    _, sent = (json.loads(request.body) for request in chat.requests)
    assert sent["title"] == "kdump: 3 new incidents in 2026-03-04"
    assert ("<@kernels>" in sent["message"], "@all" in sent["message"], "＠all" in sent["message"]) == (
        True,
        False,
        True,
    )


def test_a_wrong_url_or_owner_is_said_on_a_green_night(lake, monkeypatch, tmp_path):
    result = kdump("check", "2026-03-03", "--lake", lake, "--notify", "nosuch://hunter2")
    assert (result.status, "2026-03-03" in result.out, "hunter2" in result.err) == (2, True, False)
    monkeypatch.setenv("KDUMP_CONFIG", str(write(tmp_path, {"owners.toml": '[[owner]]\nname = "Li"\nkernal = "x"'})))
    assert "owners.toml: owner 1: 'kernal' is not a key; write kernel" in kdump("check", "--lake", lake).err


def test_only_a_plain_web_address_is_a_link():
    spoilt = ["javascript:alert(1)", 'https://a/"><b>', "https://a/\nb", "https://a/<!channel>", "see https://a"]
    query = "select [internal.web_link(it) for it in ?] as links, "
    query += "internal.commits_link('https://a', null, 'main', 'v1') as range"
    assert empty_session().rows(query, [spoilt]) == [{"links": [None] * 5, "range": None}]
