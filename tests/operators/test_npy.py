import ml_dtypes
import numpy as np
import pytest
from xxhash import xxh3_128_hexdigest

from support.dumps import NAME, codes, counting, decoded, npy_bytes, pick, values


@pytest.mark.parametrize("dtype", ["?", "i1", "<u2", ">i4", ">u8", "<f2", ">f2", ">f8", "<c8", ">c16"])
@pytest.mark.parametrize("order", "CF")
def test_any_byte_order_and_axis_order_gives_the_same_tensor(dtype, order):
    array = np.asarray(counting(2, 3, 4), dtype, order)
    tables = decoded(npy_bytes(array), "x.npy")
    little = array.astype(array.dtype.newbyteorder("<"))
    assert pick(tables["tensors"], "origin", "dtype", "shape", "digest") == [
        ("npy", array.dtype.name, [2, 3, 4], xxh3_128_hexdigest(little.tobytes()))
    ]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("array", [np.array(2.5, ">f4"), np.empty((3, 0), ">i2"), counting(300, 300).T], ids=range(3))
def test_scalars_empty_arrays_and_large_ones(array, version):
    tables = decoded(npy_bytes(array, version=version), "no_ending")
    assert np.array_equal(values(tables), array)
    assert (pick(tables["tensors"], "numel"), codes(tables)) == ([array.size], [])


def test_a_pickle_is_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    tables = decoded(npy_bytes(np.array([Trap()]), allow_pickle=True), "x.npy")
    assert (tables["tensors"], codes(tables), list(tmp_path.iterdir())) == ([], ["pickle_not_loaded"], [])


@pytest.mark.parametrize(
    "array", [np.array(["ab"]), np.zeros(2, "i2,f4"), np.ones(2, ml_dtypes.bfloat16)], ids=range(3)
)
def test_other_types_stay_bytes(array):
    tables = decoded(npy_bytes(array), "x.npy")
    assert (values(tables).tobytes(), codes(tables)) == (array.tobytes(), ["unknown_dtype"])


@pytest.mark.parametrize("name", [f"{NAME}.output.0.ND.bfloat16.npy", "golden.bf16.npy"])
def test_the_name_can_say_what_bare_bytes_are(name):
    tables = decoded(npy_bytes(np.array([1.5], ml_dtypes.bfloat16)), name)
    assert pick(tables["tensors"], "dtype", "max_value") == [("bfloat16", 1.5)]


def test_cut_and_overlong_files():
    data = npy_bytes(counting(4))
    assert [codes(decoded(data[:length], "x.npy")) for length in (7, 40, -1)] == [["truncated"]] * 3
    assert codes(decoded(data.replace(b"(4,), }" + b" " * 13, b"(40000000000000,), }"), "x.npy")) == ["truncated"]
    tables = decoded(data + data, "x.npy")
    assert (pick(tables["tensors"], "numel"), codes(tables)) == ([4], ["surplus_bytes"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (f"{NAME}.input.1.npy", ("layer_add", "input", 1, False)),
        (f"{NAME}.output.0.2x19x3x5.npy", ("layer_add", "output", 0, False)),
        ("Functional.relu.0.forward.input.0.npy", ("Functional.relu.0.forward", "input", 0, False)),
        ("layer_add.1.1767232800000000.npy", ("layer_add", "output", 1, True)),
        ("add_fp16_001_dyn_output_1.npy", ("add_fp16_001", "output", 1, False)),
        ("add_fp16_001_fail_input_0.npy", ("add_fp16_001", "input", 0, False)),
        ("add_fp16_001_golden_1.npy", ("add_fp16_001", "output", 1, True)),
        ("add_fp16_001_dyn_golden_1.npy", ("add_fp16_001", "output", 1, True)),
        ("output.npy", (None, "output", 0, False)),
        ("Golden.NPY", (None, "output", 0, True)),
        ("golden_1.npy", (None, "output", 1, True)),
        ("golden_output_1.npy", (None, "output", 1, True)),
        ("y.npy", ("y", None, None, False)),
        ("y_golden.npy", ("y", "output", 0, True)),
        ("expected_y.npy", ("y", None, None, True)),
        ("case/golden/y.npy", ("y", None, None, True)),
        ("test_golden_ratio/y.npy", ("y", None, None, False)),
    ],
)
def test_what_a_name_says(name, expected):
    assert pick(decoded(npy_bytes(counting(2)), name)["tensors"], "op_name", "role", "slot", "is_golden") == [expected]


@pytest.mark.parametrize(
    ("ending", "layout", "padded"), [("DefaultFormat.float32", "ND", False), ("NC1HWC0",) * 2 + (True,)]
)
def test_mindspore_names_and_folders(ending, layout, padded):
    (row,) = decoded(npy_bytes(counting(2)), f"rank_1/Net/0/5/{NAME}.output.0.{ending}.npy")["tensors"]
    assert row == row | {"rank": 1, "model_name": "Net", "step": 5, "op_type": "Add", "task_id": 7, "stream_id": 2}
    assert (row["format"], row["may_include_padding"]) == (layout, padded)
