"""Generated kernel dumps of 48 vector cores, for timing.

The rings of FIFO files have the default size and wrap with skip records. The host does not replay, and formats keep to
`%d %u %x %f %s`, because the vendor's parser reads nothing else.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from synth.kernel import RING_BYTES, Print, Stamp, Tensor, encode, fifo_header, fifo_name, legacy_file, tlv

CORES = 48
_STEP_BYTES = 4 << 20
_PREFIX = "[AIV Block %u/%u] "
#: One record for each of a number of launches, a row of bytes each.
Rows = NDArray[np.uint8]


class _Launches:
    """Makes the same record for many launches of one block, each with its own values."""

    def __init__(self, rng: np.random.Generator, block: int, count: int, clock: int) -> None:
        self.rng, self.block, self.count = rng, block, count
        self.entries = clock + np.cumsum(rng.integers(40_000, 60_000, count))
        self._cycles = self.entries

    def _copies(self, record: Print | Stamp | Tensor) -> Rows:
        return np.tile(np.frombuffer(encode(record), np.uint8), (self.count, 1))

    def stamp(self, desc: int) -> Rows:
        rows = self._copies(Stamp(desc, 0, block=self.block, pc=0x12C0_4120_0400 + desc % 251 * 64))
        if desc:
            self._cycles = self._cycles + self.rng.integers(20, 900, self.count)
        rows.view(np.int64)[:, 2], rows.view(np.int64)[:, 4] = self._cycles, self.entries
        return rows

    def print(self, text: str, *like: int | float | str) -> Rows:
        """An integer argument is random below the one given, and a float is normal with that deviation."""
        rows = self._copies(Print(_PREFIX + text, self.block, CORES, *like, block=self.block))
        for word, example in enumerate(like, 5):
            if isinstance(example, int):
                rows.view(np.int64)[:, word] = self.rng.integers(0, example, self.count)
            elif isinstance(example, float):
                rows.view(np.float32)[:, 2 * word] = self.rng.normal(0, example, self.count)
        return rows

    def tensor(self, desc: int, dtype: str, numel: int) -> Rows:
        rows = self._copies(Tensor(np.zeros(numel, dtype), desc, block=self.block))
        values = self.rng.standard_normal((self.count, numel), np.float32) * (1000 if dtype == "int32" else 1)
        rows[:, 72:] = values.astype(dtype).view(np.uint8)
        return rows


def _tensor_heavy(launches: _Launches) -> Iterator[Rows]:
    yield launches.stamp(0)
    yield launches.print("tiles=%d\n", 64)
    for _ in range(2):
        yield launches.tensor(1, "float16", 2048)
        yield launches.tensor(2, "float16", 512)
        yield launches.tensor(3, "float32", 1024)
    yield launches.tensor(4, "int32", 64)
    yield launches.stamp(0x10001)


def _print_heavy(launches: _Launches) -> Iterator[Rows]:
    yield from map(launches.stamp, (0, 0x30, 0x90))
    yield launches.print("start %s, rows=%d\n", "softmax", 4096)
    for _ in range(4):
        yield launches.stamp(0x10001)
        yield launches.print("tile %d offset=0x%x\n", 64, 1 << 24)
        yield launches.stamp(0x10002)
        yield launches.print("max=%f sum=%f\n", 3.0, 200.0)
    yield launches.print("done\n")


def _write(folder: Path, size_bytes: int, seed: int, kernel: Callable[[_Launches], Iterator[Rows]], cores: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    sizes = [rows.shape[1] for rows in kernel(_Launches(rng, 0, 1, 0))]
    for core in range(cores):
        left, clock, position = max(size_bytes // cores // sum(sizes), 1), 10**12, 0
        with (folder / fifo_name("aiv", core)).open("wb") as file:
            file.write(fifo_header("aiv", core))
            while count := min(left, _STEP_BYTES // sum(sizes)):
                launches = _Launches(rng, core, count, clock)
                data, position = _in_laps(np.hstack(list(kernel(launches))).tobytes(), sizes * count, position)
                file.write(data)
                left, clock = left - count, int(launches.entries[-1])


def _in_laps(records: bytes, sizes: list[int], position: int) -> tuple[bytes, int]:
    """The records with a skip record at each end of the ring, and the position in the ring after them."""
    ends, pieces, start = np.cumsum([0, *sizes]), [], 0
    while start + RING_BYTES - position <= len(records):
        end = int(ends[np.searchsorted(ends, start + RING_BYTES - position, "right") - 1])
        rest = RING_BYTES - position - (end - start)
        # Zeros for the eight bytes too, since the vendor's parser takes them for a record.
        pieces += [records[start:end], tlv(10, bytes(rest - 8)) if rest > 8 else bytes(rest)]
        start, position = end, 0
    return b"".join([*pieces, records[start:]]), position + len(records) - start


def write_tensor_heavy(folder: Path, size_bytes: int, seed: int, *, cores: int = CORES) -> None:
    """Tensors of 256 bytes to 4 KiB with random values, and three other records a launch."""
    _write(folder, size_bytes, seed, _tensor_heavy, cores)


def write_print_heavy(folder: Path, size_bytes: int, seed: int, *, cores: int = CORES) -> None:
    """As many timestamps as prints, of 48 to 120 bytes."""
    _write(folder, size_bytes, seed, _print_heavy, cores)


def _some_tensors(rng: np.random.Generator, block: int, _clock: int) -> Iterator[Print | Stamp | Tensor]:
    for desc, dtype, shape in ((1, "float16", (8, 32)), (2, "float32", (64,)), (3, "int32", (16,))):
        yield Tensor((rng.standard_normal(shape) * 100).astype(dtype), desc, block=block)


def _some_prints(rng: np.random.Generator, block: int, _clock: int) -> Iterator[Print | Stamp | Tensor]:
    yield Print("start %s, rows=%d\n", "softmax", int(rng.integers(4096)), block=block)
    for tile in range(3):
        yield Print("tile %d offset=0x%x\n", tile, int(rng.integers(1 << 24)), block=block)
        yield Print("max=%f sum=%f\n", rng.normal(), rng.normal(0, 200), block=block)
    yield Print("done\n", block=block)


def _some_stamps(rng: np.random.Generator, block: int, clock: int) -> Iterator[Print | Stamp | Tensor]:
    for step, desc in enumerate((0, 0x30, 0x90, 0x10001, 0x10002)):
        yield Stamp(desc, clock + 1000 * step + int(rng.integers(900)), block=block, entry=clock)


#: What each launch in a small dump writes.
MIXES = {
    "tensors": (_some_tensors,),
    "prints": (_some_prints,),
    "timestamps": (_some_stamps,),
    "all three": (_some_stamps, _some_prints, _some_tensors),
}
SMALL_BYTES = 20 << 10
_LEGACY_SLOTS = 4
#: Encoding is slow, so later files repeat these many. Nothing in a load gains from that but, a little, zstd.
_DISTINCT_FILES = 5 * CORES


def write_small_dumps(folder: Path, count: int, seed: int, *, mix: str, container: str) -> None:
    """Files of 20 KB, 48 to a case. A FIFO file is one core's; a legacy file has the slots of four."""
    rng = np.random.default_rng(seed)

    def records(block: int, room: int) -> Iterator[Print | Stamp | Tensor]:
        for clock in range(10**12, 2 * 10**12, 50_000):
            for record in (record for write in MIXES[mix] for record in write(rng, block, clock)):
                has_shape_record = container == "legacy" and isinstance(record, Tensor) and bool(record.dims)
                room -= len(encode(record, fifo=container == "fifo")) + 48 * has_shape_record
                if room < 0:
                    return
                yield record

    def content(core: int) -> bytes:
        if container == "fifo":
            return fifo_header("aiv", core) + b"".join(map(encode, records(core, SMALL_BYTES)))
        size = SMALL_BYTES // _LEGACY_SLOTS
        return legacy_file({slot: list(records(slot, size - 48)) for slot in range(_LEGACY_SLOTS)}, slot_bytes=size)

    contents = [content(number % CORES) for number in range(min(count, _DISTINCT_FILES))]
    for number in range(count):
        case, core = divmod(number, CORES)
        name = fifo_name("aiv", core) if container == "fifo" else f"launch_{core}.bin"
        (folder / f"test_{case}").mkdir(parents=True, exist_ok=True)
        (folder / f"test_{case}" / name).write_bytes(contents[number % len(contents)])
