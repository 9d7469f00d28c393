"""The rank at fault: the vendor's samples, a generated job for each rule, and consoles. All share one lake."""

import json
import random
from collections import defaultdict
from datetime import datetime

import pytest

from kdump_etl import ingest
from kdump_etl.derive.opening import open_session
from support.cli import kdump
from synth import results
from synth.cluster import Cluster
from synth.rank_failures import SCENARIOS, write_job

START = datetime(2026, 1, 5, 2)
HAND_MADE = {}


def job(write):
    HAND_MADE[write.__name__] = write
    return write


def cluster(size, **options):
    made = Cluster(random.Random(1), size, START, **options)
    made.create(made.world, 5)
    return made


def all_wait(made, *left_out, group=None):
    group = group or made.world
    for rank in group.members:
        if rank.rank not in left_out:
            made.notify_timeout(group, rank, 2400)


def watchdog(rank, number=2741, operator="ALLREDUCE"):
    return (
        f"[rank{rank}]:[E105 02:40:00.000000000 ProcessGroupHCCL.cpp:574] [Rank {rank}] Watchdog caught collective"
        f" operation timeout: WorkHCCL(SeqNum={number}, OpType={operator}, Timeout(ms)=1800000) ran for 1800412"
        " milliseconds before timing out.\n"
    )


def traceback(rank, pid, error):
    return (
        f'[rank{rank}]: Traceback (most recent call last):\n[rank{rank}]:   File "train.py", line 7, in <module>\n'
        f"[rank{rank}]: {error}\n"
        f"[ERROR] 2026-01-05-02:10:00 (PID:{pid}, Device:{rank % 8}, RankID:{rank})"
        " ERR99999 UNKNOWN application exception\n"
    )


def console(root, text):
    root.mkdir(parents=True, exist_ok=True)
    (root / "console.log").write_text(text)


@job
def healthy(root):
    cluster(8).write(root)


@job
def slow_but_healthy(root):
    """One rank saved a checkpoint while the others waited, and the test passed."""
    write_job(root, "stalled", seed=1, size=4)
    console(root, results.console([results.Result("tests/test_train.py::test_checkpoint")]))


@job
def all_stalled_for_a_while(root):
    made = cluster(4)
    for rank in made.ranks:
        rank.say(700, "EVENT", "ReportTimeoutProc: report timeout! streamId=3", "RUNTIME")
    made.write(root)


@job
def python_error_in_a_console(root):
    """Half of the ranks are silent, so only the console can tell."""
    made = cluster(16)
    all_wait(made, *range(8, 16))
    made.write(root)
    console(root, traceback(11, made.ranks[11].pid, "KeyError: 'labels'"))


@job
def only_a_console(root):
    memory = "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB (NPU 2; 60.97 GiB total capacity)"
    console(root, traceback(2, 502, memory) + "".join(map(watchdog, (0, 1, 3))))


@job
def behind_in_a_console(root):
    console(root, "".join(watchdog(rank, 2740 if rank == 3 else 2741) for rank in range(4)))


@job
def two_silent(root):
    made = cluster(16)
    all_wait(made, 3, 12)
    made.write(root)


@job
def two_silent_and_stopped(root):
    made = cluster(8)
    all_wait(made, 3, 6)
    made.write(root / "logs")
    stops = (f"W0105 api.py:900] Sending process {made.ranks[rank].pid} closing signal SIGTERM\n" for rank in (3, 6))
    console(root, watchdog(0) + "".join(stops))


@job
def silent_server(root):
    made = cluster(16)
    all_wait(made, *range(8, 16))
    made.write(root)


@job
def no_world_group(root):
    made = Cluster(random.Random(1), 8, START)
    halves = made.group(made.ranks[:4]), made.group(made.ranks[4:])
    for half in halves:
        made.create(half, 5)
    all_wait(made, 6, group=halves[1])
    made.write(root)


@job
def started_again(root):
    """The process started afresh, after a first attempt in which another rank was silent."""
    made = cluster(4)
    all_wait(made, 1)
    for rank in made.ranks:
        rank.say(3000, "INFO", "attr init success, timeout=0ms.", "ATRACE")
    again = made.group(made.ranks)
    made.create(again, 3005)
    for rank in made.ranks[:3]:
        made.notify_timeout(again, rank, 6000)
    made.write(root)


@job
def probed(root):
    made = cluster(4)
    server, card = made.ranks[0].server, made.ranks[0].physical_id
    for rank in made.ranks:
        rank.error(
            700,
            f"[Wait][LinkEstablish]wait socket establish timeout, role[1] rank[{rank.rank}] timeout[120 s]",
            f"This node (server {server}, device ID {rank.physical_id}) detects that srcRank (server {server}, device"
            f" ID {card + 2}) fails to connect to dstRank (server {server}, device ID {card}). Continue to analyze.",
        )
    made.write(root)


