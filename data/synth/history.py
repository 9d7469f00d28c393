"""Generated histories of a nightly suite, as input files: incidents planted among the traps that fool a gate.

    history = write_history(drop, seed=1, nights=60, cases=24)

Cases come in four styles: kernel dumps with timestamps, operator dumps, INFO logs with allocations, and results alone.
The traps: random inputs, masks of -Inf, rounding jitter, blocks that move between cores, timing noise with outliers,
flaky and skipped cases, nights that never ran, logs that rolled over, stale logs, and faults whose hash and offset
change every night.
"""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synth import kernel, operator, results
from synth.logs import Fault, HostLog

FIRST_NIGHT = datetime(2026, 1, 1, 2)
STYLES = ("kernel", "operator", "memory", "plain")
_STYLES_OF_KIND = {
    "case_failed": STYLES,
    "case_missing": STYLES,
    "new_fault": STYLES,
    "new_nonfinite": ("kernel", "operator"),
    "tensor_drift": ("kernel", "operator"),
    "slower": ("kernel", "plain"),
    "memory_growth": ("memory",),
}
#: Runs that must pass before the first incident, and between two incidents of a case.
_QUIET_RUNS = 5


@dataclass(frozen=True)
class Noise:
    """What timings suffer. An outlier is anything from `least_outlier` to `most_outlier` times the true time."""

    spread: float = 0.03
    #: Launches that a kernel case times each night, and the share of them that are outliers.
    launches: int = 4
    launch_outliers: float = 0.03
    #: The share of outliers among times that have one sample a night: test durations and the CSV's column.
    lone_outliers: float = 0.0
    least_outlier: float = 1.2
    most_outlier: float = 10.0


@dataclass(frozen=True)
class Incident:
    kind: str
    case_name: str
    #: Positions in `History.run_ids`.
    runs: range
    #: Of a slowdown or a growth, as a factor; of a drift, as a share of each value.
    size: float


@dataclass
class History:
    run_ids: list[str]
    incidents: list[Incident] = field(default_factory=list)


@dataclass(frozen=True)
class _Case:
    number: int
    #: How often a first attempt fails for no reason, and whether it is then tried again.
    flakiness: float
    retries: bool

    @property
    def style(self) -> str:
        return STYLES[self.number % len(STYLES)]

    @property
    def name(self) -> str:
        return f"test_{self.style}_{self.number:03}"

    @property
    def has_random_inputs(self) -> bool:
        return self.number % 12 == 5


def write_history(
    drop: Path, *, seed: int = 0, nights: int = 60, cases: int = 24, noise: Noise | None = None, incidents: int = 2
) -> History:
    """Write a folder for each night. There are `incidents` of each kind for every 60 nights, as far as they fit."""
    random = np.random.default_rng(seed)
    days = [FIRST_NIGHT + timedelta(days=day) for day in range(nights) if random.random() > 0.05]
    suite = [_Case(number, 0.25 * (number in (3, 7)), number == 3) for number in range(cases)]
    history = History([f"{day:%Y-%m-%d}" for day in days])
    for kind in list(_STYLES_OF_KIND) * math.ceil(incidents * nights / 60):
        _plant(history, kind, suite, random)

    last_fault_logs: list[tuple[_Case, HostLog]] = []
    for run_no, day in enumerate(days):
        night = _Night(drop / history.run_ids[run_no], day, random, noise or Noise())
        for case, log in last_fault_logs:  # The job did not clear its log folder.
            if not _active(history, case, run_no, "case_missing"):
                log.write(night.root / case.name / "log")
        for case in suite:
            night.run(case, _active(history, case, run_no), run_no)
        night.write_results()
        last_fault_logs = night.fault_logs
    return history


