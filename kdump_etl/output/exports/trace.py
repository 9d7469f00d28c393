"""A run in the Trace Event format, which Perfetto and chrome://tracing open.

Each case has a process for its cores, with a track per core, one for each host process that logged, and one for
each profile, with a track per stream.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from kdump_etl.derive.session import Session
from kdump_etl.errors import KdumpError

Event = dict[str, Any]
_CHOSEN = "run_id = $run and case_name = coalesce($case, case_name)"

# Where the counter's rate is unknown, a tick is drawn as a microsecond.
_SPANS = f"""
select
    case_name, core_type, core_id, span, block_idx, launch_no, cycles, source, duration_us is null as is_in_ticks,
    (start_cycle::hugeint - min(start_cycle) over (partition by case_name)) / coalesce(mhz, 1) as ts,
    coalesce(duration_us, cycles) as dur
from spans
cross join (select internal.counter_mhz(soc) as mhz from runs where run_id = $run)
where {_CHOSEN}
order by case_name, core_type, core_id, start_cycle
"""

_HOST_EVENTS = f"""
with events as (
    select
        'launch' as kind, case_name, pid, logged_at, kernel_name as name, device_id, stream_id, task_id, source, line_no
    from launches where {_CHOSEN}
    union all by name
    select
        'fault' as kind, case_name, pid, logged_at, signature as name, device_id, stream_id, task_id, source, line_no,
        kernel_name, fault_id, is_first
    from faults where {_CHOSEN} and not is_stale
    union all by name
    select 'memory' as kind, case_name, pid, logged_at, live_bytes, line_no, step_no
    from live_memory where {_CHOSEN} and logged_at is not null
)
select
    * exclude (logged_at, step_no),
    logged_at::varchar as logged_at,
    -- A console may give a fault no time. It then stands after all that has one.
    coalesce(
        epoch_us(coalesce(events.logged_at, max(events.logged_at) over own) - min(events.logged_at) over own), 0
    ) as ts
from events
window own as (partition by case_name)
order by case_name, pid, ts, step_no, line_no
"""

# `msprof op` gives a launch no start, so those are laid end to end.
_KERNELS = f"""
select
    job, case_name, profile, rank, device_id, stream_id, task_id, step, name, op_type, task_type, input_shapes,
    input_dtypes, block_dim, wait_us, is_communication, source, line_no,
    coalesce(
        (start_ns - min(start_ns) over (partition by job, case_name)) / 1000,
        sum(duration_us) over (partition by part, profile order by source, line_no) - duration_us
    ) as ts,
    duration_us as dur
