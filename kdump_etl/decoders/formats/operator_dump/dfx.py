"""What an exception dump's `dfx_message` adds to its header: the operator, and the only record of addresses."""

import re
from collections import defaultdict, deque
from typing import Any

from kdump_etl.decoders.formats.operator_dump.header import Entry
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import Problem

UNREAD_MEMORY = Problem(
    "unread_device_memory",
    "warning",
    "The device's memory could not be read, so an exception dump holds zeros in its place.",
)

_ADDRESS = r"(0x[0-9a-fA-F]{1,16}|\d{1,19}|\(nil\))"
_NODE = re.compile(
    r"node_name:(?P<op_name>[^\n]{0,4096}?), ?node_type:(?P<op_type>[^,\n]*)"
    r"(?:, ?stream_id:(?P<stream_id>\d{1,10}), ?task_id:(?P<task_id>\d{1,10}))?",
    re.ASCII,
)
_LOADING = re.compile(
    rf"begin to load [^,\n]{{0,80}}, ?index:(\d{{1,9}})|dump \w+ data, ?addr:{_ADDRESS}; ?size:(\d{{1,19}})", re.ASCII
)
_DESCRIBED = re.compile(rf"\[AIC_INFO\] (input|output|workspace):(\d{{1,9}});[^\n]{{0,2048}}?addr:{_ADDRESS}", re.ASCII)
_INVALID = re.compile(rf"the address maybe invalid[^\n]{{0,200}}?addr info: ?{_ADDRESS}; ?(\d+)", re.ASCII)


def operator_columns(dfx_message: str) -> dict[str, Any]:
    """Name, type, stream and task, of which the file name of the normal form lacks the stream."""
    match = _NODE.search(dfx_message)
    fields = match.groupdict() if match else {}
    return {name: int(text) if name.endswith("_id") else text for name, text in fields.items() if text}


def fill_addresses(entries: list[Entry], dfx_message: str, out: Output) -> None:
    loaded = _loaded(dfx_message)
    for entry in entries:
        if addresses := loaded.get((entry.arg_index, entry.size)):
            entry.address = addresses.popleft()
    for role, described in _described(dfx_message).items():
        # Tensors with a null address are described, but not dumped.
        dumped, present = [entry for entry in entries if entry.role == role], list(filter(None, described.values()))
        if len(dumped) == len(present):
            for entry, address in zip(dumped, present, strict=True):
                entry.address = entry.address or address
    for address, size in _INVALID.findall(dfx_message):
        out.problem(UNREAD_MEMORY, f"the {size} bytes at {address} could not be read, and were dumped as zeros")


def _number(address: str) -> int:
    return 0 if address == "(nil)" else int(address, 16 if address.startswith("0x") else 10)


def _loaded(dfx_message: str) -> dict[tuple[int, int], deque[int]]:
    """The brief form's addresses, by argument and size. An argument that is a list of tensors has several."""
    loaded: dict[tuple[int, int], deque[int]] = defaultdict(deque)
    argument = -1
    for index, address, size in _LOADING.findall(dfx_message):
        if index:
            argument = int(index)
        else:
            loaded[argument, int(size)].append(_number(address))
    return loaded


def _described(dfx_message: str) -> dict[str, dict[int, int]]:
    """The normal form's addresses, by role and slot."""
    described: dict[str, dict[int, int]] = defaultdict(dict)
    for role, slot, address in _DESCRIBED.findall(dfx_message):
        described[role][int(slot)] = _number(address)
    return described
