"""Small dumps that need no repair are decoded many at once, and each still gives the rows that it gives alone."""

import random

import numpy as np
import pytest

from kdump_etl.decoders.formats.operator_dump import plain
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.tensor_writer import TensorWriter
from support.dumps import NAME, counting
from support.rows import decode_together
from synth.kernel import Tensor as KernelTensor
from synth.kernel import fifo_file
from synth.operator import Tensor, data_dump, tensor, tiled

PLAIN = [
    counting(3, 5),
    counting(7, dtype=np.int8),
    np.array([np.nan, -np.inf, 0, 2.5]),
    np.array(True),
    tensor(counting(2, 2), original_op=("before/fusion", 0), address=0),
    tensor(counting(1, 2, 2, 1), format="NCHW", address=(1 << 64) - 1),
    Tensor(bytes(range(64)), "bfloat16", (3,)),  # The device pads what it writes.
]
OTHERS = [
    tiled(counting(1, 3, 1, 2), "NC1HWC0", c0=2),
    Tensor(b"\x12\xf3", "int4", (3,)),
    Tensor(b"", "float32", (0, 2)),
    Tensor(b"", "float32", (2,), size=8, address=0),
    Tensor(b"abcd", "float32", (2,)),
    Tensor(b"abcd", "int8", (-2, -2)),
    Tensor(b"abcd", "undefined", (4,)),
    Tensor(b"a", "int8", (1,), original_shape=[1] * 65),
    tensor(counting(2), arg_index=3),
    tensor(counting(2), input_type=7),
]


def some_dump(rng):
    inputs, outputs = (rng.choices(PLAIN * 6 + OTHERS, k=rng.randrange(3)) for _ in range(2))
    more = rng.choice([{}, {}, {}, {"attributes": {"a": "b"}}, {"workspaces": [b"work"]}, {"buffers": [b"L1"]}])
    data = bytearray(data_dump(rng.choice(["", "layer/add"]), inputs, outputs, **more))
    if rng.random() < 0.3:
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([1, 1, 10**6])] = rng.randbytes(1)
    return bytes(data)


@pytest.mark.parametrize("name", [f"rank_1/net/0/5/{NAME}", "Opdebug.Node.7.2.1767232800000000", "12345678901234"])
def test_a_dump_gives_the_same_rows_in_a_pile_as_alone(name, monkeypatch):
    rng = random.Random(name)
    dumps = {f"file{number}": some_dump(rng) for number in range(200)}
    assert 40 < sum(plain.plain_dump(Source(name, data)) is not None for data in dumps.values()) < 160
    monkeypatch.setattr(plain, "BATCH_TENSORS", 50)
    piled = decode_together(dumps, name)
    monkeypatch.setattr(plain, "SMALL_BYTES", 0)
    assert piled == decode_together(dumps, name)
    assert "decoder_failed" not in repr(piled)


@pytest.mark.parametrize("data", [data_dump("op", PLAIN), fifo_file([KernelTensor(counting(8))])], ids=["op", "kernel"])
def test_a_bug_that_loses_a_pile_is_a_problem_of_each_file_in_it(data, monkeypatch):
    monkeypatch.setattr(TensorWriter, "_hold", lambda *_: 1 / 0)
    for tables, _, is_damaged in decode_together({"first": data, "second": data}, NAME).values():
        assert is_damaged and "ZeroDivisionError" in repr(tables["problems"])
