"""`.pt` and `.safetensors`."""

import io
import json
import os
import pickle
import zipfile

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kdump_etl
from support.dumps import codes, counting, decoded, pick, values
from synth.msprobe import opcodes, safetensors_bytes, tensor_opcodes, torch_archive, torch_bytes

X = counting(2, 3)


def archive(pushes, *storages):
    return torch_archive(b"\x80\x02" + pushes + b".", storages)


def test_files_that_torch_wrote(shared):
    folder = shared / "samples/torch"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        arrays, tables = kdump_etl.arrays(folder / name), decoded((folder / name).read_bytes(), name)
        assert codes(tables) == []
        for index, (wanted, (key, array)) in enumerate(zip(expected, arrays.items(), strict=True)):
            assert key == (wanted["name"] or key)
            for found in (array, values(tables, index)):
                described = {"dtype": found.dtype.name, "shape": list(found.shape), "values": found.ravel().tolist()}
                assert described == {field: wanted[field] for field in described}, name


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("add_golden_1.pt", X, [("add", "output", 1, True, None)]),
        ("add.pt", [X, 7, X], [("add", "output", 0, False, None), ("add", "output", 2, False, None)]),
        ("golden.pt", {"y": X, "loss": 0.5}, [("y", "output", 0, True, None)]),
        ("run.pth", {"layers": [{"h": X}]}, [("layers.0.h", None, None, False, "run")]),
        ("add.pt", {"output": X, "golden": X}, [("add", "output", 0, False, None), ("add", "output", 0, True, None)]),
    ],
)
def test_names(name, content, expected):
    tables = decoded(torch_bytes(content), name)
    assert pick(tables["tensors"], "op_name", "role", "slot", "is_golden", "bundle") == expected


def test_views_npu_tensors_and_newer_types():
    codes8 = np.array([1.5, -2], ml_dtypes.float8_e4m3fn)
    npu = "torch_npu.utils.storage\n_rebuild_npu_tensor"
    pushes = [
        tensor_opcodes("float32", 0, 1, (2, 2), (3, 1)),
        tensor_opcodes("float32", 0, 0, (2, 3), (0, 1), npu, opcodes(2)),
        tensor_opcodes("", 1, 0, (2,), (1,), "torch._utils\n_rebuild_tensor_v3", b"ctorch\nfloat8_e4m3fn\n"),
    ]
    tables = decoded(archive(b"(%bt" % b"".join(pushes), X.tobytes(), codes8.tobytes()), "x.pt")
    for index, expected in enumerate((X[:, 1:], X[[0, 0]], codes8)):
        np.testing.assert_array_equal(values(tables, index), expected, strict=True)


@pytest.mark.parametrize("protocol", [2, 4])
def test_any_other_object_is_refused_by_name_and_never_built(tmp_path, protocol):
    class Makes:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "x.pt").write_bytes(torch_archive(pickle.dumps({"a": Makes()}, protocol), []))
    with pytest.raises(kdump_etl.KdumpError, match=r"x\.pt: the pickle holds \w+\.mkdir"):
        kdump_etl.arrays(tmp_path / "x.pt")
    assert codes(decoded((tmp_path / "x.pt").read_bytes(), "x.pt")) == ["pickle_not_loaded"]
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("shape", "strides", "message"),
    [((7,), (1,), "needs 28 bytes"), ((2,), (-1,), "not counts"), ((1 << 40,), (0,), "repeats its storage")],
)
def test_a_view_beyond_its_storage_costs_only_itself(shape, strides, message):
    pushes = tensor_opcodes("float32", 0, 0, shape, strides) + tensor_opcodes("float32", 0, 0, (6,), (1,))
    tables = decoded(archive(b"(%bt" % pushes, X.tobytes()), "x.pt")
    assert (pick(tables["tensors"], "slot"), message in tables["problems"][0]["message"]) == ([1], True)


def test_lists_that_hold_each_other_end():
    doubling = []
    for _ in range(50):
        doubling = [doubling, doubling]
    assert codes(decoded(torch_archive(pickle.dumps(doubling, 2), []), "x.pt")) == ["malformed"]


def test_a_cut_safetensors_gives_its_whole_tensors():
    tables = decoded(safetensors_bytes({"a": X, "b": X})[:-1], "x.safetensors")
    assert (pick(tables["tensors"], "op_name"), codes(tables)) == (["a"], ["truncated"])


@given(st.sampled_from([torch_bytes, safetensors_bytes]), st.integers(0, 600), st.integers(0, 255), st.booleans())
def test_damage_is_never_an_exception(encode, at, byte, cuts):
    data = bytearray(encode({"a": X, "b": X.astype(np.int64)}))
    data[at % len(data)] = byte
    tables = decoded(data[: max(at, 1)] if cuts else data, "x.pt")
    assert tables["tensors"] or tables["problems"] or tables["kind"]


@pytest.mark.parametrize(
    ("name", "key", "is_kept"),
    [
        ("model-00001-of-00002.safetensors", "embed", False),
        ("final.safetensors", "fc.weight", False),
        ("checkpoints/last.safetensors", "state", False),
        ("logits.safetensors", "logits", True),
        ("golden/grads.safetensors", "fc.weight", True),
    ],
)
def test_weights_keep_only_their_statistics(name, key, is_kept):
    tables = decoded(safetensors_bytes({key: np.ones(300_000, np.float32)}), name)
    assert pick(tables["tensors"], "has_values", "mean_value") == [(is_kept, 1)]
    assert (bool(tables["tensor_values"]), codes(tables)) == (is_kept, [] if is_kept else ["weights_not_kept"])


def test_arrays_of_a_folder_and_of_weights(tmp_path):
    weights = {"fc.weight": np.ones(300_000, np.float32)}
    (tmp_path / "pytorch_model.bin").write_bytes(torch_bytes(weights))
    np.savez(tmp_path / "saved.npz", y=X, x=-X)
    assert kdump_etl.arrays(tmp_path / "pytorch_model.bin")["fc.weight"].sum() == 300_000
    assert {key: array[0, 0] for key, array in kdump_etl.arrays(tmp_path / "saved.npz").items()} == {
        "x": -100,
        "y": 100,
    }
    assert set(kdump_etl.arrays(tmp_path)) == {"saved.npz/x", "saved.npz/y"}


@pytest.mark.parametrize(
    ("pushes", "message"),
    [
        (b"ccollections\nOrderedDict\nq\0}NNsq\1" + b"h\0h\1h\1\x86Rq\1" * 20, "OrderedDict with arguments"),
        (b"ctorch._utils\n_rebuild_tensor_v2\n]R", "no tuple"),
        (b"ctorch._utils\n_rebuild_tensor_v2\n(" + b"N" * 99 + b"tR", "not those of a tensor"),
        (tensor_opcodes("float32", 0, 0, (1,) * 65, (1,) * 65), "over 64 dimensions"),
    ],
    ids=["doubling dict", "list of arguments", "many arguments", "many dimensions"],
)
def test_what_a_pickle_could_repeat_at_no_cost_is_refused(pushes, message):
    [problem] = decoded(archive(pushes, X.tobytes()), "x.pt")["problems"]
    assert message in problem["message"]


def test_a_file_from_a_big_endian_machine():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as saved:
        saved.writestr("x/data.pkl", b"\x80\x02" + tensor_opcodes("float32", 0, 0, (3, 2), (1, 3)) + b".")
        saved.writestr("x/byteorder", "big")
        saved.writestr("x/data/0", X.byteswap().tobytes())
    np.testing.assert_array_equal(values(decoded(buffer.getvalue(), "x.pt"), 0), X.T, strict=True)
