"""Addresses, credentials and servers that are wrong or odd."""

import re
from pathlib import Path

import pytest

from kdump_etl import KdumpError, Lake, ingest
from kdump_etl.lake import bucket as bucket_module
from kdump_etl.lake import bucket_access
from kdump_etl.lake.layout import Layout
from support import buckets
from support.buckets import Reply
from support.cli import kdump
from support.runs import small_run, write
from support.servers import free_port


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "work", {}))
    return write(tmp_path / "night", small_run())


def refusal(*arguments):
    result = kdump(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert not re.search(f"{buckets.KEY}|{buckets.SECRET}|hunter2", result.err)
    assert not list(Path().iterdir())
    return result.err


@pytest.mark.parametrize(
    ("lake", "said"),
    [
        ("gs://bucket/x", "not gs://"),
        ("obs://bucket/x", "AWS_ENDPOINT_URL"),
        ("https://me:hunter2@host/bucket", "not https://"),
        ("s3://me:hunter2@bucket/x", "AWS_ACCESS_KEY_ID"),
        ("s3://", "s3://bucket/prefix"),
        ("s3://bucket/../x", "'..'"),
    ],
)
def test_an_address_that_is_no_lake_is_refused(run, lake, said):
    assert said in refusal("ingest", run, "--lake", lake)
    with pytest.raises(KdumpError):
        Lake(Path(lake))


@pytest.mark.parametrize(
    ("variable", "value", "said"),
    [
        ("AWS_SECRET_ACCESS_KEY", "hunter2", "credentials are wrong"),
        ("AWS_ACCESS_KEY_ID", "hunter2", "credentials are wrong"),
        ("AWS_SECRET_ACCESS_KEY", "", "needs credentials"),
        ("AWS_SESSION_TOKEN", "hunter2\nx", "copy them again"),
        ("AWS_ENDPOINT_URL", "http://me:hunter2@127.0.0.1:{port}", "no keys in it"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:{port}", "cannot be reached"),
    ],
)
def test_a_wrong_variable_gives_one_line(run, bucket, monkeypatch, variable, value, said):
    monkeypatch.setattr(bucket_module, "_RETRY_FOR_S", 0.2)
    monkeypatch.setenv(variable, value.format(port=free_port()))
    assert said in refusal("ingest", run, "--lake", bucket)
    assert said in refusal("check", "--lake", bucket)


def test_a_missing_bucket_and_a_missing_lake_are_told_apart(run, bucket):
    assert "bucket does not exist" in refusal("ingest", run, "--lake", "s3://misspelt/x")
    assert "bucket does not exist" in refusal("nightly", run, "--lake", "s3://misspelt/x")
    assert f"no lake at {bucket}" in refusal("runs", "--lake", bucket)


def test_without_credentials_nothing_is_asked(run, bucket, proxy, monkeypatch, tmp_path):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "needs credentials" in refusal("runs", "--lake", bucket)
    assert not proxy.requests  # The proxy is also the metadata address.
    profile = f"[ci]\naws_access_key_id = {buckets.KEY}\naws_secret_access_key = {buckets.SECRET}\n"
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(write(tmp_path, {"keys": profile}) / "keys"))
    monkeypatch.setenv("AWS_PROFILE", "ci")
    assert ingest(run, bucket)[0].status == "loaded"


def test_an_empty_variable_is_an_unset_one(bucket, proxy, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "")
    monkeypatch.setenv("AWS_SKIP_SIGNATURE", "")
    assert not Layout(bucket).exists()
    assert "x-amz-security-token" not in proxy.requests[0].headers


def test_a_reply_that_quotes_the_request_is_not_printed(run, bucket, proxy):
    proxy.meddle = lambda request, _: Reply(400, f"<Error><Code>Odd</Code>{request.headers}</Error>".encode())
    assert "(Odd)" in refusal("runs", "--lake", bucket)


@pytest.mark.parametrize("given", ["https://obs.example.com/", "obs.example.com", "https://ci.obs.example.com"])
def test_the_bucket_is_put_in_the_host_name_once(monkeypatch, given):
    monkeypatch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
    monkeypatch.setenv("AWS_ENDPOINT_URL", given)
    monkeypatch.setenv("AWS_VIRTUAL_HOSTED_STYLE_REQUEST", "True")
    assert bucket_access.endpoint("ci") == "https://ci.obs.example.com"


def test_with_the_bucket_in_the_host_name_the_path_lacks_it(proxy, monkeypatch):
    monkeypatch.setenv("AWS_VIRTUAL_HOSTED_STYLE_REQUEST", "true")
    proxy.meddle = lambda request, _: Reply(200, headers={"etag": '"1"'})
    Layout("s3://127/x").store.write("a", b"")  # The one name of a bucket that a loopback address begins with.
    assert [(str(request), request.headers["host"]) for request in proxy.requests] == [
        ("PUT /x/a", f"127.0.0.1:{proxy.port}")
    ]


@pytest.mark.parametrize("keeps_token", [True, False])
def test_a_listing_is_followed_to_its_end_or_refused(bucket, proxy, keeps_token):
    store = Layout(bucket).store
    for number in range(5):
        store.write(f"t/{number}", b"")

    def two_at_a_time(request, forward):
        """The signature covers the query, so the pages are cut from the server's whole answer."""
        page = re.search(r"continuation-token=(\d)", request.target)
        reply, start = answers[0] if page else forward(request), int(page[1]) if page else 0
        answers[:] = [reply]
        items = re.findall(rb"<Contents>.*?</Contents>", reply.body, re.DOTALL)
        more = b"<IsTruncated>true</IsTruncated>" if items[start + 2 :] else b""
        more += b"<NextContinuationToken>%d</NextContinuationToken>" % (start + 2) if more and keeps_token else b""
        return Reply(200, b"<ListBucketResult>%b%b</ListBucketResult>" % (more, b"".join(items[start : start + 2])))

    answers, proxy.meddle = [], two_at_a_time
    if keeps_token:
        assert len(store.list_under("t")) == 5
    else:
        with pytest.raises(KdumpError, match="may be cut"):
            store.list_under("t")
