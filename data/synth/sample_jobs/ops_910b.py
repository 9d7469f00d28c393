"""The operator suite on a 910B, with all that its tests leave: reports, logs and dumps."""

from datetime import timedelta

import numpy as np

from synth import results
from synth.archives import write_files
from synth.sample_jobs import Night
from synth.suite import TESTS, Ending, Job

HOST, SOC = "npu-ci-01", "910B3"


def write(night: Night) -> None:
    random, folder, clock = np.random.default_rng([night.number, 910]), night.folder / "ops-910b", night.started_at
    pid = int(random.integers(20_000, 900_000))
    ended = []
    for number, (name, (test, usual_seconds)) in enumerate(TESTS.items()):
        pid += int(random.integers(40, 400))
        own_random = np.random.default_rng([night.number, number])
        job = Job(night.number, folder / name, clock + timedelta(seconds=2), pid, own_random)
        ended.append(_result(name, test(job), round(job.jitter(usual_seconds, 0.03), 2)))
        clock += timedelta(seconds=ended[-1].duration_s)
    texts = {
        "junit.xml": results.junit(ended, host=HOST),
        "console.log": results.environment(cann=night.cann, soc=SOC) + results.console(ended),
        "results.csv": results.csv_text(ended),
    }
    write_files(folder, {name: text.encode() for name, text in texts.items()})


def _result(name: str, ending: Ending, duration_s: float) -> results.Result:
    message, _, traceback = ending.error.partition("\n")
    return results.Result(
        f"tests/test_ops.py::test_{name}",
        "passed" if ending.passed else "failed",
        duration_s,
        message,
        retries=ending.retries,
        traceback=traceback,
        timings={} if ending.kernel_us is None else {"kernel_us": round(ending.kernel_us, 2)},
    )
