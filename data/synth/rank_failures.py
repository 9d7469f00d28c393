"""Generated multi-rank jobs that fail, each in one way, with the ranks that are truly at fault.

>>> planted = write_job(folder, "silent_rank", seed=3, size=64)
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from synth.cluster import CONNECT_LIMIT_S, EXEC_LIMIT_S, YEARS, Cluster, Rank

#: The pids of a healthy program that ran before the job start here.
EARLIER_PIDS = 100_000
#: When the job goes wrong, if its groups were created.
_FAILS_AT_S = 600
_LINK_S, _TASK_S = _FAILS_AT_S + CONNECT_LIMIT_S, _FAILS_AT_S + EXEC_LIMIT_S
_AGENT_TIMEOUT = f"[Get][Connection]topo exchange agent get socket timeout! timeout[{CONNECT_LIMIT_S}]"
_NO_MEMORY = (
    "DevMemAllocHugePageManaged:[drv api] halMemAlloc failed:size=4294967296(bytes), type=2, moduleId=33, "
    "drvFlag=2377900603261207554, drvRetCode=6, device_id=0!",
    "rtMalloc:ErrCode=207001, desc=[driver error:out of memory], InnerCode=0x7020016",
)


@dataclass(frozen=True)
class Planted:
    """`culprits` are truly at fault. `is_nameable` says whether the logs that were written can show it."""

    scenario: str
    size: int
    culprits: frozenset[int]
    is_nameable: bool
    #: Of the wordings.
    year: int


#: A scenario makes the job fail through the given rank, and returns all who are at fault.
Scenario = Callable[[Cluster, Rank], list[Rank]]
SCENARIOS: dict[str, Scenario] = {}
_UNNAMEABLE: set[str] = set()
_AT_CREATION: set[str] = set()


def _scenario(*, is_nameable: bool = True, at_creation: bool = False) -> Callable[[Scenario], Scenario]:
    def register(scenario: Scenario) -> Scenario:
        SCENARIOS[scenario.__name__] = scenario
        if not is_nameable:
            _UNNAMEABLE.add(scenario.__name__)
        if at_creation:
            _AT_CREATION.add(scenario.__name__)
        return scenario

    return register


def _others(job: Cluster, *left_out: Rank) -> list[Rank]:
    return [rank for rank in job.ranks if rank not in left_out]


def _soon(job: Cluster, at_s: float) -> float:
    return at_s + job.rng.uniform(0, 5)


def _all_wait(job: Cluster, *left_out: Rank) -> None:
    """The ranks time out in a ring. Only some jobs record the peer."""
    has_peers = job.rng.random() < 0.4
    for rank in _others(job, *left_out):
        job.notify_timeout(job.world, rank, _soon(job, _TASK_S), peer=job.ranks[rank.rank - 1] if has_peers else None)


def _link_tree(job: Cluster, *ends: Rank) -> None:
    """Each other rank waits for one of the ends, or for a rank that does."""
    reached, waiters = list(ends), _others(job, *ends)
    job.rng.shuffle(waiters)
    for rank in waiters:
        job.link_timeout(job.world, rank, job.rng.choice(reached[-3:]), _soon(job, _LINK_S))
        reached.append(rank)


def _not_root(job: Cluster, rank: Rank) -> Rank:
    return rank if rank.rank else job.ranks[-1]


def _others_arrive(job: Cluster, culprit: Rank) -> None:
    for rank in _others(job, culprit):
        job.enter(job.world, rank, _soon(job, 5))
    job.roll_call(job.world, _others(job, culprit), 10 + CONNECT_LIMIT_S)


@_scenario()
def dead_port(job: Cluster, culprit: Rank) -> list[Rank]:
    for rank in job.rng.sample(_others(job, culprit), 3):
        job.cqe(rank, culprit, _soon(job, _FAILS_AT_S + 30))
    _all_wait(job)
    return [culprit]


@_scenario()
def broken_cable(job: Cluster, culprit: Rank) -> list[Rank]:
    peer = job.rng.choice(_others(job, culprit))
    job.cqe(culprit, peer, _FAILS_AT_S + 30)
    job.cqe(peer, culprit, _FAILS_AT_S + 31)
    _all_wait(job)
    return [culprit, peer]


@_scenario()
def heartbeat_verdict(job: Cluster, culprit: Rank) -> list[Rank]:
    """Only a few ranks time out before the launcher stops the job."""
    words = job.rng.choice(("Stuck Occurred", "Heartbeat Lost Occurred"))
    for rank in job.rng.sample(_others(job, culprit), 2):
        job.notify_timeout(job.world, rank, at_s := _soon(job, _TASK_S))
        job.verdict(rank, culprit, words, at_s + 0.01)
    return [culprit]


@_scenario()
def waiter_reported_lost(job: Cluster, culprit: Rank) -> list[Rank]:
    """The first rank to give up ends, and the heartbeat then blames it."""
    first = job.rng.choice(_others(job, culprit))
    job.notify_timeout(job.world, first, _TASK_S - 90)
    for rank in _others(job, culprit, first):
        job.notify_timeout(job.world, rank, at_s := _soon(job, _TASK_S))
        job.verdict(rank, first, "Heartbeat Lost Occurred", at_s + 0.01)
    return [culprit]


@_scenario()
def link_chain(job: Cluster, culprit: Rank) -> list[Rank]:
    _link_tree(job, culprit)
    return [culprit]


@_scenario()
def link_cycle(job: Cluster, culprit: Rank) -> list[Rank]:
    peer = job.rng.choice(_others(job, culprit))
    job.link_timeout(job.world, culprit, peer, _soon(job, _LINK_S))
    job.link_timeout(job.world, peer, culprit, _soon(job, _LINK_S))
    _link_tree(job, culprit, peer)
    return [culprit, peer]


@_scenario()
def late_for_link(job: Cluster, culprit: Rank) -> list[Rank]:
    _link_tree(job, culprit)
    job.link_timeout(job.world, culprit, job.ranks[culprit.rank - 1], _LINK_S + job.rng.uniform(160, 600))
    return [culprit]


@_scenario()
def other_tls(job: Cluster, culprit: Rank) -> list[Rank]:
    for rank in job.ranks:
        rank.say(2, "INFO", f"rs_ssl_init(1529) : TLS SWITCH ({int(rank is culprit)})", "HCCP", on_device=True)
    _link_tree(job, culprit)
    job.link_timeout(job.world, culprit, job.ranks[culprit.rank - 1], _soon(job, _LINK_S))
    return [culprit]


@_scenario()
def other_argument(job: Cluster, culprit: Rank) -> list[Rank]:
    peers = job.rng.sample(_others(job, culprit), 2)
    for rank, peer, own, other in (*((it, culprit, 4096, 512) for it in peers), (culprit, peers[0], 512, 4096)):
        rank.error(_FAILS_AT_S, f"CMD information count check fail. local[{own}], remote[{other}]")
        job.link_failed(job.world, rank, peer, _FAILS_AT_S + 0.1)
    return [culprit]


@_scenario(at_creation=True)
def never_enters(job: Cluster, culprit: Rank) -> list[Rank]:
    _others_arrive(job, culprit := _not_root(job, culprit))
    return [culprit]


@_scenario(at_creation=True)
def enters_and_hangs(job: Cluster, culprit: Rank) -> list[Rank]:
    _others_arrive(job, culprit := _not_root(job, culprit))
    job.enter(job.world, culprit, 6)
    return [culprit]


@_scenario(at_creation=True)
def late_for_group(job: Cluster, culprit: Rank) -> list[Rank]:
    _others_arrive(job, culprit := _not_root(job, culprit))
    job.enter(job.world, culprit, at_s := job.rng.uniform(200, 900))
    job.group_timeout(job.world, culprit, at_s + CONNECT_LIMIT_S, _AGENT_TIMEOUT)
    return [culprit]


@_scenario(at_creation=True)
def other_nic(job: Cluster, culprit: Rank) -> list[Rank]:
    _others_arrive(job, culprit := _not_root(job, culprit))
    job.enter(job.world, culprit, 6, nic="docker0")
    job.group_timeout(job.world, culprit, 6 + CONNECT_LIMIT_S, _AGENT_TIMEOUT)
    return [culprit]


@_scenario(at_creation=True)
def unreachable_root(job: Cluster, _: Rank) -> list[Rank]:
    root = job.ranks[0]
    for rank in job.ranks:
        job.enter(job.world, rank, _soon(job, 5))
    job.roll_call(job.world, [root], 10 + CONNECT_LIMIT_S)
    for rank in _others(job, root):
        job.group_timeout(job.world, rank, _soon(job, 5 + CONNECT_LIMIT_S), _AGENT_TIMEOUT)
    return [root]


@_scenario(is_nameable=False, at_creation=True)
def never_started(job: Cluster, culprit: Rank) -> list[Rank]:
    _others_arrive(job, culprit := _not_root(job, culprit))
    culprit.has_log = False
    return [culprit]


@_scenario()
def silent_rank(job: Cluster, culprit: Rank) -> list[Rank]:
    _all_wait(job, culprit)
    return [culprit]


@_scenario()
def silent_in_subgroup(job: Cluster, culprit: Rank) -> list[Rank]:
    """Its own row of a grid waits for it, and each column waits for that row."""
    width = 2 if len(job.ranks) < 16 else 4
    rows = [job.group(job.ranks[first : first + width]) for first in range(0, len(job.ranks), width)]
    columns = [job.group(job.ranks[first::width]) for first in range(width)]
    for group in (*rows, *columns):
        job.create(group, 30)
    for rank in _others(job, culprit):
        is_in_row = rank.rank // width == culprit.rank // width
        group = rows[rank.rank // width] if is_in_row else columns[rank.rank % width]
        job.notify_timeout(group, rank, _soon(job, _TASK_S))
    return [culprit]


@_scenario()
def late_for_task(job: Cluster, culprit: Rank) -> list[Rank]:
    _all_wait(job, culprit)
    job.notify_timeout(job.world, culprit, _TASK_S + EXEC_LIMIT_S + job.rng.uniform(60, 900))
    return [culprit]


@_scenario()
def behind(job: Cluster, culprit: Rank) -> list[Rank]:
    _all_wait(job, culprit)
    job.notify_timeout(job.world, culprit, _soon(job, _TASK_S), index=39)
    return [culprit]


@_scenario()
def other_operator(job: Cluster, culprit: Rank) -> list[Rank]:
    _all_wait(job, culprit)
    if job.year > 2024 and job.rng.random() < 0.5:
        job.notify_timeout(job.world, culprit, _soon(job, _TASK_S), count=512)
    else:
        job.notify_timeout(job.world, culprit, _soon(job, _TASK_S), operator="AllGather")
    return [culprit]


@_scenario()
def waits_on_itself(job: Cluster, culprit: Rank) -> list[Rank]:
    for rank in job.ranks:
        peer = "local" if rank is culprit else job.ranks[rank.rank - 1]
        job.notify_timeout(job.world, rank, _soon(job, _TASK_S), peer=peer)
    return [culprit]


@_scenario()
def out_of_memory(job: Cluster, culprit: Rank) -> list[Rank]:
    """Only some of the others time out before the job is stopped."""
    culprit.error(_FAILS_AT_S, *_NO_MEMORY, module="RUNTIME")
    _all_wait(job, culprit, *job.rng.sample(_others(job, culprit), len(job.ranks) // 2))
    return [culprit]


@_scenario()
def failed_copy(job: Cluster, culprit: Rank) -> list[Rank]:
    text = "fftsplus task execute failed, dev_id=0, stream_id=50, task_id=21, context_id=18, thread_id=0, "
    culprit.error(_FAILS_AT_S, text + "err_type=4[fftsplus sdma error]", module="RUNTIME")
    job.notify_timeout(job.world, culprit, _FAILS_AT_S + 0.002)
    _all_wait(job, culprit)
    return [culprit]


@_scenario()
def aicpu_chain(job: Cluster, culprit: Rank) -> list[Rank]:
    chain = [culprit, *job.rng.sample(_others(job, culprit), 2)]
    for peer, rank in pairwise(chain):
        job.aicpu_timeout(job.world, rank, peer, _soon(job, _TASK_S))
    return [culprit]


@_scenario()
def stalled(job: Cluster, culprit: Rank) -> list[Rank]:
    for rank in job.ranks:
        for minute in range(3, job.rng.choice((0, 7)) if rank is culprit else 28, 3):
            text = "ReportTimeoutProc: report timeout! streamId=3, taskId=5, pendingTaskNum=4, reportCount=2703"
            rank.say(_FAILS_AT_S + 60 * minute, "EVENT", text, "RUNTIME")
    return [culprit]


@_scenario()
def recovered_before(job: Cluster, culprit: Rank) -> list[Rank]:
    """The job survived a broken link, and fails for another reason later."""
    *reporters, healed = job.rng.sample(_others(job, culprit), 3)
    for rank in reporters:
        job.cqe(rank, healed, 100)
    for rank in job.ranks:
        rank.say(160, "INFO", "HcclCommResume:success, take time [9000]us")
    _all_wait(job, culprit)
    return [culprit]


@_scenario(is_nameable=False)
def all_wait_alike(job: Cluster, culprit: Rank) -> list[Rank]:
    _all_wait(job)
    return [culprit]


@_scenario(is_nameable=False)
def log_absent(job: Cluster, culprit: Rank) -> list[Rank]:
    job.rng.choice((_all_wait, _link_tree))(job, culprit)
    culprit.has_log = False
    return [culprit]


@_scenario(is_nameable=False)
def one_log_only(job: Cluster, culprit: Rank) -> list[Rank]:
    _all_wait(job, culprit)
    for rank in _others(job, job.ranks[culprit.rank - 1]):
        rank.has_log = False
    return [culprit]


@_scenario(is_nameable=False)
def stopped_early(job: Cluster, culprit: Rank) -> list[Rank]:
    """The launcher stops the job after the first timeouts, which silences half of the ranks or more."""
    others = _others(job, culprit)
    _all_wait(job, culprit, *job.rng.sample(others, job.rng.randrange(len(job.ranks) // 2, len(others))))
    return [culprit]


def write_job(
    root: Path, scenario: str, *, seed: int, size: int | None = None, start: datetime = datetime(2026, 1, 5, 2)
) -> Planted:
    """Write a job's logs, one folder per server. The seed decides its size, wordings, clocks and disturbances."""
    rng = random.Random(f"{scenario} {seed}")
    size = size or rng.choice((4, 8, 8, 16, 16, 32))
    year, skew_s = rng.choice(YEARS), rng.choice((0, 2, 20, 400, 8 * 3600))
    job = Cluster(rng, size, start, skew_s=skew_s, year=year)
    if scenario not in _AT_CREATION:
        job.create(job.world, 5)
    culprits = SCENARIOS[scenario](job, rng.choice(job.ranks))
    for rank in rng.sample(job.ranks, rng.choice((0, 1, size))):
        rank.error(1, "Ioctl failed, cmd=0x4d14, ret=-1. Failed to get tgid by pid.", module="DRV")
    job.write(root)
    if rng.random() < 0.25 and skew_s < 100:
        _write_earlier_program(job, root)
    return Planted(scenario, size, frozenset(rank.rank for rank in culprits), scenario not in _UNNAMEABLE, year)


def _write_earlier_program(job: Cluster, root: Path) -> None:
    """A healthy program that ran on the same cards, and whose logs share the folders."""
    earlier = Cluster(job.rng, len(job.ranks), job.start - timedelta(minutes=20), year=job.year)
    for rank, later in zip(earlier.ranks, job.ranks, strict=True):
        rank.pid, rank.physical_id = later.pid + EARLIER_PIDS, later.physical_id
    earlier.create(earlier.world, 5)
    earlier.write(root)