def _plant(history: History, kind: str, suite: list[_Case], random: np.random.Generator) -> None:
    """Find a case and a stretch of runs that no other incident is near. A fault is fixed, and then comes back."""
    fitting = [
        case
        for case in suite
        if case.style in _STYLES_OF_KIND[kind] and not case.flakiness
        if not (kind == "tensor_drift" and case.has_random_inputs)
    ]
    for _ in range(50 if fitting and len(history.run_ids) > _QUIET_RUNS else 0):
        case = fitting[random.integers(len(fitting))]
        start = int(random.integers(_QUIET_RUNS, len(history.run_ids)))
        runs = range(start, start + int(random.integers(2, 15 if kind in ("slower", "tensor_drift") else 5)))
        size = 10 ** random.uniform(-2, -0.5) if kind == "tensor_drift" else 1.2 + 0.8 * random.random() ** 2
        planted = [Incident(kind, case.name, runs, size)]
        if kind == "new_fault":
            back = runs.stop + int(random.integers(1, 6))
            planted.append(Incident("fault_back", case.name, range(back, back + 2), size))
        others = [other for other in history.incidents if other.case_name == case.name]
        if not any(
            other.kind == kind == "new_fault"
            or (other.runs.start < planted[-1].runs.stop + _QUIET_RUNS and start < other.runs.stop + _QUIET_RUNS)
            for other in others
        ):
            history.incidents += [incident for incident in planted if incident.runs.start < len(history.run_ids)]
            return


def _active(history: History, case: _Case, run_no: int, kind: str | None = None) -> Incident | None:
    here = (item for item in history.incidents if item.case_name == case.name and run_no in item.runs)
    return next((item for item in here if kind in (None, item.kind)), None)


