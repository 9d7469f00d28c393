import shutil

import pytest

from kdump_etl import ingest
from kdump_etl.lake.layout import Layout
from support.buckets import Reply
from support.cli import kdump
from support.runs import DUMP, dump, small_run, stored_rows, write

TABLES = ("runs", "files", "prints", "tensor_values")


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    ingest([write(folder / name, small_run()) for name in ("one", "two", "three")], folder / "lake")
    assert kdump("prune", "three", "--whole", "--yes", "--lake", folder / "lake").status == 0
    return write(folder / "lake", {"settings.toml": "history_runs = 5\n"})


@pytest.fixture
def lake(loaded, tmp_path):
    return shutil.copytree(loaded, tmp_path / "lake")


def uploads(proxy):
    return [str(request) for request in proxy.requests if request.method == "PUT" and "parquet" in request.target]


def test_a_lake_goes_to_a_bucket_and_back_and_a_broken_copy_resumes(lake, bucket, proxy, tmp_path):
    proxy.meddle = lambda request, forward: Reply(403) if ".ticket" in request.target else forward(request)
    assert kdump("copy", lake, bucket).status == 2
    assert kdump("verify", "--lake", bucket).out.startswith("0 runs")
    proxy.meddle, sent = None, set(uploads(proxy))  # A set, since a busy server makes the client send a file again.
    proxy.requests.clear()
    assert kdump("copy", lake, bucket).out.startswith("3 runs copied")
    assert sent and sent.isdisjoint(uploads(proxy))
    assert kdump("copy", lake, bucket).out.startswith("0 runs copied")
    assert kdump("copy", bucket, tmp_path / "back").status == 0
    assert stored_rows(tmp_path / "back", TABLES) == stored_rows(lake, TABLES)
    assert (tmp_path / "back/settings.toml").read_text() == "history_runs = 5\n"
    assert ingest(write(tmp_path / "three", small_run()), tmp_path / "back")[0].status == "pruned"


def test_a_file_that_does_not_arrive_as_it_left_keeps_its_run_out(lake, bucket, proxy):
    def meddle(request, forward):
        reply = forward(request)
        if reply.status == 200 and "/prints/" in request.target and "r-one" in request.target:
            reply.body = reply.body[::-1]
        return reply

    proxy.meddle = meddle
    result = kdump("copy", lake, bucket)
    assert result.status == 2
    assert "one: the copy" in result.err
    assert kdump("verify", "--lake", bucket).out.startswith("1 run,")


def test_a_grown_run_is_brought_up_to_date_but_the_targets_own_work_is_kept(lake, tmp_path):
    copy = tmp_path / "copy"
    kdump("copy", lake, copy)
    ingest(write(tmp_path / "one", {DUMP: dump(1, 2, 3)}), lake)
    ingest(write(tmp_path / "two", {"late.bin": dump(9)}), copy)
    result = kdump("copy", lake, copy)
    assert (result.status, result.out[:12], "two: " in result.err) == (2, "1 run copied", True)
    assert len(stored_rows(copy, ["prints"])["prints"]) == 6
    assert kdump("copy", lake, copy, "--replace").status == 0
    assert stored_rows(copy, TABLES) == stored_rows(lake, TABLES)
    assert "same lake" in kdump("copy", lake, lake / "../lake").err


def test_a_folder_that_another_tool_uploaded_is_a_lake(lake, bucket, tmp_path):
    store = Layout(bucket).store
    store.put({path.relative_to(lake).as_posix(): path for path in lake.rglob("*") if path.is_file()})
    assert ingest(write(tmp_path / "one", {"late.bin": dump(9)}), bucket)[0].files_loaded == 1
    assert kdump("verify", "--lake", bucket).out.startswith("2 runs")
    assert kdump("verify", "--lake", bucket).status == 0
