"""Where an address lay at a fault, against a replay of the log."""

import random
from datetime import datetime, timedelta

import pyarrow as pa

from support.rows import session_of

START = datetime(2026, 1, 1)


def replayed(rng, pid):
    """A process's events, and for each of its faults a range, its placement, and the live block below it."""
    events, asked, live, freed = [], [], {}, []
    for line in range(1, rng.choice([8, 60, 400])):
        place = {"pid": pid, "line_no": line, "logged_at": START + timedelta(seconds=line // 3), "source": "log"}
        address = 4096 * rng.randrange(1, 12)
        if live and rng.random() < 0.2:
            start, size = address + rng.randrange(4096), rng.choice([1, 100, 3000])
            below = max((block for block in live if block <= start), default=None)
            if below and start < below + live[below]:
                placement = "overruns" if start + size > below + live[below] else "inside"
            else:
                placement = "freed" if any(block <= start < block + length for block, length in freed) else "outside"
            fault = {"fault_id": f"{pid}:{line}", "run_id": "run", "job": "", "folder_case": "", **place}
            asked.append((fault, start, size, placement, below))
        elif address in live:
            freed.append((address, live.pop(address)))
            events.append({"event": "free", "address": address, **place})
        else:
            live[address] = rng.choice([64, 1000, 4096])
            events.append({"event": "alloc", "address": address, "size_bytes": live[address], **place})
    return events, asked


def test_every_range_is_placed_as_a_replay_places_it():
    rng = random.Random(0)
    events, asked = (
        [row for rows in part for row in rows] for part in zip(*(replayed(rng, pid) for pid in range(12)), strict=True)
    )
    session = session_of(memory_events=events)
    session.connection.register("failed", pa.Table.from_pylist([fault for fault, *_ in asked]))
    ranges = [{"fault_id": fault["fault_id"], "address": start, "size_bytes": size} for fault, start, size, *_ in asked]
    session.connection.register("given", pa.Table.from_pylist(ranges))
    found = session.sql("select fault_id, placement, below.address from internal.placed_addresses('given', 'failed')")
    expected = [(fault["fault_id"], placement, below) for fault, _, _, placement, below in asked]
    assert sorted(found.fetchall()) == sorted(expected)
    assert {placement for _, placement, _ in expected} == {"inside", "overruns", "freed", "outside"}
