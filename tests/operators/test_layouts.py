import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kdump_etl.decoders.formats.operator_dump import layouts
from kdump_etl.tensors.dtypes import DTYPES
from support.dumps import codes, counting, decoded, pick, values
from synth.operator import Tensor, data_dump, tensor, tiled


def restored(item):
    """As an output, with the axis order that only `original_op` can give."""
    tables = decoded(data_dump("op", outputs=[tensor(item, original_op=("op", 0))]))
    assert pick(tables["tensors"], "may_include_padding", "stored_shape") == [(False, list(item.shape))]
    return values(tables)


@pytest.mark.parametrize(
    ("layout", "order", "shape", "groups"),
    [
        ("NC1HWC0", "NCHW", (2, 19, 3, 5), 0),
        ("NC1HWC0", "NHWC", (2, 3, 5, 19), 0),
        ("NDC1HWC0", "NCDHW", (2, 19, 4, 3, 5), 0),
        ("NDC1HWC0", "NDHWC", (2, 4, 3, 5, 19), 0),
        ("FRACTAL_NZ", "ND", (19, 35), 0),
        ("FRACTAL_Z", "NCHW", (21, 19, 3, 2), 0),
        ("FRACTAL_Z", "NHWC", (21, 3, 2, 19), 0),
        ("FRACTAL_Z", "HWCN", (3, 2, 19, 21), 1),
        ("FRACTAL_Z", "NCHW", (24, 5, 3, 2), 4),
        ("FRACTAL_Z", "HWCN", (3, 2, 4, 40), 10),
    ],
)
def test_the_axis_order_is_found_and_the_padding_left_out(layout, order, shape, groups):
    original = counting(*shape)
    tables = decoded(data_dump("op", [tiled(original, layout, order=order, groups=groups), original]))
    figures = pick(tables["tensors"], "shape", "numel", "min_value", "mean_value", "l2_norm", "digest")
    assert figures[0] == figures[1]
    assert pick(tables["tensors"], "format", "may_include_padding") == [(layout, False), ("ND", False)]
    assert np.array_equal(values(tables), original)


def test_places_worked_out_by_hand():
    def original(layout, stored, shape, groups=0):
        item = tensor(np.arange(np.prod(stored), dtype=np.int32).reshape(stored), format=layout, groups=groups)
        return values(decoded(data_dump("op", [tensor(item, original_shape=shape)]))).tolist()

    assert original("NC1HWC0", (1, 2, 1, 2, 2), (1, 3, 1, 2)) == [[[[0, 2]], [[1, 3]], [[4, 6]]]]
    assert original("FRACTAL_NZ", (2, 2, 2, 2), (3, 3)) == [[0, 1, 8], [2, 3, 10], [4, 5, 12]]
    # Two groups of one filter and two channels lie along the diagonal of one block.
    assert original("FRACTAL_Z", (3, 1, 16, 16), (2, 2, 1, 3), 2) == [
        [[[0, 256, 512]], [[1, 257, 513]]],
        [[[18, 274, 530]], [[19, 275, 531]]],
    ]


@given(st.data())
def test_any_shape_comes_back(data):
    layout, order = data.draw(
        st.sampled_from([("NC1HWC0", "NHWC"), ("NDC1HWC0", "NCDHW"), ("FRACTAL_NZ", "NMC"), ("FRACTAL_Z", "HWCN")])
    )
    groups = data.draw(st.integers(1, 20)) if layout == "FRACTAL_Z" else 1
    shape = [data.draw(st.integers(1, 20 if axis in "CM" else 4)) * (groups if axis == "N" else 1) for axis in order]
    original, c0 = counting(*shape), data.draw(st.sampled_from([4, 16, 32]))
    order = "" if layout == "FRACTAL_NZ" else order
    assert np.array_equal(restored(tiled(original, layout, order=order, groups=groups, c0=c0)), original)


