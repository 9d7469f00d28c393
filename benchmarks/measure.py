"""The time and memory of a whole process, with all that it starts."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

Command = Sequence[str | Path]
#: A command that takes longer than this is run once.
_LONG_S = 30


@dataclass(frozen=True)
class Cost:
    seconds: float
    #: Peak of anonymous memory over all its processes. Mapped inputs are not heap: the system can drop them.
    heap_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.heap_bytes / 1e6:,.0f} MB"


def kdump(*arguments: str | Path) -> Command:
    return [sys.executable, "-m", "kdump_etl", *arguments]


def measure(
    command: Command,
    *,
    repeats: int = 1,
    before: Callable[[], object] = lambda: None,
    env: dict[str, str] | None = None,
) -> Cost:
    """The median time and the highest peak."""
    costs: list[Cost] = []
    while len(costs) < repeats and not (costs and costs[0].seconds > _LONG_S):
        before()
        os.sync()  # Or this command would wait for the writes of the last.
        costs.append(_once(command, env or {}))
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.heap_bytes for cost in costs))


def _once(command: Command, env: dict[str, str]) -> Cost:
    peaks, ended = [0], threading.Event()

    def watch(process: psutil.Process) -> None:
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                sizes = [member.memory_info() for member in (process, *process.children(recursive=True))]
                peaks.append(sum(size.rss - size.shared for size in sizes))

    with tempfile.TemporaryFile("w+", errors="replace") as said:
        started = time.perf_counter()
        # Not the null device: grep stops at its first match when it writes there.
        with subprocess.Popen(command, stdout=said, stderr=said, env=os.environ | env) as process:
            threading.Thread(target=watch, args=(psutil.Process(process.pid),), daemon=True).start()
        seconds = time.perf_counter() - started
        ended.set()
        said.seek(0)
        # 1 is the answer of a gate that found something, and of a grep that found nothing.
        if process.returncode not in (0, 1) or (process.returncode and "Traceback" in said.read()):
            said.seek(0)
            raise click.ClickException(f"{command} ended with {process.returncode}: {said.read()[-2000:]}")
    return Cost(seconds, max(peaks))
