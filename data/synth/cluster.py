"""The logs of a generated multi-rank job: its servers, ranks and groups, and each record that HCCL writes."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from synth.archives import write_files

CONNECT_LIMIT_S, EXEC_LIMIT_S = 120, 1836
#: The wordings differ between the releases of these years.
YEARS = (2023, 2024, 2025, 2026)


@dataclass(eq=False)
class Rank:
    """One process, and the lines of each of its log files."""

    rank: int
    server_no: int
    physical_id: int
    device_id: int
    pid: int
    #: What its server's clock shows when the job starts.
    start: datetime
    has_log: bool = True
    files: dict[str, list[tuple[float, str]]] = field(default_factory=lambda: defaultdict(list))

    @property
    def server(self) -> str:
        return f"10.20.{self.server_no // 200}.{self.server_no % 200 + 1}"

    @property
    def device_ip(self) -> str:
        return f"172.{16 + self.server_no // 200}.{self.server_no % 200}.{self.physical_id + 1}"

    @property
    def virtual_ip(self) -> str:
        return f"192.168.2.{199 - self.physical_id}"

    def say(self, at_s: float, level: str, text: str, module: str = "HCCL", *, on_device: bool = False) -> None:
        time = (self.start + timedelta(seconds=at_s)).isoformat("-", "microseconds")
        pid = 3000 + self.physical_id if on_device else self.pid
        folder = f"device-{self.physical_id}/device" if on_device else "plog/plog"
        line = f"[{level}] {module}({pid},python3):{time[:-3]}.{time[-3:]} [comm.cc:{100 + len(text)}] [{pid}]{text}\n"
        self.files[f"{'debug' if level == 'ERROR' else 'run'}/{folder}"].append((at_s, line))

    def error(self, at_s: float, *texts: str, module: str = "HCCL", on_device: bool = False) -> None:
        for number, text in enumerate(texts):
            self.say(at_s + number * 1e-5, "ERROR", text, module, on_device=on_device)


@dataclass(frozen=True)
class Group:
    name: str
    members: list[Rank]

    def rank_of(self, member: Rank) -> int:
        return self.members.index(member)


class Cluster:
    """A job. Times are seconds since its start, on a true clock that no server shows."""

    def __init__(self, rng: random.Random, size: int, start: datetime, *, skew_s: float = 0, year: int = 2025) -> None:
        self.rng, self.year, self.start = rng, year, start
        per_server = min(size, 8)
        # In containers the pids repeat, and a job on part of a server numbers its devices from 0.
        first_pid, pid_step = rng.randrange(200, 90_000), rng.choice((0, 37))
        first_device = rng.randrange(9 - per_server)
        starts = [start + timedelta(seconds=rng.uniform(-skew_s, skew_s)) for _ in range(-(-size // per_server))]
        self.ranks: list[Rank] = []
        for number in range(size):
            server_no, slot = divmod(number, per_server)
            pid = first_pid + slot + pid_step * server_no
            self.ranks.append(Rank(number, server_no, first_device + slot, slot, pid, starts[server_no]))
        self._group_count = 0
        self.world = self.group(self.ranks)
        for rank in self.ranks:
            rank.say(0, "INFO", "attr init success, timeout=0ms.", "ATRACE")
            rank.say(0.1, "INFO", f"HCCL_CONNECT_TIMEOUT set by default to [{CONNECT_LIMIT_S}]s")
            rank.say(0.1, "INFO", f"HCCL_EXEC_TIMEOUT set by default to [{EXEC_LIMIT_S}]s")

    def group(self, members: list[Rank]) -> Group:
        number, self._group_count = self._group_count, self._group_count + 1
        if self.year == 2026:
            return Group(f"group_name_{number}", members)
        stamp = int((self.start - datetime(1970, 1, 1)).total_seconds() * 1e6) + number
        return Group(f"{members[0].server}%eth0_60000_{number}_{stamp}", members)

    def enter(self, group: Group, rank: Rank, at_s: float, nic: str = "eth0") -> None:
        own = group.rank_of(rank)
        rank.say(at_s, "INFO", f"nic class[normal]: find nic[{rank.server}%{nic}] success.")
        if own == 0:
            rank.say(at_s, "INFO", f"[HCCL_TRACE]HcclGetRootInfo success, take time [9000]us, identifier[{group.name}]")
        rank.say(
            at_s,
            "INFO",
            f"Entry-HcclCommInitRootInfo{'Inner' if self.year > 2024 else ''}:ranks[{len(group.members)}], "
            f"rank[{own}], rootinfo: host ip[{group.members[0].server}] port[60000] nicDeploy[1] "
            f"identifier[{group.name}], deviceLogicId[{rank.device_id}]",
        )

    def create(self, group: Group, at_s: float) -> None:
        size = len(group.members)
        for own, rank in enumerate(group.members):
            self.enter(group, rank, at_s + self.rng.uniform(0, 3))
            if self.year == 2026:
                texts = [
                    f"[Communicator Key Info]identifier[{group.name}] rankSize[{size}] serverNum[1] moduleNum[1]",
                    f"[LocalRank Key Info]userRank[{own}] hostIp[{rank.server}] devicePhyId[{rank.physical_id}] "
                    f"server[{rank.server}] deviceIp[{rank.device_ip}] superPodId[0]",
                ]
            else:
                texts = [
                    f"[HCCL_TRACE]SetupAgent rankNum[{size}], rank[{own}], rootInfo identifier[{group.name}], "
                    f"server[{rank.server}%eth0], logicDevId[{rank.device_id}], phydevId[{rank.physical_id}], "
                    f"deviceIp[{rank.device_ip}]"
                ]
            texts.append(
                f"[Start][Vnic]Listen on ip[{rank.virtual_ip}], port[16666] success, devPhyId[{rank.physical_id}], "
                f"devLogicId[{rank.device_id}], isAutoPort[0]"
            )
            for text in texts:
                rank.say(at_s + 4, "INFO", text)

    def group_timeout(self, group: Group, rank: Rank, at_s: float, text: str) -> None:
        rank.error(
            at_s,
            text,
            f"[InitCommRootInfo]Init failed, return[0x0000000005000009], rankNum[{len(group.members)}], "
            f"rank[{group.rank_of(rank)}], rootInfo identifier[{group.name}], server[{rank.server}%eth0], "
            "logicDevId[-1]",
        )

    def roll_call(self, group: Group, arrived: list[Rank], at_s: float) -> None:
        """The root gives up, lists who came, and tells those who did."""
        root, ranks = group.members[0], [f"[{group.rank_of(rank):016}]" for rank in arrived]
        root.error(at_s, f"[Get][Connection]topo exchange server get socket timeout! timeout[{CONNECT_LIMIT_S} s]")
        for line, first in enumerate(range(0, len(ranks), 8)):
            listed = ",".join(ranks[first : first + 8])
            root.error(at_s + 0.001, f"[DisplayConnectionedRank]connected rankinfo[LINE {line}]: {listed};")
        for rank in arrived:
            text = "[Recv][ClusterInfoMsg]receive msg length from fdhandle failed, ret[9]"
            self.group_timeout(group, rank, at_s + self.rng.uniform(0.1, 1), text)

    def link_timeout(self, group: Group, rank: Rank, peer: Rank, at_s: float) -> None:
        own, other = group.rank_of(rank), group.rank_of(peer)
        is_local = rank.server_no == peer.server_no
        if is_local and self.year < 2025 and self.rng.random() < 0.5:
            rank.error(
                at_s,
                f"[Wait][P2PConnected]connected p2p timeout, timeout:{CONNECT_LIMIT_S} s. "
                f"local logicDevid:{rank.device_id}, remote physic id:{peer.physical_id}.",
            )
            return
        own_ip, peer_ip = (rank.virtual_ip, peer.virtual_ip) if is_local else (rank.device_ip, peer.device_ip)
        unit, tls = (" s", "   DISABLE  | LinkInfo") if self.year == 2026 else ("", "")
        rank.error(
            at_s,
            f"[Wait][LinkEstablish]wait socket establish timeout, role[1] rank[{own}] timeout[{CONNECT_LIMIT_S}{unit}]",
            "   _________________________LINK_ERROR_INFO___________________________",
            "   |  dest_ip(user_rank)  |   dest_port   |  src_ip(user_rank)   |  src_port  |  MyRole  |  Status  |",
            f"   |  {peer_ip}({other})   |  16666  |   {own_ip}({own})   |  0  |  client  | time out |{tls}",
            "the connection failure between this device and target device may be due to the following reasons:",
        )
        if self.year > 2024:
            self.link_failed(group, rank, peer, at_s + 0.01)

    def link_failed(self, group: Group, rank: Rank, peer: Rank, at_s: float) -> None:
        own, other = group.rank_of(rank), group.rank_of(peer)
        rank.error(
            at_s,
            f"Transport init error! createLink para:rank[{own}]-localUserrank[{own}]-localIpAddr[{rank.server}/"
            f"{rank.physical_id}], remoteRank[{other}]-remoteUserrank[{other}]-remoteIpAddr[{peer.server}/"
            f"{peer.physical_id}], machineType[1], linkMode[1], tag[AllReduce_{group.name}]",
        )

    def notify_timeout(
        self,
        group: Group,
        rank: Rank,
        at_s: float,
        *,
        peer: Rank | str | None = None,
        operator: str = "AllReduce",
        index: int = 40,
        count: int = 4096,
    ) -> None:
        is_old = self.year < 2025
        opening = "[TaskExceptionHandler][Callback]" if self.year < 2026 else "[TaskExecStage][Timeout][Host]"
        opening += "FFTS+ run failed, " if self.year == 2025 else "Task run failed, "
        base = (
            f"taskType[Notify Wait], tag[{operator}_{group.name}], index[{index}]"
            if is_old
            else f"tag[{operator}_{group.name}]"
        )
        parts = [f"base information is streamID:[3], taskID[{7000 + rank.rank}], {base}, AlgType(level 0-1-2):[ring]."]
        if peer:
            remote = group.rank_of(peer) if isinstance(peer, Rank) else peer
            parts.append(
                f"para information is notify id:[0x0000000100000050], stage:[ffffffff], remote rank:[{remote}]."
            )
        parts.append(
            f"groupRank information is group:[{group.name}], user define information[], "
            f"rankSize[{len(group.members)}], rankId[{group.rank_of(rank)}]."
        )
        if not is_old:
            parts.append(
                f"opData information is timeStamp:[2026-01-05-02:00:00.000.000], deviceId[{rank.device_id}], "
                f"index[{index}], count[{count}], src[0x12c0c0013000], dst[0x12c0c0014000], dataType[float16]."
            )
        rank.error(at_s, *(opening + part for part in parts))
        rank.error(
            at_s + 0.001,
            f"The error from device(chipId:{rank.physical_id}, dieId:0), serial number is 1, notify wait timeout "
            "occurred during task execution, stream_id:3, sq_id:3, task_id:70, notify_id=16, timeout:1836.",
            module="RUNTIME",
        )

    def aicpu_timeout(self, group: Group, rank: Rank, peer: Rank, at_s: float) -> None:
        rank.error(
            at_s,
            f"[TaskException]base information is streamId:149, sqid:153, type:NOTIFY WAIT, "
            f"localRank:{group.rank_of(rank)}, remoteRank:{group.rank_of(peer)}, taskId:26064, notifyId:760.",
            f"[TaskException]opData information is tag:SendRecv_{group.name}_device, group:{group.name}, opIndex:39, "
            "count:1048576, dataType:11, opType:4.",
            on_device=True,
        )

    def cqe(self, rank: Rank, peer: Rank, at_s: float) -> None:
        words = {
            2023: f"cqe err status[12], time:[2026-01-05 02:00:00.000000], ip:[{peer.device_ip}]",
            2026: f"cqe error status[12], time:[2026-01-05 02:00:00.000000],localInfo{{server[{rank.server}],"
            f"deviceId[{rank.physical_id}],deviceIp[{rank.device_ip}]}}, remoteIP{{server[{peer.server}],"
            f"deviceId[{peer.physical_id}],deviceIp[{peer.device_ip}]}}",
        }
        usual = f"cqe error status[12], time:[2026-01-05 02:00:00.000000], remoteIP:[{peer.device_ip}]"
        rank.error(at_s, "[Heartbeat]" + words.get(self.year, usual))

    def verdict(self, rank: Rank, suspect: Rank, words: str, at_s: float) -> None:
        rank.error(
            at_s,
            f"[TaskExecStage][HeartbeatAbnormal]Cluster Exception Location[IP/ID]:[{suspect.server}/"
            f"{suspect.physical_id}], Arrival Time:[Mon Jan  5 02:00:00 2026], ExceptionType:[{words}], "
            "Possible Reason:1.Host process is stuck, 2.Device task is stuck",
        )

    def logs(self) -> dict[str, str]:
        """The text of each file, by its path. Each server has a folder."""
        return {
            f"worker-{rank.server_no}/{name}-{rank.pid}_{rank.start:%Y%m%d%H%M%S}000.log": "".join(
                line for _, line in sorted(lines, key=lambda pair: pair[0])
            )
            for rank in self.ranks
            if rank.has_log
            for name, lines in rank.files.items()
        }

    def write(self, root: Path) -> None:
        write_files(root, {name: text.encode() for name, text in self.logs().items()})
