import gzip
import io
import os
import tarfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kdump_etl import ingest
from kdump_etl.intake.inputs import Input
from kdump_etl.intake.unpack import Unpacker
from kdump_etl.options import Limits
from support.cli import kdump
from support.runs import DUMP, LOG, column, dump, log, packed, query, small_run, stored_rows, write

SUFFIXES = ["zip", "tar", "tar.gz", "tar.zst"]
PRINTS = "select case_name, message from prints order by all"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    ingest(write(folder / "night", small_run()), folder / "lake")
    return stored_rows(folder / "lake")


@pytest.mark.parametrize(("suffix", "wrapper"), list(zip(SUFFIXES, ["", "./", "night/", ""], strict=True)))
def test_an_archive_gives_the_rows_of_its_tree(tmp_path, unpacked, suffix, wrapper):
    write(tmp_path, {f"night.{suffix}": packed({wrapper + name: data for name, data in small_run().items()}, suffix)})
    ingest(tmp_path / f"night.{suffix}", tmp_path / "lake")
    assert stored_rows(tmp_path / "lake") == unpacked


def test_nested_archives_keep_cases_and_the_path_through_them(tmp_path):
    deepest = packed({DUMP: dump(1), f"{LOG}.gz": gzip.compress(log())}, "tar.zst")
    write(tmp_path, {"night.zip": packed({"a.tar.gz": packed({"no suffix": deepest}, "tar.gz")}, "zip")})
    ingest(tmp_path / "night.zip", tmp_path / "lake")
    assert query(tmp_path / "lake", "select case_name, source, status from files order by 1") == [
        ("add", f"a.tar.gz/no suffix/{DUMP}", "ok"),
        ("gather", f"a.tar.gz/no suffix/{LOG}.gz", "ok"),
    ]
    assert column(tmp_path / "lake", "select kernel_name from faults") == ["Gather_0"]


@pytest.mark.parametrize("suffix", ["zip", "tar"])
def test_names_are_only_names(tmp_path, suffix):
    names = ["../../up.bin", "a b/'q\"/数据.bin", "run_id=x/100%20/[ab]*?.bin", "x" * 300, "a/.."]
    folder = write(
        tmp_path / "in" / "put", {f"it's [1] 夜.{suffix}": packed({name: dump(1) for name in names}, suffix)}
    )
    lake = tmp_path / "la'ke [*] a=b"
    ingest(folder.iterdir(), lake)
    assert query(lake, "select run_id, source from prints order by 2") == [("it's [1] 夜", n) for n in sorted(names)]
    assert not list(tmp_path.rglob("up.bin"))


