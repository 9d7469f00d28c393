"""Failures while a group is created or a link is set up, and what HCCL's heartbeat suspects."""

import re

from kdump_etl.decoders.messages.collectives.events import ADDRESS, RANK, address, count, simple, word
from kdump_etl.decoders.messages.fields import LINE
from kdump_etl.decoders.messages.model import Row

#: The rest of a message, which may state the limit that ran out.
_LIMIT = r"(?:[^\r\n]{0,60}?timeout ?[\[:](?P<timeout_s>[0-9]{1,9})(?: ?s)?\]?)?"
_PEER = rf"(?P<peer_server>{ADDRESS})/(?P<peer_physical_id>{RANK})"
#: A console's message, and not a list of ids or the name of a test.
_SAID = rf"\)?: ?(?=\[PID|[0-9]{{4}}-|[A-Z]){LINE}"


def _listed(found: re.Match[str]) -> Row:
    ranks = (int(rank) for rank in re.findall(r"\b[0-9]{1,16}(?=[,\]])", found[0].partition(found["text"])[2]))
    return {"listed_ranks": [rank for rank in ranks if rank < 1_000_000], "text": None}


def _link(found: re.Match[str]) -> Row:
    text = found[0]
    peer, _, device = (word(text, "remoteIpAddr|remote_ip_addr") or "").partition("/")
    return {
        "group_rank": count(text, "localUserrank"),
        "peer_rank": count(text, "remoteUserrank"),
        # With no device, the address may be a server's or a device's.
        "peer_server" if device else "peer_ip": address(peer),
        "peer_physical_id": int(device) if re.fullmatch(RANK, device) else None,
        **of_tag(word(text, "tag")),
    }


def of_tag(tag: str | None) -> Row:
    """A tag is `{operator}_{group}`. In graph mode it is `Hcom{operator}_{hash}_{n}`, and names no group."""
    operator, _, group = (tag or "").partition("_")
    is_graph = operator.startswith("Hcom")
    return {"collective": operator.removeprefix("Hcom") or None, "group_name": None if is_graph else group or None}


def _cqe(found: re.Match[str]) -> Row:
    local, _, remote = found[0].rpartition("remoteIP{")
    return {
        "peer_ip": address(word(remote, "deviceIp" if local else "remoteIP|ip")),
        "peer_server": address(word(remote, "server")),
        "device_ip": address(word(local, "deviceIp")),
    }


def _suspicion(found: re.Match[str]) -> Row:
    words = found["text"].lower()
    return {"text": next((kind for kind in ("cqe", "stuck", "lost") if kind in words), words)}


PARSERS = (
    simple(
        "group_wait",
        ("socket timeout", "from fdhandle"),
        r"(?:topo exchange (?P<text>server|agent) get socket timeout|receive (?:msg length )?from fdhandle failed)"
        + _LIMIT,
    ),
    simple("group_wait", ("EI00",), rf"EI0015{_SAID}"),
    simple("arrived", ("connected rankinfo",), r"connected rankinfo(?P<text>\[LINE [0-9]+\]):[\[\]0-9, ]*", _listed),
    simple("absent", ("connect agent[",), r"Failed to connect (?P<text>agent)\[[0-9, ]*\]?", _listed),
    simple(
        "port_taken",
        ("specific port[", "EI00", "EJ0003"),
        rf"listen on ip\[{ADDRESS}\] and specific port\[[0-9]+\] fail|(?:EI0019|EJ0003){_SAID}",
    ),
    simple(
        "link_wait",
        ("establish timeout",),
        rf"wait socket establish timeout, role\[[0-9]+\] rank\[(?P<group_rank>{RANK})\]{_LIMIT}",
    ),
    simple("link_wait", ("socket timeout",), rf"rank\[(?P<group_rank>{RANK})\] get socket timeout"),
    # A row of the table LINK_ERROR_INFO: the peer, then this process.
    simple(
        "link_wait",
        ("time out", "no connect"),
        rf"\| *(?P<peer_ip>{ADDRESS})\((?P<peer_rank>{RANK})\) *\|(?:[ 0-9]{{1,40}}\|)? *(?P<device_ip>{ADDRESS})"
        rf"\((?P<group_rank>{RANK})\) *\|[^\r\n]{{0,80}}?(?:time out|no connect) *\|?",
    ),
    simple(
        "link_wait",
        ("p2p timeout",),
        rf"connected p2p timeout{_LIMIT}\. local logicDevid: ?(?P<device_id>{RANK}), "
        rf"remote physic id: ?(?P<peer_physical_id>{RANK})",
    ),
    simple("link_wait", ("EI00",), rf"EI00(?:06|10){_SAID}"),
    simple("link_failed", ("Link para",), rf"(?:create|creak)Link para ?:{LINE}", _link),
    simple(
        "probe",
        ("to dstRank",),
        rf"srcRank \(server (?P<server>{ADDRESS}), device ID (?P<physical_id>{RANK})\) fails to connect to "
        rf"dstRank \(server (?P<peer_server>{ADDRESS}), device ID (?P<peer_physical_id>{RANK})\)",
    ),
    simple(
        "mismatch",
        ("CMD information",),
        r"CMD information [\w ]{1,30} check fail\. local\[(?P<text>[^\]]{0,200})\], remote\[[^\]]{0,200}\]",
    ),
    simple(
        "mismatch",
        ("local end ",),
        r"inconsistent between ranks[^\r\n]{0,300}?local end \[?(?P<text>[^\s,\]]{1,200})\]?, remote end \S{1,200}",
    ),
    simple("cqe", ("cqe err",), rf"cqe err(?:or)? status\[(?:12|5)\]{LINE}", _cqe),
    simple(
        "cqe",
        ("error CQE",),
        rf"error CQE occurred[^\r\n]{{0,200}}?Peer information: server (?P<peer_server>{ADDRESS}), "
        rf"device ID (?P<peer_physical_id>{RANK}), device IP (?P<peer_ip>[\w.:]{{1,50}}\w)",
    ),
    simple(
        "verdict",
        ("Exception Location",),
        rf"Cluster Exception Location\[IP/ID\] ?: ?\[{_PEER}\][^\r\n]{{0,200}}?"
        r"ExceptionType ?: ?\[(?P<text>[^\]]{1,60})\]",
        _suspicion,
    ),
    simple(
        "heartbeat",
        ("crimer rank",),
        rf"crimer rank \[{_PEER}\] status\[(?P<text>LOST|STUCK|ERROR CQE)\] "
        rf"by informer rank \[(?P<server>{ADDRESS})/(?P<physical_id>{RANK})\]",
        _suspicion,
    ),
    simple(
        "peer_gone",
        ("by peer",),
        r"(?:retrieving hcclUniqueId from|gloo/transport)[^\r\n]{0,300}?Connection (?:reset|closed) by peer",
    ),
)
