"""Generated nights on which a few causes make many tests fail, with the tests that each cause truly took down.

A series has two good nights, two bad ones with the same causes, and a good one again.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from synth import kernel, results
from synth.logs import Fault, HostLog, console_fault, console_oom
from synth.rank_failures import write_job
from synth.results import Result

NIGHTS, BAD_NIGHTS = 5, (2, 3)
_FIRST_NIGHT = datetime(2026, 3, 1, 2)
_TEST_JOBS = ("ops-910b", "models-910b", "graph-910b")
_WORDS = (
    "gather",
    "softmax",
    "conv",
    "rope",
    "topk",
    "cumsum",
    "scatter",
    "embed",
    "dropout",
    "argsort",
    "pool",
    "erf",
)
_DEVICE_ERROR = "RuntimeError: NPU function error: aclrtSynchronizeStream(stream), error code is 507035"
#: A job and a test in it.
Test = tuple[str, str]


@dataclass
class _Night:
    root: Path
    at: datetime
    rng: random.Random
    is_bad: bool
    #: By job and test id.
    results: dict[str, dict[str, Result]]
    #: Jobs whose console stops with no result.
    cut_jobs: set[str] = field(default_factory=set)

    def fail(self, test: Test, message: str, traceback: str = "", outcome: str = "failed") -> None:
        self.results[test[0]][test[1]] = Result(test[1], outcome, message=message, traceback=traceback)

    def folder(self, test: Test) -> Path:
        return self.root / test[0] / test[1].rpartition("::")[2]

    def fault(self, test: Test, fault: Fault) -> None:
        """In the test's own log folder, or only in its report."""
        pid, at = self.rng.randrange(1000, 4_000_000), self.at + timedelta(seconds=self.rng.randrange(60, 3600))
        if self.rng.random() < 0.5:
            HostLog(pid, at).fault(fault).write(self.folder(test) / "log")
            self.fail(test, _DEVICE_ERROR)
        else:
            self.fail(test, _DEVICE_ERROR, console_fault(fault, pid, at))


@dataclass(frozen=True)
class Cause:
    """`word` tells it from another cause of its kind."""

    kind: str
    word: str
    number: int
    tests: tuple[Test, ...]


@dataclass(frozen=True)
class Series:
    run_ids: list[str]
    causes: list[Cause]


Effect = Callable[[_Night, Cause], None]


def _import_error(night: _Night, cause: Cause) -> None:
    for test in cause.tests:
        night.fail(test, f"ModuleNotFoundError: No module named 'kernels.{cause.word}'", outcome="error")


def _assertion(night: _Night, cause: Cause) -> None:
    for test in cause.tests:
        night.fail(test, f"AssertionError: {cause.word} differs from its reference by {night.rng.random():.4f}")


def _rejected_argument(night: _Night, cause: Cause) -> None:
    """Operators that share one error code."""
    for test in cause.tests:
        pid = night.rng.randrange(1000, 99999)
        block = (
            f"EZ1001: [PID: {pid}] {night.at:%Y-%m-%d-%H:%M:%S}.100.200 self not implemented for DT_BFLOAT16, should"
            " be in dtype support list [DT_FLOAT,DT_FLOAT16,]."
        )
        message = f"RuntimeError: call aclnn{cause.word.title()} failed, detail:{block}"
        night.fail(test, message)


def _out_of_memory(night: _Night, cause: Cause) -> None:
    for test in cause.tests:
        night.fail(test, console_oom(night.rng.randrange(1, 900) << 20, night.rng.randrange(8)).strip())


def _kernel_fault(night: _Night, cause: Cause) -> None:
    """On cards of its own, in turn, so that none looks bad."""
    name = f"{cause.word.title()}_{night.rng.getrandbits(128):032x}_high_performance_0"
    for number, test in enumerate(cause.tests):
        card = number % 4
        night.fault(test, Fault(name, chip_id=card, device_id=card, task_id=night.rng.randrange(60000)))


def _unnamed_kernel(night: _Night, cause: Cause) -> None:
    for number, test in enumerate(cause.tests):
        card, task_id = number % 4, night.rng.randrange(60000)
        offset, kernel_hash = 0x400 + 0x140 * cause.number, 0x1D2C3B4A0000 + cause.number
        fault = Fault("", chip_id=card, device_id=card, task_id=task_id, pc_offset=offset, kernel_hash=kernel_hash)
        night.fault(test, fault)


def _bad_card(night: _Night, cause: Cause) -> None:
    """Other kernels fail on it each night."""
    for test in cause.tests:
        name = f"Fused{_letters(night.rng.getrandbits(32))}_{night.rng.getrandbits(128):032x}_high_performance_0"
        night.fault(test, Fault(name, chip_id=5, device_id=5, task_id=night.rng.randrange(60000)))


