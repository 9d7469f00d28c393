"""Small dumps are decoded many at once, and each still gives the rows that it gives alone."""

import random
import struct

import numpy as np

from kdump_etl.decoders.formats.kernel_dump import messages
from support.rows import decode_together
from synth.kernel import Print, Stamp, Tensor, fifo_file, large_tensor, legacy_file, shape_record

PIECES = large_tensor(Tensor(np.arange(200)), 512)
RECORDS = [
    [Print("%d %s %f\n", 3, "ab", 0.5)],
    [Print("too few: %d %d\n", 1)],
    [Stamp(1, 150, entry=100)],
    [Stamp(2, 950, entry=900, block=1)],
    [Tensor(np.arange(8, dtype=np.float16), 1)],
    [Tensor(np.arange(6, dtype=np.int32), 2, block=1, shape=(2, 4))],
    [Tensor(np.arange(8, dtype=np.uint8), 3, dtype_code=29)],
    [Tensor(np.arange(8, dtype=np.uint8), 4, dtype_code=40)],
    [shape_record(2, 4)],
    PIECES,
    PIECES[:2],
    PIECES[2:],
]


def some_dump(rng):
    records = [record for chosen in rng.choices(RECORDS, k=rng.choice([1, 3, 30])) for record in chosen]
    if rng.random() < 0.3:
        data = bytearray(legacy_file({0: records, 2: records[:3]}, slot_bytes=1024))
    else:
        data = bytearray(fifo_file(records, ring_bytes=1944, drain_every=9))
    if rng.random() < 0.5:
        at = rng.randrange(len(data)) // 4 * 4
        data[at : at + rng.choice([4, 9, 10**6])] = struct.pack("<I", rng.choice([0, 2, 6, 64, 2**31]))
    return bytes(data)


def decoded(dumps):
    return decode_together(dumps, "asc_kernel_data_aiv_0.bin")


def test_a_dump_gives_the_same_rows_in_a_pile_as_alone():
    rng = random.Random(1)
    dumps = {f"file{number}": some_dump(rng) for number in range(60)}
    together = decoded(dumps)
    assert together == {name: decoded({name: data})[name] for name, data in dumps.items()}
    assert {is_damaged for _, _, is_damaged in together.values()} == {True, False}
    assert "decoder_failed" not in repr(together)


def test_a_bug_that_one_dump_meets_spoils_no_other(monkeypatch):
    dumps = {text: fifo_file([Print(text), Print("%d")]) for text in ("before", "bug", "after")}
    sound, parse = decoded(dumps), messages.printf.parse
    monkeypatch.setattr(messages.printf, "parse", lambda text, slots: 1 / 0 if text == b"bug" else parse(text, slots))
    found = decoded(dumps)
    assert (found["before"], found["after"]) == (sound["before"], sound["after"])
    tables, gave_rows, is_damaged = found["bug"]
    assert "ZeroDivisionError" in repr(tables["problems"]) and is_damaged and not gave_rows
