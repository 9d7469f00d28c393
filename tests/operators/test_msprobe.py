from math import inf, nan

import pytest

from support.dumps import codes, decoded, pick
from support.statistics import described, dump_json

NAME = "step3/rank1/dump.json"
CALLS = {
    "Torch.cat.0.forward": {
        "input_args": [{"type": "int", "value": 1}, [described((1,)), None, [described((2,))]]],
        "input_kwargs": {"out": described((3,), "torch.bfloat16")},
        "output": [described((), data_name="Torch.cat.0.forward.output.0.pt")],
    },
    "Module.head.Linear.forward.0": {"input_args": [], "output": [], "parameters": {"weight": described((4,))}},
    "Module.head.Linear.parameters_grad": {"weight": [described((5,))]},
    "Functional.relu.0.backward": {"input": [described((6,), "Float16")], "output": [None]},
}


def test_every_tensor_of_every_call_in_order():
    data = dump_json(CALLS)
    tables = decoded(data, NAME)
    assert (tables["kind"], codes(tables)) == ("msprobe", [])
    assert pick(tables["tensors"], "sequence_no", "op_type", "role", "slot", "arg_index", "dtype", "shape") == [
        (0, "cat", "input", 0, 1, "float32", [1]),
        (0, "cat", "input", 1, 1, "float32", [2]),
        (0, "cat", "input", 2, None, "bfloat16", [3]),
        (0, "cat", "output", 0, None, "float32", []),
        (1, "Linear", "input", 0, None, "float32", [4]),
        (2, "Linear", "output", 0, None, "float32", [5]),
        (3, "relu", "input", 0, None, "float16", [6]),
    ]
    assert set(pick(tables["tensors"], "origin", "step", "rank", "max_value", "l2_norm", "has_values")) == {
        ("msprobe", 3, 1, 2, 3, False)
    }
    lines = data.decode().splitlines()
    assert all(f'"{name}"' in lines[line_no - 1] for name, line_no in pick(tables["tensors"], "op_name", "line_no"))


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ({}, (-1, 2, 0, 0)),
        ({"Max": nan, "Min": nan, "Mean": nan}, (None, None, 1, None)),
        ({"Max": "NaN", "Min": "NaN"}, (None, None, 1, None)),
        ({"Min": -inf, "Mean": -inf}, (None, 2, 0, 1)),
        ({"Max": inf, "Min": -inf, "Mean": nan, "Max_except_inf_nan": 9.0}, (None, 9, 0, 2)),
        ({"Max": True, "Min": False, "Mean": None}, (0, 1, 0, 0)),
        ({"Max": None, "Min": None}, (None, None, None, None)),
    ],
)
def test_figures_that_are_not_finite_become_least_counts(figures, expected):
    tables = decoded(dump_json({"Torch.div.0.forward": {"output": [described(**figures)]}}), NAME)
    assert pick(tables["tensors"], "min_value", "max_value", "nan_count", "inf_count") == [expected]


def test_a_value_that_cannot_be_read_is_reported():
    tables = decoded(dump_json({"Torch.div.0.forward": {"output": [described((2.0, "3"), Max="many")]}}), NAME)
    assert pick(tables["tensors"], "shape", "min_value", "max_value") == [([2, 3], -1, None)]
    assert codes(tables) == ["unreadable_statistic"]


def test_a_cut_file_gives_its_whole_calls():
    tables = decoded(dump_json(CALLS)[:-60], NAME)
    assert (set(pick(tables["tensors"], "sequence_no")), codes(tables)) == ({0, 1, 2}, ["truncated"])


def test_a_damaged_call_costs_only_itself():
    tables = decoded(dump_json(CALLS).replace(b'"parameters":', b"parameters:"), NAME)
    assert (pick(tables["tensors"], "shape")[-3:], codes(tables)) == ([[], [5], [6]], ["malformed"])


def test_as_an_editor_saves_it():
    saved = b"\xef\xbb\xbf" + dump_json(CALLS).replace(b"\n", b"\r\n")
    assert decoded(saved, NAME)["tensors"] == decoded(dump_json(CALLS), NAME)["tensors"]


def test_other_json_is_left_alone():
    assert decoded(b'{"task": "train", "data": {"a": {"shape": [1], "dtype": "int8"}}}', NAME)["kind"] is None
