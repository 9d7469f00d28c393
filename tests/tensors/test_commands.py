"""`kdump diff` and `kdump export npy`, from files."""

import ml_dtypes
import numpy as np
import pytest

import kdump_etl
from support.cli import kdump
from synth.network import op_name, write_run
from synth.operator import write_dump

VALUES = np.array([[1.5, -2, 3], [4, 0.1, 6]], np.float16)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    root = tmp_path_factory.mktemp("network")
    write_run(root / "good", seed=1)
    write_run(root / "bad", seed=2, wrong=op_name(137))
    kdump_etl.ingest([root / "good", root / "bad"], root / "lake")
    return root


@pytest.fixture
def dump(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_dump(tmp_path / "dumps", "Add", "net/add", [VALUES * 2], [np.arange(4, dtype=np.int32), VALUES])


def test_the_wrong_operator_of_200_is_on_top(network):
    result = kdump("diff", "good", "bad", "--lake", network / "lake")
    first, second, *_ = result.out.splitlines()
    assert (result.status, op_name(137) in first, "made the difference" in second) == (0, True, True)
    rows = kdump("diff", "good", "bad", "--lake", network / "lake", "--format", "json").json
    assert [row["op_name"] for row in rows if row["cause"] == "made"] == [op_name(137)] == [rows[0]["op_name"]]
    assert {row["status"] for row in rows} <= {"identical", "close", "different"}
    query = "select op_name from first_divergence('good', 'bad')"
    assert kdump_etl.Lake(network / "lake").sql(query).fetchall() == [(op_name(137),)]


def test_filters(network):
    arguments = ("diff", "good", "bad", "--lake", network / "lake")
    assert {row["op_type"] for row in kdump(*arguments, "--op", "block3?/g*", "--format", "json").json} == {"Gelu"}
    result = kdump(*arguments, "--case", "nothing")
    assert (result.status, result.err) == (2, "kdump: no tensor of good or bad matches --case 'nothing'\n")


def test_an_unknown_run(network):
    result = kdump("diff", "good", "typo", "--lake", network / "lake")
    assert result.status == 2
    assert "'typo' is not a file, a folder, or a run of" in result.err


def test_two_folders_need_no_lake(tmp_path):
    write_run(tmp_path / "one", 6, seed=1)
    cut = write_run(tmp_path / "two", 6, seed=2, wrong=op_name(3))[-1]
    cut.write_bytes(cut.read_bytes()[:-3])
    result = kdump("diff", tmp_path / "one", tmp_path / "two", "--lake", tmp_path / "none")
    assert op_name(3) in result.out.splitlines()[0]
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("name", "content", "options", "status"),
    [
        ("golden.npy", VALUES.astype(np.float32).ravel(), (), "close"),
        ("y.npy", VALUES.astype(ml_dtypes.float8_e5m2), ("--dtype", "float8_e5m2"), "close"),
        ("y.bin", VALUES.tobytes(), ("--dtype", "FP16", "--shape", "2x3"), "identical"),
        ("y.bin", VALUES.astype(ml_dtypes.bfloat16).tobytes(), ("--dtype", "bfloat16"), "close"),
        ("y.txt", b"\xef\xbb\xbf# expected\r\n[[1.5,-2,3],\r\n\r\n[4,1e-1,6]]", ("--dtype", "float16"), "identical"),
        ("y.TXT", b"1.5 -2 3\n4 NaN 6\n", (), "different"),
    ],
)
def test_a_dump_against_its_golden(dump, tmp_path, name, content, options, status):
    if isinstance(content, bytes):
        (tmp_path / name).write_bytes(content)
    else:
        np.save(name, content)
    [row] = kdump("diff", dump, name, *options, "--format", "json").json
    assert (row["op_name"], row["role"], row["slot"], row["status"]) == ("net/add", "output", 1, status)


def test_a_folder_of_goldens_pairs_by_name(dump, tmp_path):
    write_dump(dump.parent, "Mul", "net/mul", [], [VALUES], task_id=9)
    (tmp_path / "reference").mkdir()
    np.save("reference/net_add.1.1767225600000000.npy", VALUES)
    np.save("reference/net_mul.0.1767225600000001.npy", -VALUES)
    np.save("reference/net_sub.0.1767225600000002.npy", VALUES)
    rows = kdump("diff", "reference", "dumps", "--format", "json").json
    assert [(row["op_name"], row["status"]) for row in rows] == [
        ("net/mul", "different"),
        ("net_sub", "missing"),
        ("net/add", "identical"),
    ]


