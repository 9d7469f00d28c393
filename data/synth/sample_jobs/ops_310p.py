"""Some of the same tests on a 310P, of which only the log of GitHub Actions is kept."""

import random
from datetime import UTC

from synth import story
from synth.archives import write_files
from synth.results import Result
from synth.sample_jobs import Night
from synth.teams import services
from synth.teams.model import Job

_USUAL_SECONDS = {"add": 6.2, "matmul": 12.9, "mlp_block": 3.1, "softmax": 7.7}
_UNSUPPORTED = "NotImplementedError: Gelu has no bfloat16 kernel for this chip"


def write(night: Night) -> None:
    dice = random.Random(night.number)
    tests = [Result(name, duration_s=usual * dice.gauss(1, 0.02)) for name, usual in _USUAL_SECONDS.items()]
    job = Job("ops-310p", "310P3", "npu-ci-02", "pytest", "console", "github", tests, cann=night.cann)
    job.change("mlp_block", outcome="failed", message=_UNSUPPORTED)
    if night.number == story.TIME_LIMIT_NIGHT:
        job.ending = "timeout"
    console = services.console(job, job.tests, night.started_at.astimezone(UTC))
    write_files(night.folder / job.name, {"console.log": console.encode()})
