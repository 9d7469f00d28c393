"""A job's whole console, as a CI service or a bare script keeps it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from synth import results
from synth.results import Result
from synth.teams import runners
from synth.teams.model import Job

_OPENINGS = {
    "github": ("Current runner version: '2.330.0'", "Machine name: '{host}'", "##[group]Run ./nightly.sh"),
    "gitlab": ("Running with gitlab-runner 18.1.0 (0a1b2c3d)", "Running on {host}...", "$ ./nightly.sh"),
    "jenkins": ("[Pipeline] Start of Pipeline", "Running on {host} in /opt/nightly", "+ ./nightly.sh"),
    "": ("HOSTNAME={host}",),
}
_STAMPS = {
    "github": "%Y-%m-%dT%H:%M:%S.1000000Z ",
    "gitlab": "%Y-%m-%dT%H:%M:%S.100000Z 01O ",
    "jenkins": "[%Y-%m-%dT%H:%M:%S.100Z] ",
}
_LATER_STEPS = {"github": "##[group]Run ./soak.sh", "gitlab": "$ ./soak.sh", "jenkins": "+ ./soak.sh"}
_CLEAN_UP = "Cleaning up orphan processes"
_SUCCESSES = {"github": (_CLEAN_UP,), "gitlab": ("Job succeeded",), "jenkins": ("Finished: SUCCESS",), "": ()}
_FAILURES = {
    "github": ("##[error]Process completed with exit code {status}.", _CLEAN_UP),
    "gitlab": ("ERROR: Job failed: exit code {status}",),
    "jenkins": ("ERROR: script returned exit code {status}", "Finished: FAILURE"),
    "": (),
}
_STOPS = {
    ("timeout", "github"): ("##[error]The action 'Soak' has timed out after 90 minutes.", _CLEAN_UP),
    ("timeout", "gitlab"): ("ERROR: Job failed: execution took longer than 1h30m0s seconds",),
    ("timeout", "jenkins"): (
        "Cancelling nested steps due to timeout",
        "Timeout has been exceeded",
        "Finished: ABORTED",
    ),
    ("cancelled", "github"): ("##[error]The operation was canceled.", _CLEAN_UP),
    ("cancelled", "gitlab"): ("ERROR: Job failed: canceled",),
    ("cancelled", "jenkins"): ("Aborted by admin", "Finished: ABORTED"),
}
#: What the shell says after the tests, and the script's exit status if that changes it.
_SHELL = {
    "crash": ("nightly.sh: line 9:   412 Segmentation fault      (core dumped) ./run_tests", 139),
    "out_of_memory": ("nightly.sh: line 9:   412 Killed                  ./run_tests", 137),
    "server_stopped": ("nightly.sh: line 12:   398 Killed                  vllm serve tiny-chat", None),
}


def console(job: Job, tests: Sequence[Result], at: datetime) -> str:
    lines = [line.format(host=job.host) for line in _OPENINGS[job.service]]
    lines += results.environment(cann=job.cann, soc=job.soc).splitlines()
    lines += [*runners.console(job, tests), *_end(job, runners.exit_status(job, tests))]
    stamp = _STAMPS.get(job.service, "")
    return "".join(f"{(at + timedelta(seconds=index)).strftime(stamp)}{line}\n" for index, line in enumerate(lines))


def _end(job: Job, status: int) -> list[str]:
    if job.ending in ("in_a_test", "before_totals"):
        return []
    if job.ending in ("timeout", "cancelled"):
        return [_LATER_STEPS[job.service], *_STOPS[job.ending, job.service]]
    lines = []
    if job.ending == "later_step_fails":
        lines = [_FAILURES["github"][0].format(status=status)] if status and job.service == "github" else []
        lines, status = [*lines, _LATER_STEPS[job.service], "soak: the server did not answer"], 1
    elif job.ending in _SHELL:
        lines, status = [_SHELL[job.ending][0]], _SHELL[job.ending][1] or status
    return [*lines, *(line.format(status=status) for line in (_FAILURES if status else _SUCCESSES)[job.service])]