def test_a_name_that_is_not_utf8_loads(tmp_path):
    ingest(write(tmp_path / "night", {os.fsdecode(b"\xca\xfd.bin"): dump(1)}), tmp_path / "lake")
    assert column(tmp_path / "lake", "select source from prints") == ["\\xca\\xfd.bin"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_cut_archive_is_reported_and_healed_by_the_whole_one(tmp_path, unpacked, suffix):
    whole = packed(small_run(), suffix)
    write(tmp_path, {f"night.{suffix}": whole[: 2000 if suffix == "tar" else len(whole) // 2]})
    [result] = ingest(tmp_path / f"night.{suffix}", tmp_path / "lake")
    assert result.files_damaged
    assert "damaged_archive" in column(tmp_path / "lake", "select code from problems where severity = 'error'")
    write(tmp_path, {f"night.{suffix}": whole})
    ingest(tmp_path / f"night.{suffix}", tmp_path / "lake")
    assert stored_rows(tmp_path / "lake") == unpacked


@pytest.mark.parametrize(("name", "status"), [("device-0_1_act.log.gz", "ok"), ("device-0_1.log.gz", "partial")])
def test_an_unfinished_gzip_stream_gives_what_it_holds(tmp_path, name, status):
    stream = zlib.compressobj(wbits=31)
    ingest(
        write(tmp_path / "night", {name: stream.compress(log()) + stream.flush(zlib.Z_SYNC_FLUSH)}), tmp_path / "lake"
    )
    assert query(tmp_path / "lake", "select status, (select count(*) from faults) from files") == [(status, 1)]


def test_links_and_pipes_are_skipped_with_a_row(tmp_path):
    run = write(tmp_path / "night", {"a/k.bin": dump(1)})
    write(tmp_path, {"outside.bin": dump(2)})
    for name, target in {"out": "../outside.bin", "loop": ".", "self": "self", "latest": "a"}.items():
        (run / name).symlink_to(target)
    os.mkfifo(run / "pipe")
    with tarfile.open(run / "logs.tar", "w") as archive:
        for name in ("out", "pipe"):
            archive.add(run / name, name)
    ingest(run, tmp_path / "lake")
    assert column(
        tmp_path / "lake", "select source from files join problems using (source) where status = 'skipped' order by 1"
    ) == [*("latest", "logs.tar/out", "logs.tar/pipe", "loop", "out", "pipe", "self")]
    assert query(tmp_path / "lake", PRINTS) == [("a", "n=1")]


def test_a_hard_link_in_a_tar_is_a_file(tmp_path):
    run = write(tmp_path / "night", {"a/k.bin": dump(1), "b/keep": b"x"})
    (run / "b/k.bin").hardlink_to(run / "a/k.bin")
    with tarfile.open(tmp_path / "night.tar", "w") as archive:
        archive.add(run, "night")
    ingest(tmp_path / "night.tar", tmp_path / "lake")
    assert query(tmp_path / "lake", PRINTS) == [("a", "n=1"), ("b", "n=1")]


@pytest.mark.parametrize(
    ("flag", "value"), [("--max-unpacked-bytes", "100K"), ("--max-nesting", "1"), ("--max-files", "3")]
)
def test_past_a_limit_the_archive_is_refused_and_the_rest_loads(tmp_path, flag, value):
    inner = packed({"b/k.bin": dump(2), "zeros": bytes(200_000)}, "zip")
    run = write(tmp_path / "night", {"a/k.bin": dump(1), "big.tar.gz": packed({"in.zip": inner}, "tar.gz")})
    refused = kdump("ingest", run, "--lake", tmp_path / "lake", flag, value)
    assert refused.status == 2
    assert flag in refused.err
    assert "big.tar.gz" in refused.err
    assert query(tmp_path / "lake", PRINTS) == [("a", "n=1")]
    assert kdump("ingest", run, "--lake", tmp_path / "lake").status == 0
    assert query(tmp_path / "lake", PRINTS) == [("a", "n=1"), ("b", "n=2")]
    assert not query(tmp_path / "lake", "from problems where severity = 'error'")


def test_a_member_that_claims_too_much_is_refused_unread(tmp_path):
    member = tarfile.TarInfo("huge.bin")
    member.size = 1 << 50
    write(tmp_path, {"night.tar": member.tobuf() + bytes(io.DEFAULT_BUFFER_SIZE)})
    refused = kdump("ingest", tmp_path / "night.tar", "--lake", tmp_path / "lake")
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert not query(tmp_path / "lake", "from runs")


@given(st.sampled_from(SUFFIXES), st.data())
def test_any_cut_or_mutated_archive_gives_inputs_and_problems(tmp_path_factory, suffix, data):
    content = bytearray(packed(small_run(), suffix))
    for _ in range(data.draw(st.integers(0, 4))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    content = content[: data.draw(st.just(len(content)) | st.integers(1, len(content)))]
    folder = write(tmp_path_factory.mktemp("mutated"), {"archive": bytes(content)})
    unpacker = Unpacker(folder / "scratch", Limits(max_unpacked_bytes=1 << 20), 1)
    inputs = unpacker.expand(Input("", (), "archive", str(folder / "archive"), len(content)), is_root=True)
    assert inputs
    assert all(item.problem or os.path.getsize(item.path) == item.size_bytes for item in inputs)  # noqa: PTH202


def test_the_folder_or_archive_that_holds_run_toml_is_the_root(tmp_path):
    run = {"run.toml": b'suite = "ops"', DUMP: dump(1)}
    deep = packed({f"home/ci/job-7/{name}": data for name, data in run.items()}, "tar")
    write(tmp_path, {"a.tar": deep, "b.zip": packed({"job-8.tar.gz": packed(run, "tar.gz")}, "zip")})
    ingest([tmp_path / "a.tar", tmp_path / "b.zip"], tmp_path / "lake", jobs=1)
    assert query(
        tmp_path / "lake", "select suite, case_name, source from prints join runs using (run_id) order by 3"
    ) == [
        ("ops", "add", DUMP),
        ("ops", "add", f"job-8.tar.gz/{DUMP}"),
    ]