@pytest.mark.parametrize("dtype", ["int4", "uint1", "uint2", "float6_e2m3", "int8", "complex128"])
def test_any_width_comes_back_across_pieces(dtype, monkeypatch):
    monkeypatch.setattr(layouts, "_BOX_ELEMENTS", 7)
    kind = DTYPES[dtype]
    original = kind.unpack(np.random.default_rng(0).integers(0, 120, 2000, np.uint8), 3 * 37).reshape(3, 37)
    item = tiled(np.arange(original.size).reshape(3, 37), "FRACTAL_NZ", padding=0)
    stored = original.reshape(-1)[np.frombuffer(item.data, int)]
    assert restored(tensor(item, data=kind.pack(stored).tobytes(), dtype=dtype)).tobytes() == original.tobytes()


@pytest.mark.parametrize("shape", [(3, 70_000), (5, 300, 100), (70_000, 2), (), (4, 0)])
def test_boxes_are_bounded_and_in_order(shape):
    whole = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    pieces = [whole[tuple(slice(*ends) for ends in box)].reshape(-1) for box in layouts.boxes(shape)]
    assert all(piece.size <= 1 << 16 for piece in pieces)
    assert np.array_equal(np.concatenate([[], *pieces]), whole.reshape(-1))


def test_an_original_of_lower_rank_is_restored_if_only_one_reading_fits():
    bias = counting(19)
    assert np.array_equal(restored(tensor(tiled(bias.reshape(1, 19, 1, 1), "NC1HWC0"), original_shape=(19,))), bias)
    assert np.array_equal(restored(tensor(tiled(bias.reshape(1, 19), "FRACTAL_NZ"), original_shape=(19,))), bias)


def test_the_groups_may_stand_in_the_format_word(monkeypatch):
    from synth import operator

    monkeypatch.setattr(operator, "FORMAT_CODES", {"FRACTAL_Z": 4 << 8 | 4, "NCHW": 0})
    weights = counting(24, 5, 3, 2)
    assert np.array_equal(restored(tensor(tiled(weights, "FRACTAL_Z", groups=4), groups=0)), weights)


@pytest.mark.parametrize(
    "item",
    [
        tensor(tiled(counting(2, 3, 4, 5), "NC1HWC0"), original_shape=None),
        tensor(tiled(counting(2, 3, 4, 5), "NC1HWC0"), original_shape=(2, 3, 9, 9)),
        tensor(tiled(counting(3, 4), "FRACTAL_NZ"), format="FRACTAL_ZZ"),
        tensor(tiled(counting(5, 7, 1, 1), "FRACTAL_Z"), original_shape=(5, 7)),  # Five filters, or five channels?
    ],
    ids=["no original", "no reading", "no map", "ambiguous"],
)
def test_a_layout_that_cannot_be_undone_says_so(item):
    tables = decoded(data_dump("op", [item]))
    assert pick(tables["tensors"], "may_include_padding", "shape", "min_value") == [(True, list(item.shape), 7)]
    assert pick(tables["problems"], "code", "severity") == [("layout_kept", "info")]


@pytest.mark.parametrize(("order", "shape"), [("NCHW", (32, 1, 3, 3)), ("NHWC", (32, 3, 3, 1))])
def test_of_two_readings_of_a_depthwise_filter_the_square_one_is_taken(order, shape):
    tables = decoded(data_dump("op", [tiled(counting(*shape), "FRACTAL_Z", order=order, groups=32)]))
    assert np.array_equal(values(tables), counting(*shape))
    assert codes(tables) == ["axis_order_assumed"]


def test_an_empty_tensor_has_no_padding():
    tables = decoded(data_dump("op", [Tensor(b"", "float16", (0, 1, 2, 2, 16), "NC1HWC0", (0, 3, 2, 2))]))
    assert pick(tables["tensors"], "shape", "numel", "may_include_padding") == [([0, 3, 2, 2], 0, False)]
    assert not codes(tables)
