"""Any cut or changed file gives rows and problems. `decode_bytes` fails on a stray exception."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.dumps import NAME, counting, decoded, npy_bytes, pick
from support.statistics import CANN_CSV, MINDSPORE_CSV, described, dump_json
from synth.nano import dbg_file, nano_dump, task, tensor_lists
from synth.operator import Tensor, data_dump, exception_dump, overflow_dump, tiled

SMALL = np.int8
INPUTS = [tiled(counting(1, 3, 1, 2, dtype=SMALL), "NC1HWC0", c0=2), Tensor(b"\x12\x03", "int4", (3,))]
OUTPUTS = [tiled(counting(4, 1, 1, 2, dtype=SMALL), "FRACTAL_Z", groups=2, c0=2), counting(2)]
CALLS = {f"Torch.add.{n}.forward": {"input_args": [described()], "output": [described()]} for n in range(2)}
FILES = {
    "data": data_dump("op", INPUTS, OUTPUTS, workspaces=[b"work"], attributes={"a": "b"}),
    "inline": data_dump("op", INPUTS, OUTPUTS, inline=True),
    "nano": nano_dump(INPUTS, OUTPUTS),
    "exception": exception_dump(INPUTS, OUTPUTS, tiling=b"tile"),
    "overflow": overflow_dump(stream_id=1, task_id=2),
    "dbg": dbg_file("m", [task(n, "Add", "add", tensor_lists(INPUTS, OUTPUTS)) for n in range(2)]),
    "npy": npy_bytes(counting(3, 2, dtype=">i4").T),
    "cann_csv": CANN_CSV.encode(),
    "mindspore_csv": MINDSPORE_CSV.encode(),
    "msprobe": dump_json(CALLS),
}
PATCHES = st.binary(max_size=4) | st.sampled_from([b"\xff" * 8, b"\xff" * 9 + b"\x01", b"9" * 30, b"-", b'"', b"\0"])


@pytest.mark.parametrize("kind", FILES)
@given(data=st.data())
def test_a_changed_file(kind, data):
    changed = bytearray(FILES[kind])
    for at, patch in data.draw(st.lists(st.tuples(st.integers(0, len(changed) - 1), PATCHES), min_size=1, max_size=3)):
        changed[at : at + (len(patch) or 1)] = patch
    decoded(FILES[kind])  # Imports and caches are no part of the peak.
    tracemalloc.start()
    try:
        tables = decoded(changed)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()
    assert tables["kind"] or tables["problems"]


@pytest.mark.parametrize("kind", ["data", "nano", "exception", "dbg", "npy", "msprobe"])
@given(data=st.data())
def test_a_cut_file_says_so_and_gives_only_sound_tensors(kind, data):
    whole = FILES[kind].removesuffix(b"\n}")
    tables = decoded(whole[: data.draw(st.integers(1, len(whole) - 1))], NAME)
    assert tables["problems"]
    assert set(pick(tables["tensors"], "digest")) <= set(pick(decoded(whole)["tensors"], "digest"))
