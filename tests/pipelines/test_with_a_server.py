"""The flow against a real `prefect server`, and on a real Dask cluster."""

import json
import os
import signal
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kdump_etl import ingest
from support.runs import DUMP, column, contents, dump, query, small_run, stored_rows, write
from support.servers import eventually, free_port, prefect_server, python, running

NIGHTLY = ("-m", "kdump_etl", "nightly")

# The public flow, called from a script, on a disk whose first write fails, with a webhook to notify.
FLAKY_DISK = """
import os, sys
from kdump_etl.pipelines import nightly
from prefect.blocks.notifications import CustomWebhookNotificationBlock

drop, lake, url = sys.argv[1:]
CustomWebhookNotificationBlock(name="hook", url=url, json_data={"text": "{{body}}"}).save("hook")
sync, errors = os.fsync, [OSError(5, "Input/output error")]

def fsync(descriptor):
    if errors:
        raise errors.pop()
    sync(descriptor)

os.fsync = fsync
print([result.status for result in nightly(drop, lake, settle=0, notify="custom-webhook/hook")])
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with prefect_server(tmp_path_factory.mktemp("prefect")) as started:
        yield started


@pytest.fixture
def webhook():
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}/", received
        listener.shutdown()


def test_the_real_logs_load_and_a_second_pass_changes_nothing(server, shared, tmp_path):
    drop, lake = shared / "samples/logs", tmp_path / "lake"
    expected = json.loads((drop / "expected.json").read_text())
    first = server.run(*NIGHTLY, drop, "--lake", lake)
    assert first.returncode == 0, first.stderr
    counts = "select run_id, count(core_id) from runs left join core_errors using (run_id) group by all"
    assert dict(query(lake, counts)) == {name: case["core_errors"] for name, case in expected.items()}
    assert [run["name"] for run in server.subflows(server.pass_over(drop))] == sorted(expected)
    before = contents(lake)
    second = server.run(*NIGHTLY, drop, "--lake", lake)
    assert second.stdout.startswith("0 runs loaded, 9 unchanged")
    assert contents(lake) == before
    assert server.subflows(server.pass_over(drop)) == []


def test_retries_logs_and_the_verdict_reach_the_server_and_a_block_is_notified(server, webhook, tmp_path):
    drop = write(tmp_path / "drop/night", small_run()).parent
    url, received = webhook
    done = server.run("-c", FLAKY_DISK, drop, tmp_path / "lake", url)
    assert done.stdout == "['loaded']\n", done.stderr
    passed = server.pass_over(drop)
    [subflow] = server.subflows(passed)
    in_subflow = {"flow_runs": {"id": {"any_": [subflow["id"]]}}}
    [task] = eventually(lambda: [t for t in server.find("task_runs", **in_subflow) if t["state_type"] == "COMPLETED"])
    assert (task["name"].rpartition("-")[0], task["run_count"]) == ("decode-batch", 2)
    of_pass = {"flow_run_id": {"any_": [passed["id"]]}}
    assert any("night: 2 files loaded" in line["message"] for line in server.find("logs", logs=of_pass))
    [artifact] = server.find("artifacts", artifacts=of_pass)
    assert artifact["key"] == "kdump-verdict"
    assert "Gather" in artifact["data"]
    assert "Gather" in received[0]["text"]


def test_one_bad_run_stops_no_other_and_the_status_tells(server, tmp_path):
    drop, lake = tmp_path / "drop", tmp_path / "lake"
    ingest(write(drop / "a", {DUMP: dump(1)}), lake)
    write(drop, {f"a/{DUMP}": dump(2), f"b/{DUMP}": dump(3)})
    done = server.run(*NIGHTLY, drop, "--lake", lake, "--settle", "0")
    assert done.returncode == 2
    assert [line.partition(":")[0] for line in done.stderr.splitlines()] == ["kdump", "b"]
    assert column(lake, "select message from prints order by 1") == ["n=1", "n=3"]
    passed = server.pass_over(drop)
    assert [run["state_type"] for run in (passed, *server.subflows(passed))] == ["FAILED", "FAILED", "COMPLETED"]


def test_a_cluster_gives_the_rows_of_a_local_load_although_a_worker_is_killed(server, tmp_path):
    from distributed import Client

    run = write(tmp_path / "drop/night", small_run())
    for number in range(2100):  # Several batches.
        (run / str(number)).hardlink_to(run / ("notes.txt" if number % 20 else DUMP))
    address = f"tcp://127.0.0.1:{free_port()}"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:

        def start(name, *arguments):
            return stack.enter_context(running(python(*arguments), server.env, tmp_path / f"{name}.log"))

        start("scheduler", "-m", "dask", "scheduler", *local, "--port", address.rpartition(":")[2])
        workers = {
            name: start(name, "-m", "dask", "worker", address, *local, "--name", name, "--no-nanny", "--nthreads", 1)
            for name in ("first", "second")
        }
        client = stack.enter_context(Client(address, timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        names = {worker: info["name"] for worker, info in client.scheduler_info()["workers"].items()}
        nightly = start("nightly", *NIGHTLY, run.parent, "--lake", tmp_path / "lake", "--dask", address)
        busy = eventually(lambda: [worker for worker, tasks in client.processing().items() if tasks])
        workers[names[busy[0]]].kill()
        assert nightly.wait(300) == 0, (tmp_path / "nightly.log").read_text()
    ingest(run, tmp_path / "local", jobs=1)
    assert len(list(tmp_path.glob("lake/files/*/*/*.parquet"))) >= 3
    assert stored_rows(tmp_path / "lake") == stored_rows(tmp_path / "local")


def test_a_schedule_fires_in_its_zone_one_pass_at_a_time(server, tmp_path):
    drop = write(tmp_path / "drop/night", {DUMP: dump(1)}).parent
    every_five_seconds = ("--cron", "* * * * * */5", "--cron-tz", "Asia/Shanghai")
    command = python(*NIGHTLY, drop, "--lake", tmp_path / "lake", "--suite", "ops", *every_five_seconds)
    with running(command, {**server.env, "PREFECT_RUNNER_POLL_FREQUENCY": "1"}, tmp_path / "said") as serving:
        [deployment] = eventually(lambda: server.find("deployments"))
        assert deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Shanghai"
        assert deployment["global_concurrency_limit"]["limit"] == 1
        completed = {"deployment_id": {"any_": [deployment["id"]]}, "state": {"type": {"any_": ["COMPLETED"]}}}
        first, second = eventually(lambda: (runs := server.flow_runs(**completed))[1:] and runs[:2], 300)
        os.killpg(serving.pid, signal.SIGINT)
        serving.wait(120)
    assert first["end_time"] <= second["start_time"]
    assert (len(server.subflows(first)), len(server.subflows(second))) == (1, 0)
    assert query(tmp_path / "lake", "select suite, message from runs join prints using (run_id)") == [("ops", "n=1")]
