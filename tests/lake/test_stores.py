"""What a lake relies on, of a folder and of a bucket alike."""

import random
import time

import pytest
import xxhash

from kdump_etl.lake.layout import Layout


@pytest.fixture(params=["folder", "bucket"])
def store(request, tmp_path):
    return Layout(tmp_path / "lake" if request.param == "folder" else request.getfixturevalue("bucket")).store


def test_what_is_written_is_read_listed_and_deleted(store, tmp_path):
    name = "t/run_date=2026-01-01/a.json"
    assert (store.read(name), store.digest(name), store.list_under("t"), store.holds_any("t")) == (
        None,
        None,
        {},
        False,
    )
    assert not store.download(name, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()
    store.write(name, b"old")
    store.write("t2/empty", b"")
    first = store.list_under("t")[name]
    store.write(name, b"newer")
    [(listed, entry)] = store.list_under("t").items()
    assert (listed, entry.size_bytes, store.read(name), store.read("t2/empty")) == (name, 5, b"newer", b"")
    assert entry.version != first.version
    assert entry.written_at == pytest.approx(time.time(), abs=600)
    store.fetch(name)
    assert (store.folder / name).read_bytes() == b"newer"
    store.delete(name)
    store.delete(name)
    assert (store.read(name), store.list_under("t"), (store.folder / name).exists()) == (None, {}, False)


def test_small_and_large_files_are_put_whole(store, tmp_path):
    contents = {"t/small": b"abc", "t/large": random.Random(1).randbytes(17 << 20)}
    for name, content in contents.items():
        (tmp_path / name[2:]).write_bytes(content)
    store.put({name: tmp_path / name[2:] for name in contents})
    assert store.each(store.digest, contents) == [xxhash.xxh3_128_hexdigest(data) for data in contents.values()]
    assert store.download("t/large", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == contents["t/large"]
