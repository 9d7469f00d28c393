"""The lines that say who a process is. HCCL writes them to `run/plog` by default."""

import re

from kdump_etl.decoders.messages.collectives.events import ADDRESS, RANK, add_event, address, count, simple, word
from kdump_etl.decoders.messages.fields import LINE
from kdump_etl.decoders.messages.model import Parser, Place, Row

WORLD = "hccl_world_group"
#: `rootHandle.identifier` may stand before the group's own name.
_GROUP = r"(?<!\.)identifier"


def _member(found: re.Match[str]) -> Row:
    text = found[0]
    return {
        "group_name": word(text, _GROUP) or (WORLD if text.startswith("hcom init") else None),
        "group_rank": count(text, "rank|userRank"),
        "group_size": count(text, "rankNum|ranks|nRanks|totalRanks|rankSize"),
        # The `host ip` of an entry line is the root's, and `hostIp` this server's.
        "server": address(word(text, "server|serverId") or word(text, "hostIp")),
        "device_id": count(text, "logicDevId|deviceLogicId|device"),
        "physical_id": count(text, "phydevId|devPhyId|devicePhyId"),
        "device_ip": address(word(text, "deviceIp")),
    }


class _Communicator:
    """The first line of a pair. It gives no row of its own."""

    def __init__(self, row: Row) -> None:
        self.row = {name: row[name] for name in ("group_name", "group_size")}

    def finish(self, out: object) -> None:
        pass


def _key_info(found: re.Match[str], at: Place) -> None:
    if found["part"] == "Communicator":
        at.thread.start("group", _Communicator(_member(found)), at.out)
    else:
        group = at.thread.drafts.pop("group", None)
        add_event("member", found, at, **_member(found) | (group.row if group else {}))


def _limit(event: str, variable: str, older: str) -> Parser:
    return simple(
        event,
        ("_TIMEOUT ", "TimeOut"),
        rf"(?:{variable} set by \w+ to |(?:{older}) is set{LINE}timeOut)\[(?P<timeout_s>[0-9]{{1,9}})",
    )


PARSERS = (
    simple(
        "member",
        ("rankNum[", "Entry-HcclCommInit", "totalRanks[", "[RootInfoDetect]"),
        r"(?:SetupAgent|HcclCommInitRootInfo\w*|Init failed,|hcclCommInitInfo:|hcom init by|\[RootInfoDetect\])"
        rf"(?=[^\r\n]{{0,500}}?\brank\[[0-9]){LINE}",
        _member,
    ),
    Parser((" Key Info]",), rf"\[(?P<part>Communicator|LocalRank) Key Info\]{LINE}", _key_info),
    simple(
        "group_root",
        ("HcclGetRootInfo s",),
        rf"HcclGetRootInfo success{LINE}",
        lambda found: {"group_name": word(found[0], _GROUP)},
    ),
    simple(
        "address",
        ("Listen on ip[",),
        rf"\[(?P<text>Vnic|Nic)\] ?Listen on ip\[(?P<device_ip>{ADDRESS})\]{LINE}",
        lambda found: {"physical_id": count(found[0], "devPhyId"), "device_id": count(found[0], "devLogicId")},
    ),
    simple("nic", ("find nic[",), r"find nic\[(?P<server>[\w.:]{1,50})%(?P<text>[\w.@:-]{1,40})\] success"),
    simple("tls", ("TLS SWITCH",), r"TLS SWITCH \((?P<text>[0-9]{1,3})\)"),
    _limit("connect_limit", "HCCL_CONNECT_TIMEOUT", "HCCL_CONNECT_TIMEOUT"),
    _limit("exec_limit", "HCCL_EXEC_TIMEOUT", "ExecTimeOut"),
    simple(
        "process",
        ("RankID",),
        r"\(PID ?: ?(?P<pid>[0-9]{1,10})[,;] ?Device ?: ?(?:-1|(?P<device_id>[0-9]{1,5}))[,;] ?"
        rf"RankID ?: ?(?P<global_rank>{RANK})\)(?: ?(?P<text>ERR[0-9]{{5}}))?",
    ),
    simple("start", ("attr init success",), r"attr init success"),
    simple("resumed", ("HcclCommResume",), r"HcclCommResume: ?success"),
    simple("stopped", ("closing signal",), r"Sending process (?P<pid>[0-9]{1,10}) closing signal (?P<text>SIG\w{1,8})"),
)
