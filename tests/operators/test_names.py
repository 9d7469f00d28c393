from datetime import UTC, datetime

import pytest

from kdump_etl.decoders.formats import dump_mapping
from support.dumps import NAME, codes, counting, decoded, npy_bytes, pick
from synth.operator import NIGHT, data_dump

US, MS = "1767232800000000", "20260521225645965"
#: The header has neither name nor time.
DUMP = data_dump("", [counting(2)], at=datetime(1970, 1, 1, tzinfo=UTC))
FIELDS = ("op_type", "op_name", "task_id", "stream_id", "context_id", "thread_id", "device_id", "origin")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (f"Add.a_b.7.2.{US}", ("Add", "a_b", 7, 2, None, None, None, "operator_dump")),
        (f"Add.12.7.2.{US}", ("Add", "12", 7, 2, None, None, None, "operator_dump")),
        (f"Add.a.7.2.{US}.4.4.1.3", ("Add", "a", 7, 2, 4, 1, 3, "operator_dump")),
        (f"Add.a.99.7.2.{US}", ("Add", "a", 7, 2, None, None, None, "operator_dump")),
        (f"Add.a.99.7.2.{US}.FFTSPLUS.5.1.3", ("Add", "a", 7, 2, 5, 1, 3, "operator_dump")),
        (f"Add.a.65535.65535.{US}", ("Add", "a", None, None, None, None, None, "operator_dump")),
        (f"Add.a.7.{US}", ("Add", "a", 7, None, None, None, None, "operator_dump")),
        (f"extra-info/data-dump/3/Add.a.7.{US}.4.5.1", ("Add", "a", 7, None, 5, 1, 3, "exception_dump")),
        (f"Add.a.7.{MS}", ("Add", "a", 7, None, None, None, None, "exception_dump")),
        (f"exception_info.42.689173.{MS}", (None, None, 689173, 42, None, None, None, "exception_dump")),
        (f"exception_info.42.65535.{US}", (None, None, 65535, 42, None, None, None, "exception_dump")),
        (f"add_kernel.2.7.1.24.{MS}", (None, None, 7, 2, None, None, None, "exception_dump")),
        (f"aclnnAdd_3_Add.Add.7.2.{US}", ("Add", "aclnnAdd_3_Add", 7, 2, None, None, None, "operator_dump")),
        ("renamed.bin", (None, None, None, None, None, None, None, "operator_dump")),
    ],
)
def test_every_form_of_name(name, expected):
    assert pick(decoded(DUMP, name)["tensors"], *FIELDS) == [expected]


def test_a_callback_dump_names_its_kernel_and_core():
    tables = decoded(DUMP, f"add_kernel.2.7.1.24.{MS}")
    assert pick(tables["tensors"], "core_type", "core_id") == [("aiv", 24)]
    assert pick(tables["operators"], "kernel_name", "logged_at") == [
        ("add_kernel", datetime(2026, 5, 21, 22, 56, 45, 965000))
    ]


def test_the_header_tells_which_field_is_the_name():
    tables = decoded(data_dump("my/op.1", [counting(2)]), f"my_op_1.Add.7.2.{US}")
    assert pick(tables["tensors"], "op_type", "op_name") == [("Add", "my/op.1")]


def test_the_time_of_the_header_beats_that_of_the_name():
    assert pick(decoded(DUMP)["tensors"], "dumped_at") == [NIGHT]
    assert pick(decoded(data_dump("", [counting(2)]), f"Add.a.7.{MS}")["tensors"], "dumped_at") == [NIGHT]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("case/dump/20260101020000/3/resnet/1/12", (3, None, "resnet", 12)),
        ("20260101020000/3/50/1/12", (3, None, "50", 12)),
        ("20260101020000/3/1/12", (3, None, None, 12)),
        ("20260101020000/3/resnet/1", (3, None, "resnet", None)),
        ("20260101020000/3", (3, None, None, None)),
        ("case/5/20260101020000/3/graph/1/0", (3, None, "graph", 5)),
        ("20260101/20260101020000/3", (3, None, None, None)),
        ("rank_6/20260101020000/3/resnet/1/12", (3, 6, "resnet", 12)),
        ("dump/rank_6/Net/0/12", (None, 6, "Net", 12)),
        ("step2/rank1", (None, 1, None, 2)),
        ("case/1/2", (None, None, None, None)),
    ],
)
def test_every_form_of_folder(folder, expected):
    assert pick(decoded(DUMP, f"{folder}/{NAME}")["tensors"], "device_id", "rank", "model_name", "step") == [expected]


@pytest.mark.parametrize(
    "rows", ["11,A.b.1.2.3\n{0},{1}\n", "\ufeff{0},{1}\r\n\r\n", 'hash;name\r\n"{0}";"{1}";\r\n', "{0}, {1}"]
)
def test_a_hashed_name_is_looked_up(tmp_path, rows):
    mapping = tmp_path / "mapping.csv"
    mapping.write_bytes(rows.format("8301936274011928374", f"Add.a,b.7.2.{US}").encode())
    tables = decoded(DUMP, "8301936274011928374", path=tmp_path / "8301936274011928374")
    assert (pick(tables["tensors"], "op_type", "op_name", "task_id"), codes(tables)) == ([("Add", "a,b", 7)], [])
    assert decoded(mapping.read_bytes(), "mapping.csv")["kind"] == "dump_mapping"


def test_the_mapping_is_read_once_until_it_changes(tmp_path):
    def op_name(name, data=DUMP):
        return decoded(data, name, path=tmp_path / name)["tensors"][0]["op_name"]

    (tmp_path / "mapping.csv").write_text(f"1,Add.one.7.2.{US}\n2.npy,Add.two.8.2.{US}.output.0.ND.npy\n")
    reads = dump_mapping._read.cache_info().misses
    assert (op_name("1"), op_name("2.npy", npy_bytes(counting(2)))) == ("one", "two")
    assert dump_mapping._read.cache_info().misses == reads + 1
    (tmp_path / "mapping.csv").write_text(f"1,Add.other.7.2.{US}\n")
    assert op_name("1") == "other"


def test_a_hash_with_no_mapping_keeps_what_the_header_says(tmp_path):
    tables = decoded(data_dump("a/b", [counting(2)]), "8301936274011928374", path=tmp_path / "8301936274011928374")
    assert (pick(tables["tensors"], "op_name", "op_type"), codes(tables)) == ([("a/b", None)], ["unmapped_name"])
