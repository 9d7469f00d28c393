import struct
from datetime import UTC, datetime, timedelta
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from kdump_etl.decoders.support.ge_codes import HEADER_DTYPES
from kdump_etl.tensors.dtypes import DTYPES
from support.cli import kdump
from support.dumps import NAME, codes, counting, decoded, pick, values
from synth.operator import Tensor, data_dump, tensor


@pytest.fixture
def export(tmp_path):
    def run(array, out, *flags):
        np.save(tmp_path / "x.npy", array)
        return kdump("export", "dump", tmp_path / "x.npy", f"{tmp_path}/{out}", *flags)

    return run


def read_back(result):
    path = Path(result.out.strip())
    tables = decoded(path.read_bytes(), path.name)
    assert not codes(tables)
    return tables


def test_the_dump_is_what_cann_would_write(export, tmp_path):
    array = counting(2, 3)
    (row,) = read_back(export(array, NAME))["tensors"]
    assert abs(datetime.now(UTC) - row["dumped_at"]) < timedelta(hours=1)
    assert (tmp_path / NAME).read_bytes() == data_dump("layer_add", [], [tensor(array, address=0)], at=row["dumped_at"])


@pytest.mark.parametrize(
    "array",
    [np.array(-7, ">i8"), np.empty((0, 2), bool), counting(300, 301, dtype=">f4").T, np.array([np.nan, 1j], "c8")],
    ids=range(4),
)
def test_any_array_comes_back(export, array):
    restored = values(read_back(export(array, "new/folder/dump")))
    assert (restored.dtype.name, restored.shape) == (array.dtype.name, array.shape)
    assert np.array_equal(restored, array, equal_nan=True)


def test_in_a_folder_it_gets_a_name_that_the_vendor_accepts(export):
    flags = ("--op-type", "Conv2D", "--op-name", "../net/conv.1", "--role", "input", "--layout", "nchw")
    result = export(counting(1, 2, 3, 4), "dumps/", *flags)
    assert Path(result.out).name.startswith("Conv2D.___net_conv_1.0.0.")
    assert pick(read_back(result)["tensors"], "op_type", "op_name", "role", "format") == [
        ("Conv2D", "../net/conv.1", "input", "NCHW")
    ]


@pytest.mark.parametrize(
    ("array", "dtype", "payload"),
    [
        (np.array([1.5], ml_dtypes.bfloat16), "bfloat16", struct.pack("<H", 0x3FC0)),
        (np.array([0x3FC0], ">u2"), "bfloat16", struct.pack("<H", 0x3FC0)),
        (np.array([1.5], np.float32), "bf16", struct.pack("<H", 0x3FC0)),
        (np.array([-1, 7, -8], np.int8), "int4", b"\x7f\x08"),
        (np.array([8, 0], np.uint8), "hifloat8", b"\x08\x00"),
    ],
)
def test_types_that_numpy_lacks(export, tmp_path, array, dtype, payload):
    read_back(export(array, NAME, "--dtype", dtype))
    assert (tmp_path / NAME).read_bytes().endswith(b"layer_add" + payload)


@pytest.mark.parametrize(
    ("array", "out", "flags", "cause"),
    [
        (np.array([{}]), NAME, (), "pickled"),
        (np.array(["text"]), NAME, (), "is not a device type"),
        (np.array([0.1]), NAME, ("--dtype", "float16"), "cannot hold"),
        (np.array([1.0]), NAME, ("--dtype", "hifloat8"), "must hold its bits"),
        (np.array([9]), NAME, ("--dtype", "int4"), "cannot hold"),
        (np.array([-1], np.int8), NAME, ("--dtype", "uint8"), "cannot hold"),
        (np.array([1]), NAME, ("--dtype", "quad"), "--dtype quad"),
        (np.array([1]), NAME, ("--layout", "FRACTAL_NZ"), "--layout FRACTAL_NZ"),
        (np.array([1]), "x.npy", (), "the array itself"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_file(export, tmp_path, array, out, flags, cause):
    result = export(array, out, *flags)
    assert (result.status, [path.name for path in tmp_path.iterdir()]) == (2, ["x.npy"])
    assert cause in result.err


def test_every_type_survives_export_to_npy_and_back(tmp_path):
    names = [name for name in HEADER_DTYPES.values() if name in DTYPES and DTYPES[name].is_foreign]
    random = np.random.default_rng(0)
    data = data_dump("op", [Tensor(random.bytes(DTYPES[name].bits), name, (2, 4)) for name in names])
    (tmp_path / NAME).write_bytes(data)
    expected = pick(decoded(data)["tensors"], "dtype", "shape", "digest")
    arrays = map(Path, kdump("export", "npy", tmp_path / NAME, tmp_path / "arrays").out.splitlines())
    for array, row in zip(arrays, expected, strict=True):
        for tables in (decoded(array.read_bytes(), array.name), read_back(kdump("export", "dump", array, tmp_path))):
            assert pick(tables["tensors"], "dtype", "shape", "digest") == [row]