def _nan(night: _Night, cause: Cause) -> None:
    """The dump is there on good nights too."""
    values = np.arange(16, dtype=np.float32)
    if night.is_bad:
        values[3] = np.nan
        night.fail(cause.tests[0], "AssertionError: Tensor-likes are not close!")
    path = night.folder(cause.tests[0]) / "dump" / kernel.fifo_name("aiv", 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(kernel.fifo_file([kernel.Tensor(values)]))


def _lost_job(night: _Night, cause: Cause) -> None:
    del night.results[cause.tests[0][0]]


def _dead_job(night: _Night, cause: Cause) -> None:
    night.cut_jobs.add(cause.tests[0][0])


def _silent_rank(night: _Night, cause: Cause) -> None:
    scenario = "silent_rank" if cause.number % 2 else "link_chain"
    write_job(night.folder(cause.tests[0]), scenario, seed=cause.number, size=8, start=night.at + timedelta(hours=9))
    night.fail(cause.tests[0], "subprocess.CalledProcessError: Command 'torchrun' returned non-zero exit status 1.")


#: Each kind of cause, the fewest and most tests that it takes down, and how many of its kind one night can have.
KINDS: dict[str, tuple[Effect, int, int, int]] = {
    "import_error": (_import_error, 5, 200, 2),
    "assertion": (_assertion, 1, 200, 3),
    "rejected_argument": (_rejected_argument, 1, 60, 2),
    "out_of_memory": (_out_of_memory, 1, 40, 1),
    "kernel_fault": (_kernel_fault, 2, 12, 2),
    "unnamed_kernel": (_unnamed_kernel, 2, 6, 2),
    "bad_card": (_bad_card, 3, 12, 1),
    "nan": (_nan, 1, 1, 2),
    "silent_rank": (_silent_rank, 1, 1, 1),
    "lost_job": (_lost_job, 0, 0, 1),
    "dead_job": (_dead_job, 0, 0, 1),
}


def _letters(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def _tests_of(job: str, count: int) -> list[Test]:
    return [(job, f"tests/test_{_WORDS[number % 12]}.py::test_{job[0]}_{_letters(number)}") for number in range(count)]


def write_series(
    drop: Path, name: str, *, seed: int, tests: int = 600, kinds: list[str] | None = None, most_tests: int | None = None
) -> Series:
    """Write the runs `name-0` to `name-4`. The seed chooses one to five causes, unless `kinds` names them."""
    rng = random.Random(seed)
    choices = [kind for kind, (*_, copies) in KINDS.items() for _ in range(copies)]
    kinds = kinds or rng.sample(choices, rng.randint(1, 5))
    own_jobs = {"lost_job": _tests_of("serving-910b", 30), "dead_job": _tests_of("lora-910b", 30)}
    free = [test for job in _TEST_JOBS for test in _tests_of(job, tests // len(_TEST_JOBS))]
    suite = [*free, *own_jobs["lost_job"], *own_jobs["dead_job"]]
    rng.shuffle(free)
    causes = []
    for number, (kind, word) in enumerate(zip(kinds, rng.sample(_WORDS, len(kinds)), strict=True)):
        _, least, most, _ = KINDS[kind]
        count = most_tests or min(rng.randint(least, most), max(least, tests // len(kinds)))
        taken = own_jobs.get(kind) or [free.pop() for _ in range(count)]
        causes.append(Cause(kind, word, number, tuple(taken)))

    series = Series([f"{name}-{number}" for number in range(NIGHTS)], causes)
    for number, run_id in enumerate(series.run_ids):
        night = _Night(drop / run_id, _FIRST_NIGHT + timedelta(days=number), rng, number in BAD_NIGHTS, {})
        for job, test_id in suite:
            night.results.setdefault(job, {})[test_id] = Result(test_id)
        for cause in causes:
            if night.is_bad or cause.kind == "nan":
                KINDS[cause.kind][0](night, cause)
        _write(night, name)
    return series


def _write(night: _Night, suite: str) -> None:
    files = {"run.toml": f'suite = "{suite}"\nhost = "{suite}-npu"\nstarted_at = {night.at.isoformat()}Z\n'}
    for job, by_id in night.results.items():
        found = list(by_id.values())
        if job in night.cut_jobs:
            files[f"{job}/console.log"] = "".join(results.console(found).splitlines(keepends=True)[:13])
        elif job in ("ops-910b", "graph-910b"):
            files[f"{job}/junit.xml"] = results.junit(found)
        else:
            files[f"{job}/console.log"] = results.console(found)
    for name, text in files.items():
        (night.root / name).parent.mkdir(parents=True, exist_ok=True)
        (night.root / name).write_text(text, encoding="utf-8")