class _Night:
    def __init__(self, root: Path, at: datetime, random: np.random.Generator, noise: Noise) -> None:
        self.root, self.at, self.random, self.noise = root, at, random, noise
        self.fault_logs: list[tuple[_Case, HostLog]] = []
        self.results: list[results.Result] = []
        self.columns: list[results.Result] = []

    def run(self, case: _Case, incident: Incident | None, run_no: int) -> None:
        effect = {incident.kind: incident.size} if incident else {}
        if "case_missing" in effect:
            return
        if not incident and self.random.random() < 0.01:
            self.results.append(results.Result(case.name, "skipped"))
            return
        self.at += timedelta(seconds=30)
        if effect.keys() & {"new_fault", "fault_back"}:
            self._fault(case, run_no)
        elif case.style == "kernel":
            self._kernel_dumps(case, effect)
        elif case.style == "operator":
            self._operator_dumps(case, effect)
        elif case.style == "memory":
            self._allocations(case, effect.get("memory_growth", 1), may_roll_over=not incident)
        self._result(case, effect)

    def write_results(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        (self.root / "junit.xml").write_text(results.junit(self.results), encoding="utf-8")
        if self.columns:
            (self.root / "results.csv").write_text(results.csv_text(self.columns), encoding="utf-8")

    def _time(self, usual: float, outliers: float) -> float:
        factor = 1 + self.random.normal(0, self.noise.spread)
        if self.random.random() < outliers:
            factor *= math.exp(self.random.uniform(*np.log([self.noise.least_outlier, self.noise.most_outlier])))
        return usual * factor

    def _result(self, case: _Case, effect: dict[str, float]) -> None:
        """Half the plain cases have a timing column in the CSV; the other half have only their duration."""
        slowdown = effect.get("slower", 1) if case.style == "plain" else 1
        flips = self.random.random() < case.flakiness
        fails = effect.keys() & {"case_failed", "new_fault", "fault_back"} or (flips and not case.retries)
        outcome = "failed" if fails else "passed"
        if case.number % 16 == 11:
            time = self._time(40 * slowdown, self.noise.lone_outliers)
            self.columns.append(results.Result(case.name, outcome, timings={"dyn_perf_us": round(time, 2)}))
        else:
            seconds = self._time((2 + case.number % 9) * slowdown, self.noise.lone_outliers)
            self.results.append(results.Result(case.name, outcome, seconds, retries=int(flips and case.retries)))

    def _fault(self, case: _Case, run_no: int) -> None:
        draw = self.random.integers
        fault = Fault(
            f"Op{case.number}_{self.random.bytes(16).hex()}_{draw(9)}",
            cores=[int(core) for core in self.random.choice(40, draw(1, 5), replace=False)],
            task_id=int(draw(1, 60000)),
            pc_offset=int(draw(0x100, 0x800)) * 4,
            kernel_hash=int(draw(1 << 62)),
        )
        log = HostLog(1000 + run_no * 200 + case.number, self.at).fault(fault)
        log.write(self.root / case.name / "log")
        self.fault_logs.append((case, log))

    def _output(self, steady: NDArray[Any], effect: dict[str, float]) -> NDArray[Any]:
        """A drift scales the values, or, if it is large, only moves some of them to other places."""
        values, drift = steady.copy(), effect.get("tensor_drift", 0)
        if drift > 0.1:
            values[:16] = values[:16][::-1]
        else:
            values *= 1 + drift
        if "new_nonfinite" in effect:
            values[self.random.integers(values.size)] = np.nan if effect["new_nonfinite"] > 1.3 else np.inf
        return values

    def _kernel_dumps(self, case: _Case, effect: dict[str, float]) -> None:
        steady = np.random.default_rng(case.number).normal(size=(2, 64)).astype(np.float32)
        mask = np.where(np.arange(32) % 3, 0, -np.inf).astype(np.float32)
        usual = (4000 + 100 * case.number) * effect.get("slower", 1)
        lengths = [self._time(usual, self.noise.launch_outliers) for _ in range(self.noise.launches)]
        folder = self.root / case.name / "dump" / f"{self.at:%Y%m%d%H%M%S}"
        folder.mkdir(parents=True)
        for block, core in enumerate(self.random.choice(40, 2, replace=False).tolist()):
            records: list[kernel.Record] = []
            for launch, length in enumerate(lengths):
                cycles = round(length * self.random.normal(1, 0.005))
                records += kernel.launch({70000: 50, 70001: cycles}, 10**9 + launch * 10**7, block=block)
            tensors = (self.random.normal(size=64).astype(np.float32), mask, self._output(steady[block], effect))
            records += [kernel.Tensor(values, desc, block=block) for desc, values in enumerate(tensors)]
            data = kernel.fifo_header("aiv", core) + b"".join(map(kernel.encode, records))
            (folder / kernel.fifo_name("aiv", core)).write_bytes(data)

    def _operator_dumps(self, case: _Case, effect: dict[str, float]) -> None:
        source = self.random if case.has_random_inputs else np.random.default_rng(case.number)
        given = source.normal(size=256).astype(np.float16)
        made = self._output(given * 2, effect)
        wobble = self.random.integers(made.size)  # Atomic additions round differently from night to night.
        made[wobble] = np.nextafter(made[wobble], 0)
        folder = operator.dump_folder(self.root / case.name / "dump", at=self.at)
        task = int(self.random.integers(1, 60000))
        operator.write_dump(folder, "Mul", "scale", [given], [made], task_id=task, at=self.at)
        later = self.at + timedelta(milliseconds=2)
        operator.write_dump(folder, "Add", "shift", [made], [made + 1], task_id=task + 1, at=later)

    def _allocations(self, case: _Case, growth: float, *, may_roll_over: bool) -> None:
        """A small growth raises the peak; a large one is a block that is never freed."""
        log = HostLog(int(self.random.integers(1000, 60000)), self.at)
        sizes = [round((64 + case.number) * 2**20 * self.random.normal(1, 0.01)) for _ in range(3)]
        blocks = {0x12C0_0000_0000 + (n << 32): round(size * min(growth, 1.4)) for n, size in enumerate(sizes)}
        for address, size in blocks.items():
            log.alloc(address, size)
        for address in list(blocks)[growth > 1.4 :]:
            log.free(address)
        if may_roll_over and self.random.random() < 0.05:
            del log.lines[0]
        log.write(self.root / case.name / "log")
