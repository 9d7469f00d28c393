import random
from datetime import datetime

import pytest

from kdump_etl.decoders.formats.profile import cells
from support.rows import decode_bytes
from synth.profiles import Launch, launch_table

TABLE = launch_table([Launch(f"k{n}", n + 0.5, "8,64;;64", step=3) for n in range(6)], datetime(2026, 1, 1))
LINES = TABLE.splitlines()


def read(text):
    tables = decode_bytes(text.encode(), "kernel_details.csv")
    launches = [(row["name"], row["duration_us"], row["line_no"]) for row in tables["kernel_times"]]
    return launches, [problem["line_no"] for problem in tables["problems"]]


def test_a_row_keeps_every_digit_and_loses_its_decorations():
    row = decode_bytes(TABLE.encode())["kernel_times"][1]
    assert (row["start_ns"], row["step"], row["wait_us"]) == (1767225600000004500, 3, 2)
    assert (row["input_shapes"], row["input_dtypes"], row["aic_mac_ratio"]) == ("8,64;;64", "BF16;BF16;BF16", 0.207)


@pytest.mark.parametrize(
    ("text", "line_no"),
    [
        ("Start Time(us), Name, Duration(us)\n5.0, k , 1234.5\nTotal,,1234.5\n", 2),
        ("Name,Start Time(us),Duration(us)\rk,5.0,1234.5\r", 2),
        ("\ufeffmy profile\r\n\r\nNAME;Start Time (us);Duration (us)\r\n;;\r\n\r\nk;1,73641E+15;1234,5\r\n", 6),
        ('Name,Start Time(us),Duration(us),\nk, 5.0\t,"1,234.5",', 2),
        ("Name\tStart Time(us)\tDuration(us)\nName\tStart Time(us)\tDuration(us)\nk\tN/A\t1234.5\n", 3),
    ],
)
def test_a_table_as_people_save_it(text, line_no):
    assert read(text) == ([("k", 1234.5, line_no)], [])


@pytest.mark.parametrize(
    "damaged",
    [
        LINES[3].replace(",2.500,", ","),
        LINES[3].replace(",2.500,", ",") + ",",
        LINES[3].replace(",2.500,", ",2,500,"),
        LINES[3].replace(",2.500,", ",N/A,"),
        LINES[3].replace(",2.500,", ",-1,"),
        LINES[3][: LINES[3].index(";;")],
        LINES[3] + ',"',
    ],
    ids=["short", "short and padded", "long", "no duration", "negative", "cut in a quote", "open quote"],
)
@pytest.mark.parametrize("block_bytes", [700, 1 << 20])
def test_a_damaged_row_is_a_problem_and_shifts_nothing(monkeypatch, damaged, block_bytes):
    monkeypatch.setattr(cells, "_BLOCK_BYTES", block_bytes)
    launches, problems = read("\n".join([*LINES[:3], damaged, *LINES[4:]]))
    assert (launches, problems) == ([(f"k{n}", n + 0.5, n + 2) for n in (0, 1, 3, 4, 5)], [4])


def test_mutated_tables_give_rows_or_problems():
    chance = random.Random(2)
    for _ in range(80):
        data = bytearray(TABLE.encode())
        for _ in range(3):
            data[chance.randrange(len(LINES[0]) + 1, len(data))] = chance.choice(b',"\n\r\0\xff9.e-')
        tables = decode_bytes(data)
        assert len(tables["kernel_times"]) == 6 or tables["problems"]