from kernel_times
where {_CHOSEN}
order by job, case_name, profile, ts
"""

_HOW_TO_RECORD = {
    "span": "no spans: call PrintTimeStamp in the kernel, and set ASCEND_DUMP_PATH",
    "launch": "no launches: they are logged with ASCEND_GLOBAL_LOG_LEVEL=1",
    "memory": "no live memory: it is logged with ASCEND_GLOBAL_LOG_LEVEL=1",
    "kernel": "no profiled kernels: keep the tables of torch_npu.profiler or msprof",
}


class Trace:
    """The events of one run, or of one of its cases."""

    def __init__(self, session: Session, run_id: str, case_name: str | None) -> None:
        self._session, self._chosen = session, {"run": run_id, "case": case_name}
        self._processes: dict[str, int] = {}
        self._tracks: dict[tuple[int, str], int] = {}
        self._counts: Counter[str] = Counter()
        self._is_in_ticks = False
        known = f"from files where {_CHOSEN} union all by name from cases where {_CHOSEN}"
        if case_name is not None and not session.rows(f"select 1 from ({known}) limit 1", self._chosen):
            raise KdumpError(f"run {run_id!r} has no case {case_name!r}")

    @property
    def notes(self) -> list[str]:
        """What a reader of the written trace should know."""
        notes = [note for kind, note in _HOW_TO_RECORD.items() if not self._counts[kind]]
        if self._is_in_ticks:
            notes.append(
                "the rate of the chip's counter is unknown, so one tick is drawn as 1 us; name the chip with `kdump "
                "runs set --soc`"
            )
        return notes

    def write(self, file: IO[str]) -> None:
        file.write(f'{{"displayTimeUnit": "ns", "otherData": {json.dumps(self._chosen)}, "traceEvents": [')
        for index, event in enumerate(chain(self._span_events(), self._host_events(), self._kernel_events())):
            file.write((",\n" if index else "\n") + json.dumps(event, separators=(",", ":")))
        file.write("\n]}\n")

    def _rows(self, query: str) -> Iterator[dict[str, Any]]:
        for batch in self._session.sql(query, self._chosen).to_arrow_reader(8192):
            yield from batch.to_pylist()

    def _span_events(self) -> Iterator[Event]:
        for row in self._rows(_SPANS):
            self._is_in_ticks |= row["is_in_ticks"]
            process = f"{row['case_name'] or 'run'}: cores" + " (a tick is drawn as 1 us)" * row["is_in_ticks"]
            event = {"ph": "X", "cat": "span", "name": row["span"], "ts": row["ts"], "dur": row["dur"]}
            args = _known(row, "block_idx", "launch_no", "cycles", "source")
            yield from self._placed(event | {"args": args}, process, _core_track(row))

    def _host_events(self) -> Iterator[Event]:
        for row in self._rows(_HOST_EVENTS):
            process = f"{row['case_name'] or 'run'}: host" + ("" if row["pid"] is None else f" pid {row['pid']}")
            event = {"cat": row["kind"], "ts": row["ts"]}
            if row["kind"] == "memory":
                event |= {"ph": "C", "name": "live device memory", "args": {"bytes": row["live_bytes"]}}
                yield from self._placed(event, process, None)
                continue
            args = _known(row, "kernel_name", "device_id", "stream_id", "task_id", "logged_at", "source", "line_no")
            event |= {
                "ph": "i",
                "s": "t",
                "name": row["name"] or "launch",
                "args": args | _known(row, "fault_id", "is_first"),
            }
            yield from self._placed(
                event, process, "faults" if row["kind"] == "fault" else _stream_track(row) or "launches"
            )

    def _kernel_events(self) -> Iterator[Event]:
        for row in self._rows(_KERNELS):
            rank = "" if row["rank"] is None else f" of rank {row['rank']}"
            process = f"{row['case_name'] or row['job'] or 'run'}: profile{rank} {row['profile']}".rstrip()
            event = {"ph": "X", "cat": "kernel", "name": row["name"], "ts": row["ts"], "dur": row["dur"]}
            args = _known(row, "step", "task_id", "op_type", "task_type", "input_shapes", "input_dtypes", "block_dim")
            track = "collectives" if row["is_communication"] else _stream_track(row) or "kernels"
            yield from self._placed(
                event | {"args": args | _known(row, "wait_us", "source", "line_no")}, process, track
            )

    def _placed(self, event: Event, process: str, track: str | None) -> Iterator[Event]:
        """The event with the numbers of its process and track, after the events that name those that are new."""
        self._counts[event["cat"]] += 1
        if process not in self._processes:
            self._processes[process] = len(self._processes) + 1
            yield {"ph": "M", "name": "process_name", "pid": self._processes[process], "args": {"name": process}}
        pid = self._processes[process]
        if track is not None and (pid, track) not in self._tracks:
            self._tracks[pid, track] = tid = len(self._tracks) + 1
            yield {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": track}}
        yield event | {"pid": pid, "tid": self._tracks.get((pid, track or ""), 0)}


def _stream_track(row: dict[str, Any]) -> str:
    return " ".join(f"{name[:-3]} {value}" for name, value in _known(row, "device_id", "stream_id").items())


def _core_track(span: dict[str, Any]) -> str:
    """Spans on one track must not overlap, so those of an unknown core get a track for each launch."""
    if span["core_id"] is not None:
        return f"{span['core_type']} {span['core_id']}"
    if span["block_idx"] is not None:
        return f"{span['core_type']} block {span['block_idx']}"
    return f"unknown core, launch {span['launch_no']}"


def _known(row: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: row[name] for name in names if row[name] is not None}
