"""Which rank is at fault, and what the others were doing."""

from collections.abc import Iterator, Sequence

from kdump_etl.answers.diagnosis.model import Record
from kdump_etl.answers.diagnosis.ranks import Launch
from kdump_etl.output.diagnosis.facts import cut, phrase, ranges
from kdump_etl.output.diagnosis.outline import Section
from kdump_etl.wording import counted, place

_MOST_LAUNCHES, _MOST_LINES, _MOST_RANGES = 5, 4, 8
_NETWORK = "Check the link between those devices with hccn_tool, and the switch ports that they use."
_OPERATORS = (
    "Every rank must call the same collective operators, in the same order and with equal sizes. Look for an `if` "
    "that depends on the rank or on its data."
)
_STACK = (
    "Find out what that process was doing. Read the end of its console. Look in `dmesg` on its host to see if it was "
    "killed. While it hangs, take a stack dump with py-spy."
)
_SLOW = (
    "See what delays that rank, such as a checkpoint, a compilation or its data. Raise HCCL_CONNECT_TIMEOUT or"
    " HCCL_EXEC_TIMEOUT if the delay is expected."
)
_SETUP = "Check that the rank started, and that HCCL_SOCKET_IFNAME and the firewall let it reach the root's port."
_ADD_LOGS = (
    "Add ~/ascend/log of every server, both run/ and debug/. A log with no error is evidence too, but a missing log "
    "says nothing."
)
_RECORD_MORE = (
    "Run again with HCCL_DIAGNOSE_ENABLE=1 to record each peer, and HCCL_ENTRY_LOG_ENABLE=1 to record each operator."
)
_NEXT_STEPS = {
    **dict.fromkeys(("broken_link", "link_cycle", "probe"), _NETWORK),
    **dict.fromkeys(("mismatch", "behind", "odd_operator"), _OPERATORS),
    **dict.fromkeys(("not_arrived", "other_nic", "group_root"), _SETUP),
    "late": _SLOW,
    "other_tls": "Give every device the same TLS setting (hccn_tool -tls).",
    "waits_on_itself": "See which task ran before the operator on that rank's other streams.",
}


def with_launches(sections: Sequence[Section], launches: Sequence[Launch]) -> list[Section]:
    """A rank at fault goes first. That nobody can be named is said last, since it explains nothing."""
    named = [launch_section(launch) for launch in launches if launch.in_state("root")]
    unnamed = [launch_section(launch) for launch in launches if not launch.in_state("root")]
    hidden = len(named[_MOST_LAUNCHES:]) + len(unnamed[_MOST_LAUNCHES:])
    rest = [Section(f"{counted(hidden, 'more multi-rank failure')}; the view `ranks` has all.", {})] if hidden else []
    return [*named[:_MOST_LAUNCHES], *sections, *unnamed[:_MOST_LAUNCHES], *rest]


def launch_section(launch: Launch) -> Section:
    roots, missing = launch.in_state("root"), launch.in_state("missing")
    facts = {
        "Job": [launch.job],
        "Case": [launch.case_name],
        "At fault": cut([_whereabouts(rank) for rank in roots], _MOST_LINES),
        "Waiting": cut(list(_by_reason(launch.in_state("waiting"))), _MOST_LINES),
        "Others": list(_by_reason(launch.in_state("other"))),
        "No log": [_names(missing)] if missing else [],
        "Try next": [_next_step(roots, missing)],
    }
    return Section(launch.verdict, {label: lines for label, lines in facts.items() if any(lines)})


def _whereabouts(rank: Record) -> str:
    shown = rank | {"server": None if rank["server"] == rank["host"] else rank["server"]}
    where = phrase(shown, name="{}", host="host {}", server="address {}", physical_id="card {}", pid="process {}")
    return f"{where}: {place(rank)}"


def _by_reason(ranks: Sequence[Record]) -> Iterator[str]:
    reasons: dict[str, list[Record]] = {}
    for rank in ranks:
        reasons.setdefault(rank["reason"], []).append(rank)
    for reason, alike in reasons.items():
        yield f"{_names(alike)}: {reason.removeprefix('it ')} ({place(alike[0])})"


def _names(ranks: Sequence[Record]) -> str:
    if len(ranks) == 1:
        return ranks[0]["name"]
    if any(rank["rank"] is None for rank in ranks):
        return counted(len(ranks), "rank")
    return "ranks " + ", ".join(cut(ranges(rank["rank"] for rank in ranks).split(", "), _MOST_RANGES))


def _next_step(roots: Sequence[Record], missing: Sequence[Record]) -> str:
    if roots:
        return (
            "Fix that rank's own error. The timeouts only follow from it."
            if roots[0]["first_error"]
            else _NEXT_STEPS.get(roots[0]["rule"], _STACK)
        )
    if missing:
        return _ADD_LOGS
    return _RECORD_MORE
