"""Apprise's own plugins, with each service's address turned to a server on loopback."""

import json

import pytest
from apprise.plugins import dingtalk, feishu, slack, wecombot

from kdump_etl import KdumpError
from kdump_etl.lake.layout import Layout
from kdump_etl.output.notify.delivery import deliver
from kdump_etl.output.notify.message import inert
from kdump_etl.output.notify.news import News
from kdump_etl.output.notify.targets import AppriseTarget, addresses_in
from support.buckets import LoopbackServer, Reply

SECRET = "abcdef0123456789"
URLS = {name: f"{name}://{SECRET}" for name in ("dingtalk", "wecombot", "feishu")}
URLS["slack"] = f"slack://T0000000/B0000000/{SECRET}"


@pytest.fixture
def service(monkeypatch):
    with LoopbackServer(lambda _: server.reply) as server:
        server.reply = Reply(200, b'{"errcode": 0, "code": 0}')
        monkeypatch.setenv("NO_PROXY", "*")
        for plugin in (dingtalk.NotifyDingTalk, wecombot.NotifyWeComBot, feishu.NotifyFeishu):
            monkeypatch.setattr(plugin, "notify_url", server.url)
        monkeypatch.setattr(slack.NotifySlack, "webhook_url", server.url)
        monkeypatch.setattr(slack.NotifySlack, "webhook_gov_url", server.url)
        yield server


@pytest.fixture
def layout(tmp_path):
    return Layout.create(tmp_path / "lake")


def news(*subjects, text="broke"):
    return [News("night", "night", subject, f"{subject} {text}") for subject in subjects]


@pytest.mark.parametrize(("name", "most_bytes"), [("dingtalk", 20_000), ("feishu", 20_000), ("wecombot", 2048)])
@pytest.mark.parametrize("length", [300, 30_000])
def test_a_message_is_cut_to_the_services_bytes_and_says_so(service, layout, name, most_bytes, length):
    assert not deliver(layout, news(*map(str, range(40)), text="错" * length), [AppriseTarget(URLS[name])])
    [request] = service.requests
    sent = json.loads(request.body)
    size_bytes = len(sent["text"]["content"].encode()) if name == "wecombot" else len(request.body)
    assert most_bytes * 0.4 < size_bytes <= most_bytes
    assert "40 new incidents" in str(sent)
    assert "more: kdump check" in str(sent)


@pytest.mark.parametrize("name", URLS)
def test_a_tests_name_mentions_nobody(service, layout, name):
    service.reply = Reply(200, b"ok") if name == "slack" else service.reply
    test = inert('test_x[<!channel> <@U123> <AT user_id="all"></at> @all\n@here]')
    assert not deliver(layout, news(test), [AppriseTarget(URLS[name])])
    sent = json.dumps(json.loads(service.requests[0].body), ensure_ascii=False)
    assert "test_x" in sent.replace("\\", "")
    assert not {"<", "@"} & set(sent)


@pytest.mark.parametrize(
    ("name", "reply", "said"),
    [
        ("dingtalk", Reply(200, b'{"errcode": 310000, "errmsg": "keywords not in content"}'), "310000, keywords"),
        ("wecombot", Reply(200, f'{{"errcode": 93000, "errmsg": "invalid key {SECRET}"}}'.encode()), "93000, invalid"),
        ("feishu", Reply(200, b'{"code": 19001, "msg": "bad token"}'), "19001"),
        ("slack", Reply(403, b"invalid_token"), "HTTP 403"),
        ("dingtalk", None, "cannot be reached"),
    ],
)
def test_a_refusal_is_said_and_the_news_is_sent_next_time(service, layout, caplog, name, reply, said):
    caplog.set_level("DEBUG", "apprise")
    service.reply = reply
    [error] = deliver(layout, news("a"), [AppriseTarget(URLS[name])])
    assert said in error
    assert SECRET not in error + caplog.text
    service.reply = Reply(200, b"ok" if name == "slack" else b"{}")
    assert not deliver(layout, news("a"), [AppriseTarget(URLS[name])])
    assert len(service.requests) == 2


def test_each_target_hears_each_piece_of_news_once(service, layout):
    first, second = (AppriseTarget(f"json://127.0.0.1:{service.port}/{SECRET}{n}") for n in (1, 2))
    deliver(layout, news("a"), [first])
    deliver(layout, news("a", text="worded anew"), [first])
    deliver(layout, news("a", "b"), [first, second])
    deliver(layout, [], [first])
    assert [json.loads(request.body)["message"] for request in service.requests] == [
        *("a broke", "b broke", "a broke\n\nb broke")
    ]
    assert not [path for path in layout.root.rglob("*") if SECRET in f"{path}{path.is_file() and path.read_text()}"]


def test_addresses_are_split_and_a_wrong_one_is_not_repeated():
    assert addresses_in(" json://a/b?to=x,y, feishu://c json://a/b?to=x,y\n") == ["json://a/b?to=x,y", "feishu://c"]
    assert addresses_in("feishu://c slack-webhook/a,mail/b") == ["feishu://c", "slack-webhook/a", "mail/b"]
    with pytest.raises(KdumpError, match="the nosuch:// address") as refused:
        AppriseTarget(f"nosuch://{SECRET}")
    assert SECRET not in str(refused.value)
