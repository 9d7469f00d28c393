"""Real processes for the flow's tests, on this machine's loopback alone."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx


def environment(home, **settings):
    """That of a user who never ran Prefect."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "KDUMP_"))}
    return {**plain, "PREFECT_HOME": str(home), **settings}


def python(*arguments):
    return [sys.executable, *map(str, arguments)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=180):
    """The first true value that `check` gives. The limit is only there to end a test that hangs."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := check():
                return value
        time.sleep(0.1)
    raise AssertionError("it never happened")


@contextmanager
def running(command, env, log):
    with log.open("w") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class PrefectServer:
    def __init__(self, home, port):
        self.url = f"http://127.0.0.1:{port}/api"
        self.env = environment(home, PREFECT_API_URL=self.url)
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def find(self, what, **filters):
        return self.http.post(f"/{what}/filter", json=filters).raise_for_status().json()

    def flow_runs(self, **flow_run_filter):
        return self.find("flow_runs", flow_runs=flow_run_filter, sort="START_TIME_ASC")

    def pass_over(self, drop):
        [found] = [run for run in self.flow_runs() if run["parameters"].get("drop") == str(drop)][-1:]
        return found

    def subflows(self, parent):
        return self.flow_runs(parent_flow_run_id={"any_": [parent["id"]]})

    def run(self, *arguments):
        return subprocess.run(python(*arguments), env=self.env, capture_output=True, text=True, timeout=400)


@contextmanager
def prefect_server(home):
    port = free_port()
    server = PrefectServer(home, port)
    command = python(
        "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui", "--analytics-off"
    )
    with running(command, {**server.env, "DO_NOT_TRACK": "1"}, home / "server.log"), server.http:
        eventually(lambda: server.http.get("/health").is_success)
        yield server
