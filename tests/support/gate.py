"""Histories written by hand. A night is a list of facts, and a fact is a list of (table, row)."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

import numpy as np

from support.rows import session_of
from support.tensors import session_with
from support.tensors import tensor as dumped

START = datetime(2026, 1, 1, tzinfo=UTC)
MB = 1 << 20


def result(outcome, case="c", seconds=None, retries=0):
    row = {"case_name": case, "duration_s": seconds}
    attempts = enumerate([*["failed"] * retries, outcome], 1)
    return [("cases", {**row, "outcome": word, "attempt": number}) for number, word in attempts]


def passed(case="c", seconds=None):
    return result("passed", case, seconds)


def failed(case="c"):
    return result("failed", case)


def echo(case):
    """A test that failed on the device that `fault` broke."""
    return [(table, row | {"message": "error code is 507035 (PID:7)"}) for table, row in failed(case)]


def log(case="c", source="plog.log"):
    return [("files", {"case_name": case, "source": source, "kind": "cann_log", "status": "ok"})]


def fault(kernel="Add", case="c", *, chip=0, pid=7, second=0, build=0, **columns):
    """`build` changes all that a rebuild changes. The time is that of the night, unless `logged_at` is given."""
    shared = {"case_name": case, "source": "plog.log", "pid": pid, "tid": pid, "origin": "host", "second": second}
    start = 0x1000 * (build + 1)
    core = {
        "generation": "stars",
        "chip_id": chip,
        "die_id": 0,
        "serial_no": second,
        "core_type": "aiv",
        "core_id": build,
        "error_bits": [23],
        "error_names": ["mte_biu_rdwr_resp"],
        "is_complete": True,
        "pc_start": start,
        "pc_current": start + 8 * build,
        "line_no": 2 * second + 1,
    }
    failure = {"device_id": chip, "stream_id": 2, "task_id": second + build, "line_no": 2 * second + 2}
    return [
        ("aic_errors", shared | core | columns),
        ("task_failures", shared | failure | {"kernel_name": f"{kernel}_{build:032x}_1"} | columns),
    ]


def tensor(values, op="op", role="output", case="c", **columns):
    if isinstance(values, list):
        values = np.array(values, np.float32)
    return [
        (
            "tensors",
            {"values": values, "op_name": op, "role": role, "case_name": case, "source": op or "dump", **columns},
        )
    ]


def operator(given, made, op="op", case="c"):
    return tensor(given, op, "input", case) + tensor(made, op, "output", case)


def launches(*cycles, case="c", cores=1):
    """One span, once for each number. A tuple gives each core its own length."""
    rows = []
    for core in range(cores):
        for launch, length in enumerate(cycles):
            entry = (launch + 1) * 10**7
            for index, cycle in enumerate((entry, entry + (length[core] if isinstance(length, tuple) else length))):
                stamp = {"desc_id": 70000 + index, "cycle": int(cycle), "entry_cycle": entry}
                where = {"core_type": "aiv", "core_id": core, "block_idx": core, "source": f"dump/core{core}.bin"}
                rows.append(("timestamps", {"case_name": case, "byte_offset": launch * 100 + index, **stamp, **where}))
    return rows


def memory(freed_mb, kept_mb=0, case="c", orphan=False):
    steps = [("alloc", 0x100, freed_mb), ("free", 0x100, None)]
    steps += [("alloc", 0x200, kept_mb)] * bool(kept_mb) + [("free", 0x300, None)] * orphan
    return [
        (
            "memory_events",
            {"case_name": case, "pid": 7, "event": event, "address": address, "line_no": line, "second": line}
            | {"size_bytes": size and int(size * MB)},
        )
        for line, (event, address, size) in enumerate(steps, 1)
    ]


def facts(**columns):
    return [("runs", columns)]


def session_of_histories(histories, **more):
    """Each history is a series of its own, whose runs are called `name:1`, `name:2`, ..."""
    tables, tensors = defaultdict(list), []
    for series_no, (name, nights) in enumerate(histories.items()):
        for number, night in enumerate(nights, 1):
            at = START + timedelta(days=number, minutes=series_no)
            run = {"run_id": f"{name}:{number}", "series": name, "started_at": at, "host": name}
            tables["runs"].append(run)
            for table, given in night:
                row = {"run_id": run["run_id"], **given}
                if "second" in row:
                    row.setdefault("logged_at", at.replace(tzinfo=None) + timedelta(seconds=row["second"]))
                    del row["second"]
                if table == "runs":
                    run |= row
                elif table == "tensors":
                    tensors.append(dumped(**row))
                else:
                    tables[table].append(row)
    return session_with(*tensors, keep_values=False, **tables, **more) if tensors else session_of(**tables, **more)
