"""A training test on four ranks. On a bad night one rank hangs on the host, and the others time out waiting for it."""

import random
from datetime import timedelta

from synth import results, story
from synth.archives import tar_gz, write_files
from synth.cluster import EXEC_LIMIT_S, Cluster
from synth.sample_jobs import Night

_TEST = "tests/test_train.py::test_four_ranks"
_SILENT_RANK = 2


def write(night: Night) -> None:
    rng = random.Random(night.number)
    job = Cluster(rng, 4, night.started_at.replace(tzinfo=None) + timedelta(minutes=3))
    job.create(job.world, 5)
    result = results.Result(_TEST, duration_s=round(rng.uniform(236, 244), 2))
    if night.number == story.SILENT_RANK_NIGHT:
        for rank in job.ranks:
            if rank.rank != _SILENT_RANK:
                job.notify_timeout(job.world, rank, 130 + EXEC_LIMIT_S + rng.random())
        message = "subprocess.CalledProcessError: Command 'torchrun' returned non-zero exit status 1."
        result = results.Result(_TEST, "failed", 1981.4, message)
    files = {f"four_ranks/ascend/log/{name.partition('/')[2]}": text.encode() for name, text in job.logs().items()}
    files["console.log"] = results.console([result]).encode()
    files["run.toml"] = b'host = "npu-ci-03"\nsoc = "910B3"\n'
    write_files(night.folder, {"train-910b.tar.gz": tar_gz(files)})