@job
def heartbeat_only(root):
    made = cluster(4)
    lost = made.ranks[2]
    for rank in (made.ranks[1], made.ranks[3]):
        own = f"{rank.server}/{rank.physical_id}"
        text = (
            f"local rank [{own}]: crimer rank [{lost.server}/{lost.physical_id}] status[LOST] by informer rank [{own}]"
        )
        rank.say(700, "INFO", text)
    made.write(root)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory, shared):
    drop = tmp_path_factory.mktemp("drop")
    planted = {name: write_job(drop / name, name, seed=1) for name in SCENARIOS}
    for name, write in HAND_MADE.items():
        write(drop / name)
    samples = [path for path in (shared / "samples/ranks").iterdir() if path.is_dir()]
    lake = tmp_path_factory.mktemp("lake")
    ingest([*drop.iterdir(), *samples, shared / "cases/failures/notify_wait_names_stuck_peer.log"], lake, jobs=1)
    rows = defaultdict(list)
    for row in open_session(lake).rows("from ranks order by rank, pid"):
        rows[row["run_id"]].append(row)
    return rows, planted, lake


@pytest.fixture(scope="module")
def ranks(loaded):
    return loaded[0]


def having(rows, state, column="rank"):
    return [row[column] for row in rows if row["state"] == state]


def test_the_vendors_samples_come_out_as_the_vendor_says(ranks, shared):
    expected = json.loads((shared / "samples/ranks/expected.json").read_text())
    assert len(expected) == 4
    for name, case in expected.items():
        found = [having(ranks[name], "root"), having(ranks[name], "root", "pid"), having(ranks[name], "waiting")]
        assert found == [case["root_ranks"], case["root_pids"], case["waiting_ranks"]], name
    assert having(ranks["link_chain_silent_rank"], "missing") == [0, 1, 3, 4, 5, 6, 7, 12, 13, 14, 15]
    assert "endvnic where the root chose ens1f3" in ranks["setup_wrong_nic"][0]["verdict"]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_generated_job_names_its_culprits_or_nobody(loaded, scenario):
    rows, planted = loaded[0][scenario], loaded[1][scenario]
    assert [row["rank"] for row in rows] == list(range(planted.size))
    assert set(having(rows, "root")) == (planted.culprits if planted.is_nameable else set())
    assert rows[0]["verdict"].startswith("No rank can be named") != planted.is_nameable


@pytest.mark.parametrize(
    ("name", "roots"),
    [
        ("python_error_in_a_console", [11]),
        ("only_a_console", [2]),
        ("behind_in_a_console", [3]),
        ("two_silent", [3, 12]),
        ("two_silent_and_stopped", []),
        ("silent_server", list(range(8, 16))),
        ("started_again", [3]),
        ("probed", [0, 2]),
        ("heartbeat_only", [2]),
    ],
)
def test_the_roots_of_other_jobs(ranks, name, roots):
    assert ranks[name]
    assert having(ranks[name], "root") == roots


@pytest.mark.parametrize("name", ["healthy", "slow_but_healthy", "all_stalled_for_a_while"])
def test_a_healthy_job_has_no_rows(ranks, name):
    assert not ranks.get(name)


def test_the_root_has_its_own_first_error_and_its_host(ranks):
    [root] = (row for row in ranks["python_error_in_a_console"] if row["state"] == "root")
    assert (root["server"], root["error_kind"]) == ("10.20.0.2", "other")
    assert "KeyError" in root["verdict"]
    assert having(ranks["out_of_memory"], "root", "error_kind") == ["out_of_memory"]


def test_a_rank_in_a_small_group_is_not_taken_for_a_global_one(ranks):
    [root] = (row for row in ranks["no_world_group"] if row["state"] == "root")
    assert root["rank"] is None
    assert root["name"].startswith("rank 2 of group 10.20.0.1%eth0")


def test_one_ranks_output_names_nobody_but_says_whom_the_heartbeat_suspects(ranks):
    rows = ranks["notify_wait_names_stuck_peer.log"]
    assert (having(rows, "root"), having(rows, "waiting"), len(having(rows, "missing"))) == ([], [2], 15)
    assert "device 5 of server 192.0.2.22 as stuck. There is no log of ranks 0-1 and 3-15." in rows[0]["verdict"]


def test_diagnose_opens_with_the_rank_at_fault(loaded):
    lines = kdump("diagnose", "link_chain_silent_rank", "--lake", loaded[2]).out.splitlines()
    assert lines[0].startswith("Rank 9 on ")
    assert any("At fault" in line and "process 114652" in line for line in lines)
    assert any("No log" in line and "ranks 0-1, 3-7, 12-15" in line for line in lines)
