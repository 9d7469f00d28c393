"""Values come back exactly, in SQL, in NumPy and as files."""

import numpy as np
import pytest

from kdump_etl.answers.tensor_values import read_tensor
from kdump_etl.errors import KdumpError
from kdump_etl.output.exports.npy import file_paths, write_all, write_npy
from kdump_etl.tensors.dtypes import DTYPES
from support.rows import session_of
from support.tensors import session_with, tensor, written


def sample(kind):
    """Every code of a narrow type; of a wide one, its extremes and random bits."""
    if kind.bits <= 8:
        return np.arange(1 << kind.bits, dtype=np.uint8).view(kind.numpy)
    width = kind.part_type.itemsize
    edges = [0, 1, 2**64 - 1, 2**63, 2**63 - 1, 0x7C << 56, 0x7C01 << 48, 0xFF80 << 48, 0x7FF0 << 48, 0x7FF0 << 48 | 1]
    codes = np.array([edge >> (64 - 8 * width) | edge & 1 for edge in edges], f"<u{width}")
    return np.frombuffer(codes.tobytes() + np.random.default_rng(3).bytes(301 * kind.bits // 8), kind.numpy)


@pytest.fixture(scope="module")
def every_type():
    return session_with(*(tensor(sample(kind), name, dtype=name) for name, kind in DTYPES.items()))


@pytest.mark.parametrize("name", DTYPES)
def test_every_type_comes_back(every_type, name, tmp_path):
    kind, tensor_id = DTYPES[name], f"a//{name}-00000000"
    elements = sample(kind)
    read = read_tensor(every_type, tensor_id)
    assert (read.dtype, read.tobytes()) == (kind.numpy, elements.tobytes())
    write_npy(every_type, tensor_id, tmp_path / "x.npy")
    saved = np.load(tmp_path / "x.npy")
    assert (saved.shape, saved.tobytes()) == (elements.shape, elements.tobytes())
    assert saved.dtype.kind in "biufc"

    idx, value, int_value, imag_value = zip(
        *every_type.sql("from tensor_elements(?)", [tensor_id]).fetchall(), strict=True
    )
    expected = kind.to_float64(elements).reshape(len(elements), -1)
    assert idx == tuple(range(len(elements)))
    if kind.bits == 64 and kind.numpy.kind == "u":
        np.testing.assert_allclose(value, expected[:, 0], rtol=3e-16)
    else:
        assert list(map(repr, value)) == list(map(repr, expected[:, 0].tolist()))
    np.testing.assert_array_equal(imag_value, expected[:, 1] if kind.parts == 2 else None)
    is_integer = "int" in name or name in ("bool", "resource", "hifloat4")
    assert list(int_value) == [int(element) if is_integer else None for element in elements]


def test_codes_that_the_vendor_misreads():
    def values(name, *codes):
        return list(map(str, DTYPES[name].to_float64(np.array(codes, np.uint8))))

    assert values("hifloat8", 0x00, 0x80, 0x6F, 0xEF, 0x08) == ["0.0", "nan", "inf", "-inf", "1.0"]
    assert values("hifloat8", 0x01, 0x6E, 0x18, 0x11, 0x7E) == list(map(str, [2.0**-22, 2.0**15, 0.5, 2.25, 2.0**-15]))
    assert len(set(values("hifloat8", *range(256)))) == 256
    assert values("float8_e4m3fn", 0x7F, 0x7E) == ["nan", "448.0"]
    assert values("float8_e5m2", 0xFC) == ["-inf"]


def test_packing_order():
    assert DTYPES["int4"].unpack(b"\xf1\x08", 3).tolist() == [1, -1, -8]
    assert DTYPES["uint1"].unpack(b"\xa0", 3).tolist() == [1, 0, 1]


def test_a_tensor_of_several_chunks_keeps_its_order_and_shape():
    values = np.arange(40_002, dtype=np.int32).reshape(3, 2, -1)
    session = session_with(tensor(values))
    assert session.sql("select count_if(idx = int_value) from tensor_elements('a//op-00000000')").fetchall() == [
        (40_002,)
    ]
    np.testing.assert_array_equal(read_tensor(session, "a//op-00000000"), values, strict=True)


def test_elements_of_a_column_of_ids():
    session = session_with(tensor([1, 2], "x"), tensor([5], "y"))
    query = "select op_name, sum(value) from tensors cross join tensor_elements(tensor_id) group by all order by all"
    assert session.sql(query).fetchall() == [("x", 3), ("y", 5)]


@pytest.mark.parametrize(
    ("values", "columns", "shape"),
    [
        (np.array(2.5), {}, ()),
        (np.empty((0, 3), np.float16), {}, (0, 3)),
        (np.arange(5), {"shape": [2, 3]}, (5,)),
        (np.arange(5, dtype=np.uint8), {"dtype": None, "numel": 1, "shape": [1], "size_bytes": 9}, (5,)),
    ],
)
def test_odd_shapes(values, columns, shape):
    read = read_tensor(session_with(tensor(values, **columns)), "a//op-00000000")
    np.testing.assert_array_equal(read, values.reshape(shape), strict=True)


def test_absent_values_say_why(tmp_path):
    with pytest.raises(KdumpError, match="no tensor 'nothing'"):
        read_tensor(session_of(), "nothing")
    with pytest.raises(KdumpError, match="--values none"):
        read_tensor(session_with(tensor([1]), keep_values=False), "a//op-00000000")
    pruned = session_of(tensors=written(lambda out: out.tensors.add(b"1", dtype="int8", numel=1))["tensors"])
    with pytest.raises(KdumpError, match="pruned"):
        write_npy(pruned, "run//input-00000000", tmp_path / "x.npy")
    assert not list(tmp_path.iterdir())


def test_file_names_are_safe_and_distinct(tmp_path):
    names = ["../../up", "a:b", "a*b", "A*B", "长" * 300, "-rf"]
    session = session_with(*(tensor([n], name, case_name="../x") for n, name in enumerate(names)))
    tensors = session.rows("from tensors order by execution_no")
    paths = [tmp_path / path for path in file_paths(tensors)]
    write_all(session, tensors, paths)
    assert sorted(paths) == sorted(tmp_path.resolve().rglob("*.npy"))
    assert len({str(path).lower() for path in paths}) == len(names)
    assert [np.load(path).item() for path in paths] == list(range(len(names)))


def test_widening(tmp_path):
    session = session_with(tensor(np.array([1.5, -3], DTYPES["bfloat16"].numpy)))
    assert str(file_paths(session.rows("from tensors"))[0]) == "op.output0.bfloat16.npy"
    write_npy(session, "a//op-00000000", tmp_path / "x.npy", widen=True)
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), np.array([1.5, -3], np.float32), strict=True)


def test_histogram():
    session = session_with(tensor([0, 1, 1, 8, np.nan, np.inf]), tensor([3, 3], "flat"))
    assert session.sql("from tensor_histogram('a//op-00000000', 4)").fetchall() == [
        (0, 0, 2, 3), (1, 2, 4, 0), (2, 4, 6, 0), (3, 6, 8, 1),
    ]  # fmt: skip
    assert session.sql("from tensor_histogram('a//flat-00000000')").fetchall() == [(0, 3, 3, 2)]


def test_error_map():
    reference = np.zeros((4, 6), np.float32)
    tested = reference.copy()
    tested[3, 0], tested[0, 5] = 3, np.nan
    session = session_with(tensor(reference), tensor(tested, run_id="b"))
    assert session.sql("from tensor_error_map('a//op-00000000', 'b//op-00000000', 2, 2)").fetchall() == [
        (0, 1, 0, 2, 0, 0, 0, 0, 6), (0, 1, 3, 5, 0, 0, 1, 1, 6),
        (2, 3, 0, 2, 3, 0.5, 1, 0, 6), (2, 3, 3, 5, 0, 0, 0, 0, 6),
    ]  # fmt: skip
