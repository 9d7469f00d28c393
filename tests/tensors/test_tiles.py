"""A kernel's tiles against a golden of the whole tensor."""

import numpy as np
import pytest

from kdump_etl.answers.comparison.tile_places import Golden, Tile, place_tiles, with_row_lengths
from support.cli import kdump
from synth import kernel

WHOLE = np.random.default_rng(3).normal(size=(16, 64)).astype(np.float16)
FLAT = WHOLE.ravel().astype(np.float64)
GOLDEN = Golden(FLAT, 64, 1e-3, 1e-3)
TURNS = [(block, number) for block in range(4) for number in range(4)]
SHUFFLED = np.random.default_rng(4).permutation(16) * 64
#: Where a block's tile starts, and how many of its 64 elements were dumped.
LAYOUTS = {
    "runs": (lambda block, number: 256 * block + 64 * number, 64),
    "turns": (lambda block, number: 256 * number + 64 * block, 64),
    "only the start": (lambda block, number: 256 * block + 64 * number, 8),
    "backwards": (lambda block, number: 256 * (3 - block) + 64 * number, 64),
    "shuffled": (lambda block, number: SHUFFLED[4 * block + number], 64),
}


@pytest.mark.parametrize("wrong", ["none", "garbage", "stale"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_wrong_tile_keeps_its_place(layout, wrong):
    start_of, length = LAYOUTS[layout]
    starts = [start_of(*turn) for turn in TURNS]
    values = [FLAT[start : start + length] for start in starts]
    values[9] = {"none": values[9], "garbage": values[9] + 5, "stale": values[8]}[wrong]
    places, _ = place_tiles([Tile(*turn, tile, None) for turn, tile in zip(TURNS, values, strict=True)], GOLDEN)
    assert [place.start for place in places] == starts


def test_two_dimensional_tiles_that_are_all_scaled():
    corners = [(8 * (block % 2), 32 * (block // 2) + 16 * number) for block in range(4) for number in range(2)]
    corners.sort(key=lambda corner: corner[::-1])
    tiles = [Tile(n // 2, n % 2, 1.1 * WHOLE[r : r + 8, c : c + 16].ravel(), 16) for n, (r, c) in enumerate(corners)]
    assert [place.start for place in place_tiles(tiles, GOLDEN)[0]] == [64 * r + c for r, c in corners]


@pytest.mark.parametrize(("tile_width", "golden_width"), [(None, 64), (16, None)])
def test_rectangles_where_one_side_was_saved_flat(tile_width, golden_width):
    corners = [(4 * block, 16 * number) for block, number in TURNS]
    tiles = [Tile(r // 4, c // 16, WHOLE[r : r + 4, c : c + 16].ravel().astype(float), tile_width) for r, c in corners]
    places, _ = place_tiles(*with_row_lengths(tiles, GOLDEN.with_width(golden_width)))
    assert [(place.start, place.width) for place in places] == [(64 * r + c, 16) for r, c in corners]


def test_a_right_case_does_not_hide_a_wrong_one(tmp_path):
    np.save(tmp_path / "golden.npy", WHOLE)
    for case, error in (("aligned", 0), ("tail", 1)):
        (folder := tmp_path / "run" / case).mkdir(parents=True)
        records = [kernel.Tensor(tile, 1, block=0) for tile in (*WHOLE[:-1], WHOLE[-1] + error)]
        (folder / kernel.fifo_name("aiv", 0)).write_bytes(kernel.fifo_file(records, core_id=0))
    result = kdump("diff", tmp_path / "golden.npy", tmp_path / "run", "--exit-code")
    assert (result.status, "In aligned:" in result.out) == (1, True)
    assert result.out.startswith("In tail:\nWrong: block 0, tile 15 ")


def test_diff_names_block_tile_and_elements(tmp_path):
    np.save(tmp_path / "golden.npy", WHOLE.ravel()[:1000].reshape(10, 100))
    (tmp_path / "dump").mkdir()
    tiles = WHOLE.reshape(4, 4, 64).copy()
    tiles[2, 1, 10:14] = 0
    tiles[3, 3, 40:] = np.nan  # Padding, past the golden's end.
    for block in range(4):
        records = [
            kernel.Tensor(values, desc, block=block)
            for tile in tiles[block]
            for desc, values in ((1, -tile), (2, tile))
        ]
        (tmp_path / "dump" / kernel.fifo_name("aiv", 9 - block)).write_bytes(
            kernel.fifo_file(records, core_id=9 - block)
        )
    result = kdump("diff", tmp_path / "dump", tmp_path / "golden.npy", "--exit-code")
    assert result.out.splitlines()[:4] == [
        "Wrong: block 2, tile 1 (aiv/block2/desc2#1)",
        "  It covers [5, 76] to [6, 39] of the golden.",
        "  Wrong elements (4 of 64): 10 to 13.",
        f"  The first is [5, 86] of the golden; greatest error {abs(FLAT[586:590]).max():.4g}.",
    ]
    assert (result.status, result.out.count("Wrong: ")) == (1, 1)
    rows = kdump("diff", tmp_path / "golden.npy", tmp_path, "--format", "json", "--atol", 9).json
    assert [row["status"] for row in rows].count("identical") == len(rows) - 1 == 15