def test_paths_that_start_at_different_depths(dump, tmp_path, caplog):
    deep = tmp_path / "deep/20260101120000/0/model/1/7"
    write_dump(deep, "Add", "net/add", [VALUES * 2], [np.arange(4, dtype=np.int32), -VALUES])
    write_dump(deep, "Mul", "net/mul", [], [VALUES], task_id=9)
    result = kdump("diff", dump, "deep", "--format", "json")
    assert "share no tensor key" in caplog.text
    assert [(row["tensor_key"], row["status"], row["cause"]) for row in result.json] == [
        ("net_add/output1#0", "different", "made"),
        ("net_add/input0#0", "identical", None),
        ("net_add/output0#0", "identical", None),
    ]


def test_the_golden_is_the_reference_of_two_bare_files(dump):
    np.float32([2]).tofile("golden.bin")
    np.float32([3]).tofile("output_z.bin")
    [row] = kdump("diff", "output_z.bin", "golden.bin", "--dtype", "float32", "--format", "json").json
    assert (row["op_name"], row["max_rel_error"]) == ("output_z", 0.5)


def test_a_change_of_shape_is_not_passed_as_sound(dump, tmp_path):
    write_dump(tmp_path / "later", "Add", "net/add", [VALUES * 2], [np.arange(4, dtype=np.int32), VALUES.T])
    out = kdump("diff", "dumps", "later").out
    assert "First change of shape: net/add (Add), output 1" in out
    assert "No divergence" not in out


def test_a_golden_in_an_npz(dump):
    np.savez("arrays.npz", y=VALUES)
    assert [row["status"] for row in kdump("diff", "arrays.npz", dump, "--format", "json").json] == ["identical"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("y.bin", b"\1\2\3", (), "give --dtype"),
        ("y.bin", b"\1\2\3", ("--dtype", "float16"), "not a whole number of float16"),
        ("y.bin", b"\1\2\3", ("--dtype", "int8", "--shape", "2,2"), "holds 3 values"),
        ("y.bin", b"\1", ("--dtype", "real"), "--dtype 'real' is not a known type"),
        ("y.bin", b"\1", ("--dtype", "int8", "--shape", "big"), "--shape 'big'"),
        ("y.txt", b"1\n2 three\n", (), "line 2: 'three' is not a number"),
        ("y.txt", "1\r\n2 x".encode("utf-16"), (), "line 2: 'x' is not a number"),
        ("y.txt", b"1 300", ("--dtype", "int8"), "300 is no int8"),
        ("y.txt", b"", (), "is empty"),
        ("y.csv", b"1;2\n1,5;-2\n", (), "line 2: '1,5' may be one number or two"),
        ("y.pkl", b"\x80\2N.", ("--dtype", "int8"), "is a pickle"),
        ("y.pt", b"PK\3\4", (), "holds no tensor"),
    ],
)
def test_a_golden_that_cannot_be_read(dump, tmp_path, name, content, options, message):
    (tmp_path / name).write_bytes(content)
    result = kdump("diff", name, dump, *options)
    assert (result.status, message in result.err) == (2, True), result.err


def test_export_of_a_run_and_of_one_tensor(network, tmp_path):
    lake = kdump_etl.Lake(network / "lake")
    [(tensor_id,)] = lake.sql("select tensor_id from tensors where run_id = 'bad' and execution_no = 5").fetchall()
    assert kdump("export", "npy", tensor_id, tmp_path / "x.npy", "--lake", network / "lake").status == 0
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), lake.tensor(tensor_id), strict=True)
    result = kdump("export", "npy", tmp_path / "all", "--op", op_name(1), "--lake", network / "lake")
    assert [np.load(path).shape for path in result.out.splitlines()] == [(6, 24), (24, 24), (6, 24)]
    assert kdump("export", "npy", "bad", tmp_path / "y.npy", "--lake", network / "lake").status == 2


def test_export_of_a_run_needs_a_folder(network, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = kdump("export", "npy", "good", "--lake", network / "lake")
    assert (result.status, "add the output folder" in result.err, list(tmp_path.iterdir())) == (2, True, [])


def test_export_of_a_file(dump):
    assert kdump("export", "npy", dump, "out", "--key", "*output1*").out == "out/net_add.output1.npy\n"
    np.testing.assert_array_equal(np.load("out/net_add.output1.npy"), VALUES, strict=True)
