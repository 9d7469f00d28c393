"""Inputs and a server for the tests of report and dashboard."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from synth import kernel, logs, results

NIGHTLIES = Path(__file__).resolve().parents[2] / "data" / "nightlies"

SCRIPT = "<script>window.ran=1</script>"
IMAGE = "<img src=missing onerror=window.ran=1>"
MARKDOWN = "![a](missing) | `b` **c** ```"
FORMULA = "=cmd()"
AWKWARD_RUN = "2026-01-02 <b>it's&"


def write_awkward_runs(root):
    """Two nights whose every name is markup of some kind. The second breaks. Returns their folders."""
    folders = [root / "2026-01-01", root / AWKWARD_RUN]
    for is_broken, folder in enumerate(folders):
        (folder / IMAGE).mkdir(parents=True)
        (folder / "run.toml").write_text(f"suite = '{SCRIPT}'\nlabels = {{ '{IMAGE}' = '{MARKDOWN}' }}\n")
        prints = kernel.fifo_file([kernel.Print(FORMULA), kernel.Print(SCRIPT)])
        (folder / IMAGE / kernel.fifo_name("aiv", 0)).write_bytes(prints)
        outcome = "failed" if is_broken else "passed"
        tests = [results.Result(name, outcome, message=f"{SCRIPT} {MARKDOWN}") for name in (MARKDOWN, FORMULA)]
        (folder / "junit.xml").write_text(results.junit(tests))
        if is_broken:
            logs.HostLog(7, datetime(2026, 1, 2, 3)).fault(logs.Fault(SCRIPT)).write(folder / IMAGE / "ascend" / "log")
    return folders


@contextmanager
def dashboard(*arguments, cwd=None):
    """Run `kdump dashboard`, and give the process and the address that it printed."""
    command = [
        sys.executable,
        "-u",
        "-m",
        "kdump_etl",
        "dashboard",
        "--no-browser",
        "--port",
        "0",
        *map(str, arguments),
    ]
    with subprocess.Popen(
        command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, encoding="utf-8"
    ) as process:
        try:
            addresses = (re.search(r"http://[\w.:/?=-]+", line) for line in process.stdout)
            yield process, next(filter(None, addresses))[0]
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()
