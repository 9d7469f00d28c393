import csv
import io

import pytest

from support.dumps import NAME, codes, decoded, pick
from support.statistics import CANN_CSV, MINDSPORE_CSV
from synth.operator import NIGHT

FIGURES = ("numel", "max_value", "min_value", "mean_value", "nan_count", "inf_count")


def read(text, name=f"{NAME}.csv"):
    return decoded(text.encode(), name)


def resaved(text, change=lambda cell: cell, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(map(change, row) for row in csv.reader(text.splitlines()))
    return file.getvalue()


def test_the_file_of_one_execution():
    tables = read(CANN_CSV, f"20260101020000/3/net/1/4/{NAME}.csv")
    assert (tables["kind"], codes(tables)) == ("statistics_csv", [])
    assert pick(tables["tensors"], "line_no", "role", "slot", "dtype", "shape", "may_include_padding", *FIGURES) == [
        (2, "input", 0, "float16", [2, 1, 8, 8, 16], True, 2048, 1234.5, -0.25, 0.125, 0, 0),
        (3, "input", 1, "float32", [], False, 1, 2.5, 2.5, 2.5, 0, 0),
        (4, "output", 0, "bfloat16", [2, 3, 4], False, 24, None, -1.5e-5, None, 2, 3),
    ]
    assert set(pick(tables["tensors"], "origin", "op_name", "task_id", "step", "dumped_at", "digest")) == {
        ("statistics", "layer_add", 7, 4, NIGHT, None)
    }


def test_the_file_of_a_mindspore_step():
    tables = read(MINDSPORE_CSV, "rank_1/Net/0/5/statistic.csv")
    assert pick(tables["tensors"], "op_type", "task_id", "sequence_no", "shape", "zero_count", "l2_norm", *FIGURES) == [
        ("Add", 7, 1, [2, 3], 1, 4.25, 6, 3.5, -1.5, 0.5, 0, 0),
        ("Add", 7, 1, [4], 0, 8.5, 4, 7, 1, 2.5, 1, 0),
        ("All", None, 2, [], 0, None, 1, 1, 1, 1, 0, 0),
    ]
    assert (set(pick(tables["tensors"], "rank", "step")), codes(tables)) == ({(1, 5)}, [])


def test_columns_are_chosen_by_heading_and_what_is_not_stated_is_null():
    heading = "Input/Output,Index,Data Size,Data Type,Format,Shape,Count,Max Value,l2norm\n"
    rows = "Input,0,8,DT_INT32,ND,2,2,,5\nOutput,0,8,-,-,-,,nan,nan\nOutput,1,8,DT_FLOAT,ND,2,2,inf,inf\n"
    assert pick(read(heading + rows)["tensors"], "dtype", "l2_norm", *FIGURES) == [
        ("int32", 5, 2, None, None, None, None, None),
        (None, None, None, None, None, None, 1, None),
        ("float32", None, 2, None, None, None, None, 1),
    ]


@pytest.mark.parametrize("text", [CANN_CSV, MINDSPORE_CSV], ids=["cann", "mindspore"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + resaved(text, quoting=csv.QUOTE_ALL),
        lambda text: resaved(text, lambda cell: cell.replace(".", ","), delimiter=";"),
        lambda text: resaved(text, lambda cell: cell.replace("1234.5", "1,234.5").replace("2048", "2,048")),
        lambda text: resaved(text, lambda cell: "-4" if cell == "(4)" else f" {cell} ", delimiter="\t"),
        lambda text: "Nightly statistics,,\n\n" + text.replace("\n", "\n,,,\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("Data Type", "data_type").replace("Value", "VALUE").rstrip(),
    ],
    ids=["quoted", "semicolons", "thousands", "tabs", "banner", "cr", "case"],
)
def test_as_spreadsheets_save_it(text, save):
    clean, saved = read(text), read(save(text))
    assert [row | {"line_no": 0} for row in saved["tensors"]] == [row | {"line_no": 0} for row in clean["tensors"]]
    assert not codes(saved)


def test_a_time_that_a_spreadsheet_rounded_is_unknown():
    tables = read(MINDSPORE_CSV.replace("1767232800000000", "1.76723E+15"), "statistic.csv")
    assert (tables["tensors"][0]["dumped_at"], codes(tables)) == (None, [])


def test_damage_costs_only_its_cell_or_row():
    text = MINDSPORE_CSV.replace("3.5", "3.5?").replace('"(4)"', "(4,1,1)") + "Add,Default_Add-op2,8,2,17"
    tables = read(text, "statistic.csv")
    assert pick(tables["tensors"], "line_no", "max_value", "min_value") == [(2, None, -1.5), (4, 1, 1)]
    assert pick(tables["problems"], "line_no", "code") == [
        (2, "unreadable_statistic"),
        (3, "malformed"),
        (5, "truncated"),
    ]


def test_a_total_is_no_tensor_and_an_unknown_type_is_reported():
    tables = read(CANN_CSV.replace("DT_BF16", "DT_NEW") + "Total,,4148,,,,,,,2073,2,0,3\n")
    assert pick(tables["tensors"], "dtype") == ["float16", "float32", None]
    assert pick(tables["problems"], "line_no", "severity") == [(4, "warning"), (5, "info")]


def test_a_row_cut_inside_a_number_is_not_believed():
    tables = read(CANN_CSV[: CANN_CSV.index("1234.5") + 2])
    assert (tables["tensors"], codes(tables)) == ([], ["truncated"])
