"""The messages that an INFO log holds by the million: allocations, launches and graph addresses.

Each is one pattern whose groups are named after columns, so that RE2 can apply it to a large block as `re` does to
one line. The patterns keep to the syntax that both know.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from kdump_etl.decoders.messages.fields import ADDRESS, COUNT, number
from kdump_etl.decoders.messages.model import Message, Parser, Place
from kdump_etl.tables.logs import FAULT_CLUES, LAUNCHES, MEMORY_EVENTS
from kdump_etl.tables.model import TEXT, Table

#: A longer text is a console line that holds many messages.
_MAX_MESSAGE_LENGTH = 2000
_LOWEST_DEVICE_ADDRESS = 1 << 44


@dataclass(frozen=True)
class Rule:
    """A message that gives one row, whatever came before it."""

    triggers: tuple[str, ...]
    pattern: str
    table: Table
    constants: Mapping[str, str] = field(default_factory=dict)
    keeps_message: bool = False

    def is_text(self, column: str) -> bool:
        return self.table.schema.field(column).type == TEXT

    def parser(self) -> Parser:
        texts = {name for name in re.findall(r"\(\?P<(\w+)>", self.pattern) if self.is_text(name)}

        def read(found: re.Match[str], at: Place) -> None:
            cells = found.groupdict().items()
            row = {name: cell if name in texts else number(cell) for name, cell in cells if cell}
            if found.lastgroup and _may_be_cut(found, at.message):
                row.pop(found.lastgroup, None)
                if found.lastgroup.endswith("address"):
                    at.damaged(f"the line ends inside an address: {found[0][-80:]}")
                    return
            if self.keeps_message:
                row["message"] = found.string if len(found.string) <= _MAX_MESSAGE_LENGTH else found[0]
            at.line_pos = 0  # As a whole block gives it.
            at.row(self.table, **self.constants, **row)

        return Parser(self.triggers, self.pattern, read)


def _may_be_cut(found: re.Match[str], message: Message) -> bool:
    """Whether the last value may lack its end. A file often lacks only its last line end; the address then shows it."""
    name = found.lastgroup or ""
    if found.end(name) < len(found.string):
        return False
    is_whole_address = name.endswith("address") and number(found[name]) >= _LOWEST_DEVICE_ADDRESS
    return message.is_cut or (message.is_open_ended and not is_whole_address)


def _memory(event: str, triggers: tuple[str, ...], pattern: str) -> Rule:
    is_graph = event.startswith("graph") or event in ("zero_copy", "refresh")
    return Rule(triggers, pattern, MEMORY_EVENTS, {"event": event}, keeps_message=is_graph)


_ADDRESS = rf"(?P<address>{ADDRESS})\b"
_POINTER = r"(?P<address>0[xX]0{0,15}[1-9a-fA-F][0-9a-fA-F]{0,15}|[1-9][0-9]{0,18})\b"
_OTHER = rf"(?P<other_address>{ADDRESS})\b"
_SIZE = rf"(?P<size_bytes>{COUNT})"
_TENSOR = rf"(?P<role>input|output)\[(?P<slot>{COUNT})\]"
_NODE = r"name\[(?P<op_name>[^\[\]]*)\] "
_KIND = r"type\[(?P<memory_type>[A-Z])\] "
_STREAM_TASK = rf"stream_id=(?P<stream_id>{COUNT}), task_id=(?P<task_id>{COUNT}), "
_KERNEL_TYPE = r"kernel_?(?:Attr)?[Tt]ype=[A-Z_0-9()]+, "
# Up to two stage tags, such as [EXEC][DEFAULT], stand between a function's name and its message.
_SAYS = r": ?(?:\[[A-Z_]+\]){0,2} ?"
_ALLOCATION = (
    rf"(?:(?:dev|Device) memory alloc ok|DevMalloc{_SAYS}Succ|device malloc), size={_SIZE}(?:\(bytes\))?, "
    rf"(?:type=(?P<memory_type>{COUNT}), )?(?:moduleId=(?P<module_id>{COUNT}), )?(?:start )?ptr="
)
_VIRTUAL = rf"{_SAYS}device malloc Succ, size={_SIZE}(?:\(bytes\))?, start ptr={_POINTER}"
_ALLOCATED = ("alloc ok", "Succ, size", "device malloc,")

RULES = (
    _memory("alloc", _ALLOCATED, _ALLOCATION + _POINTER),
    _memory("alloc_failed", ("device malloc,",), _ALLOCATION + r"(?:(?:0x)?0+|\(nil\)),"),
    _memory("free", ("DevFree",), rf"DevFree{_SAYS}(?:Device memory free\. |device free )?mem={_ADDRESS}"),
    # These four share their wordings, so here the function's name decides.
    _memory("reserve", ("MemAddress", "MemReserve"), rf"(?:ReserveMemAddress|MemReserveAddress){_VIRTUAL}"),
    _memory("map", ("apMem:",), rf"MapMem{_VIRTUAL}"),
    _memory(
        "release",
        ("MemAddress",),
        rf"ReleaseMemAddress{_SAYS}device free mem={_ADDRESS}",
    ),
    _memory("unmap", ("apMem:",), rf"Un[mM]apMem{_SAYS}device free mem={_ADDRESS}"),
    _memory("graph_tensor", ("[IMAS]",), rf"graph_[0-9]+ {_KIND}{_NODE}{_TENSOR} memaddr\[{_ADDRESS}\]"),
    _memory("graph_memory", ("MallocMemory type[",), rf"MallocMemory {_KIND}memaddr\[{_ADDRESS}\] mem_size\[{_SIZE}\]"),
    _memory(
        "graph_plan",
        ("noalignsize[",),
        rf"{_NODE}(?:optype\[[^\[\]]*\] )?{_TENSOR} ?offset to (?:[a-z]*\[[-0-9]*\] ){{1,8}}noalignsize\[{_SIZE}\]",
    ),
    _memory(
        "zero_copy",
        ("[ZCPY]",),
        rf"Copy (?P<role>input|output) blobs_index (?P<slot>{COUNT}), virtual_addr: {_ADDRESS}, size: {_SIZE}, "
        rf"user_data_addr: {_OTHER}",
    ),
    _memory(
        "zero_copy",
        ("[ZCPY]",),
        rf"\[ZCPY\] (?P<op_name>[^ ]+) update task, args_addr: [^,]*, size: [^,]*, offset: [^,]*, "
        rf"virtual_addr: {_ADDRESS}, user_data_addr: {_OTHER}",
    ),
    _memory("zero_copy", ("[ZCPY]",), rf"Copy Blobs[ -~]{{0,80}}? addr: ?{_ADDRESS}[ -~]{{0,80}}? data: ?{_OTHER}"),
    _memory(
        "refresh",
        ("refresh to addr",),
        rf"\bop:(?P<op_name>[!-'*-~]{{1,500}})\([A-Za-z0-9_]*\) "
        rf"(?P<role>input|output) index:(?P<slot>{COUNT}) addr:{_ADDRESS} refresh to addr:{_OTHER}",
    ),
    Rule(
        ("funcAddr",),
        rf"funcAddr_?= ?(?P<func_address>{ADDRESS}),(?:[^,]*,){{0,4}}? ?(?:\(uint64_t\)\(args_\)|args)= ?"
        rf"(?P<args_address>{ADDRESS})\b",
        LAUNCHES,
    ),
    Rule(
        ("devfunc_name",),
        rf"device_id=(?P<device_id>{COUNT}), {_STREAM_TASK}kernel_name=(?P<kernel_name>[^,]*), "
        r"devfunc_name ?= ?(?P<func_name>[^ ,]*)[ ,]",
        LAUNCHES,
    ),
    Rule(
        (", arg_size=",),
        rf"(?:device_id=(?P<device_id>{COUNT}), )?stream_id=(?P<stream_id>{COUNT}), "
        rf"(?:task_id=(?P<task_id>{COUNT}), )?(?:{_KERNEL_TYPE})?kernel_name=(?P<kernel_name>[^=]*), "
        rf"(?:{_KERNEL_TYPE}funcType=[0-9]+, )?arg_size=(?P<args_size_bytes>{COUNT})",
        LAUNCHES,
    ),
    Rule(
        ("AtomicLaunch",),
        r"AtomicLaunchKernelWithFlag_(?P<op_name>[^ \],;:()\r\n]+)",
        FAULT_CLUES,
        {"clue": "memset"},
        keeps_message=True,
    ),
    Rule(
        ("OpExceptionInfo",),
        rf"save dump op \[(?P<op_name>[^\[\]]*)\] info of task_id: (?P<task_id>{COUNT}), "
        rf"stream_id: (?P<stream_id>{COUNT})",
        FAULT_CLUES,
        {"clue": "task_op"},
    ),
    Rule(
        ("OpExceptionInfo",),
        rf"\] op\[(?P<op_name>[^\[\]]*)\] dev_id: (?P<device_id>{COUNT}), stream_id: (?P<stream_id>{COUNT}), "
        rf"task_id: (?P<task_id>{COUNT}), context_id: (?:4294967295|(?P<context_id>{COUNT})), "
        rf"thread_id: (?:4294967295|(?P<thread_id>{COUNT})), args: (?:{_ADDRESS}|\(nil\)), args_size: {_SIZE}, "
        r"tiling_key: (?P<tiling_key>[0-9]{1,20})",
        FAULT_CLUES,
        {"clue": "task_op"},
    ),
)
PARSERS = tuple(rule.parser() for rule in RULES)
