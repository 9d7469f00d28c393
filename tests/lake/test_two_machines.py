"""Runners with nothing in common but a bucket give the answers of a local lake, and download little."""

import re
from pathlib import Path

import pytest

from kdump_etl import Lake, ingest
from kdump_etl.derive import bundles
from kdump_etl.lake.layout import DERIVED, MANIFESTS, Layout
from support import buckets
from support.buckets import Reply
from support.cli import kdump
from support.runs import column, small_run, write

NIGHTS = sorted((Path(__file__).parents[2] / "data/nightlies").iterdir())[:3]


def downloaded(proxy):
    """The folders of what was read since this was last asked."""
    reads = [str(request) for request in proxy.requests if request.method == "GET" and not request.is_listing]
    proxy.requests.clear()
    return [found[1] for read in reads if (found := re.search(r"/[0-9a-f]{32}/([^/]+)/", read))]


def test_alternate_nights_give_the_verdict_of_a_local_lake(bucket, proxy, new_machine, tmp_path):
    for night in NIGHTS:
        new_machine()
        assert kdump("ingest", night, "--lake", bucket).status == 0
    ingest(NIGHTS, tmp_path / "lake")
    local = kdump("check", "--lake", tmp_path / "lake")
    assert local.status == 1
    new_machine()
    downloaded(proxy)
    assert kdump("check", "--lake", bucket) == local
    assert "tensor_values" not in downloaded(proxy)

    layout = new_machine()
    assert kdump("check", "--lake", bucket) == local
    assert not [request for request in proxy.requests if request.method != "GET"]
    assert set(downloaded(proxy)) <= {MANIFESTS, DERIVED, "problems", "files"}
    assert not [
        path for path in tmp_path.rglob("*.*") if path.is_file() and buckets.SECRET.encode() in path.read_bytes()
    ]

    [tensor_id] = column(tmp_path / "lake", "select max(tensor_id) from internal.stored_tensors where has_values")
    assert Lake(bucket).tensor(tensor_id).tobytes() == Lake(tmp_path / "lake").tensor(tensor_id).tobytes()
    assert downloaded(proxy).count("tensor_values") == 1

    layout.store.delete(min(layout.store.list_under("tensor_values"), key=lambda name: NIGHTS[-1].name not in name))
    new_machine()
    assert "is missing" in kdump("check", "--lake", bucket).out


@pytest.fixture
def loaded(bucket, tmp_path):
    ingest(write(tmp_path / "one", small_run()), bucket)
    return Layout(bucket)


def test_an_open_lake_sees_new_runs_and_settings_and_mends_its_cache(bucket, loaded, tmp_path):
    lake, asked = Lake(bucket), "select count(*), any_value(history_runs) from prints cross join settings"
    assert lake.sql(asked).fetchall() == [(2, 20)]
    next(loaded.root.glob("prints/*/*/*")).write_bytes(b"spoilt")
    ingest(write(tmp_path / "two", small_run()), Path(bucket))
    loaded.store.write("settings.toml", b"history_runs = 5")
    assert lake.sql(asked).fetchall() == [(4, 5)]
    loaded.store.delete("settings.toml")
    assert lake.sql(asked).fetchall() == [(4, 20)]


def test_bundles_are_merged_and_no_answer_needs_them(bucket, loaded, proxy, new_machine, tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "_MOST_BUNDLES", 2)
    for count, name in [(1, "one"), (2, "two"), (1, "three")]:
        layout = new_machine()
        ingest(write(tmp_path / name, small_run()), bucket)
        runs = column(bucket, "select run_id from runs")
        bundles.share_conclusions(layout)
        assert len(layout.store.list_under(DERIVED)) == count
    new_machine()
    downloaded(proxy)
    assert column(bucket, "select run_id from runs") == runs
    assert "runs" not in downloaded(proxy)
    layout.store.write(*layout.store.list_under(DERIVED), b"spoilt")
    proxy.meddle = lambda request, forward: forward(request) if request.method == "GET" else Reply(403)
    layout = new_machine()
    assert column(bucket, "select run_id from runs") == runs
    bundles.share_conclusions(layout)
