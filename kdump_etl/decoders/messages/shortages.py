"""Memory that ran out, and page faults."""

import re
from typing import Any

from kdump_etl.decoders.messages.fields import CLOSED, LINE, REST, value
from kdump_etl.decoders.messages.model import Parser, Place
from kdump_etl.tables.logs import MEMORY_EVENTS

_UNIT_BYTES = {"bytes": 1, "B": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40}
#: The values of bits 13:10 of the driver's flags that ask for the host's memory.
_HOST_MEMORY_KINDS = (2, 6)
_PAGE_FAULT = re.compile(
    r"devmm_page_fault_d2h_query_flag|[Pp]age fault|Vm fault failed|get_heap by start failed|is not allow fault"
    r"|previous alloced|not p2p pa"
)


def _event(event: str, found: re.Match[str], at: Place, **values: Any) -> None:
    at.failure_count += 1
    at.row(MEMORY_EVENTS, event=event, message=found[0].strip(), **values)


def _allocator(found: re.Match[str], at: Place) -> None:
    """PyTorch's own message, which stands outside CANN's blocks and so has no time."""
    size = round(float(found["size"]) * _UNIT_BYTES[found["unit"]]) if found["size"] else None
    when = {"logged_at": None} if at.thread.tid is None else {}
    _event("oom", found, at, size_bytes=size, device_id=value(found[0], r"\(NPU", CLOSED), **when)


def _runtime(found: re.Match[str], at: Place) -> None:
    text = found[0]
    before = found.string[max(found.start() - 120, 0) : found.start()]
    is_el0004 = at.thread.message_id == "EL0004" or "EL0004" in before
    if at.thread.message_id == "EE1013" and "DeviceMemory" not in text:
        _event("host_oom", found, at)
    elif "allocate host" not in text and (is_el0004 or re.search("DeviceMemory|requested by", text)):
        _event("oom", found, at, size_bytes=value(text, "size", r"[\],(]"), device_id=at.thread.device_id)


def _driver(found: re.Match[str], at: Place) -> None:
    text = found[0]
    flags = value(text, "drvFlag", "(?=[,.!])")
    is_host = "HostMemAlloc" in found.string if flags is None else flags >> 10 & 0xF in _HOST_MEMORY_KINDS
    event = "oom_retry" if at.message.level not in ("ERROR", None) else "host_oom" if is_host else "oom"
    sizes = {"size_bytes": value(text, "size", r"[(,]"), "module_id": value(text, "moduleId", CLOSED)}
    _event(event, found, at, device_id=value(text, "device_id|drvDevId", CLOSED), **sizes)


def _page_fault(found: re.Match[str], at: Place) -> None:
    text = found[0]
    address = value(text, r"va\(|va|fault_addr")
    address = value(text, "start") if address is None else address
    if address is None or not _PAGE_FAULT.search(text):
        return
    # The header's pid is the log daemon's.
    row = {"address": address, "pid": value(text, "hostpid|pid"), "tid": None, "device_id": value(text, "devid")}
    first, last, bitmap = value(text, "start_va"), value(text, "end_va"), value(text, "bitmap")
    if "previous alloced" in text and first is not None and last is not None:
        # The line before it names the process.
        earlier = at.last_page_fault if at.last_page_fault.get("address") == address else {}
        row |= {name: earlier.get(name) for name in ("pid", "device_id") if row[name] is None}
        _event("page_fault_past_block", found, at, other_address=first, size_bytes=last + 1 - first, **row)
    elif "not p2p pa" in text:
        owner = None if bitmap is None else bitmap >> 26 & 0x3F
        _event("page_fault_wrong_device", found, at, owner_device_id=owner, **row)
    else:
        _event("page_fault", found, at, **row)
    at.last_page_fault = row


PARSERS = (
    Parser(
        ("NPU out of memory",),
        r"NPU out of memory(?:\W{1,3}Tried to allocate\s*(?P<size>\d{1,15}(?:\.\d{1,9})?)\s*"
        rf"(?P<unit>{'|'.join(_UNIT_BYTES)})\b(?:\s*\([^)\r\n]{{0,300}}\)?)?)?",
        _allocator,
        is_alarm=True,
    ),
    Parser(
        ("Failed to allocate",),
        r"Failed to allocate (?:resource\s*\[\s*DeviceMemory\s*\](?: with info\s*\[[^\]\r\n]{0,200}\]?)?"
        r"|(?:host )?memory(?: requested by [\w ]{1,40} module)?)",
        _runtime,
        is_alarm=True,
    ),
    Parser(("halMemAlloc failed",), rf"halMemAlloc failed{REST}", _driver, is_alarm=True),
    Parser(("OOM_NOTIFIER",), r"OOM_NOTIFIER: oom type \d+", lambda found, at: _event("device_os_oom", found, at)),
    Parser(
        ("_fault", " fault", "previous alloced", "not p2p pa"),
        rf"(?:\[devmm\]|devmm_|Host page fault|Vm fault failed|\bpid ?=\d+, va\("
        rf"|\bva=\w+ previous|addr is mapped){LINE}",
        _page_fault,
    ),
)
