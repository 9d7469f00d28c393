"""What the exception dump logs while it works: the tensors that it reads, and the files that it writes."""

import re
from collections import Counter
from dataclasses import dataclass, field

from kdump_etl.decoders.messages.fields import LINE, NO_ID, WORD, number, numbers, task_ids, value
from kdump_etl.decoders.messages.model import Parser, Place, Row
from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import OPERATOR_ARGS

_ROLES = ("input", "output", "workspace", "tiling")
_TENSOR_TYPES = {2: "input", 3: "output", 4: "workspace", 7: "tiling"}
_CORE_TYPES = {0: "aic", 1: "aiv"}
_DUMP_NAME = re.compile(r"(?:/(\d{1,9})/)?(?:exception_info\.(\d{1,9})|[^/]*)\.(\d{1,9})\.\d{16,17}$")


@dataclass
class _Dump:
    """How far the dump of one task has got."""

    task: Row
    role: str = "buffer"
    arg_index: int | None = None
    slots: Counter[str] = field(default_factory=Counter)

    def finish(self, out: Output) -> None:
        """Its rows are written as they come."""


def _dump(at: Place) -> _Dump:
    dump = at.thread.drafts.get("dump")
    # Each failure line makes a new `task`, even if its ids repeat.
    if dump is None or dump.task is not at.thread.task:
        dump = at.thread.drafts["dump"] = _Dump(at.thread.task)
    return dump


def _role(words: str, default: str = "buffer") -> str:
    return next((role for role in _ROLES if role in words.lower()), default)


def _begin_load(found: re.Match[str], at: Place) -> None:
    dump = _dump(at)
    dump.role, dump.arg_index = _role(found["what"]), int(found["index"])


def _end_load(_: re.Match[str], at: Place) -> None:
    dump = _dump(at)
    dump.role, dump.arg_index = "buffer", None


def _tensor_type(found: re.Match[str], at: Place) -> None:
    dump = _dump(at)
    dump.role = _TENSOR_TYPES.get(int(found[1]), dump.role)


def _data(found: re.Match[str], at: Place) -> None:
    dump, text = _dump(at), found["fields"]
    fields = dict(re.findall(r"(\w+)=([^;]*);", text))
    role = _role(found["what"] + fields.get("type", ""), dump.role)
    arg_index = value(text, "index") if dump.arg_index is None else dump.arg_index
    at.row(
        OPERATOR_ARGS,
        record="dump",
        **dump.task,
        role=role,
        slot=dump.slots[role],
        arg_index=None if arg_index == NO_ID else arg_index,
        shape=numbers(fields["shape"]) if "shape" in fields else None,
        format=fields.get("format"),
        dtype=dtype_named(fields["dtype"]) if "dtype" in fields else None,
        address=0 if "(nil)" in text else value(text, "addr|address", "[;,]"),
        size_bytes=value(text, "size", " ?bytes"),
    )
    dump.slots[role] += 1


def _payload(found: re.Match[str], at: Place) -> None:
    row = {"slot": int(found["slot"]), "address": number(found["address"]), "size_bytes": number(found["size"])}
    at.row(OPERATOR_ARGS, record="dump", **at.thread.task, role=found["role"].lower(), **row)


def _file(found: re.Match[str], at: Place) -> None:
    path, task = found["path"].strip(), at.thread.task
    if "kernel" in (found["what"] or ""):
        at.clue("kernel_file", found, text=path, **task)
        return
    if named := _DUMP_NAME.search(path[-300:]):
        ids = zip(("device_id", "stream_id", "task_id"), named.groups(), strict=True)
        stated = {name: int(text) for name, text in ids if text}
        known = {name: found_id for name, found_id in task.items() if found_id is not None}
        task = stated | known if task.get("task_id") == stated["task_id"] else stated
    at.clue("dump_file", found, text=path, **task)


def _bad_address(found: re.Match[str], at: Place) -> None:
    span = re.search(rf"addr info:\s*({WORD});\s*(\d{{1,18}})\b", found[0])
    place = {"address": number(span[1]), "size_bytes": int(span[2])} if span else {}
    at.clue("bad_address", found, **at.thread.task, **place)


def _begin_dump(found: re.Match[str], at: Place) -> None:
    ids = {name: found_id for name, found_id in task_ids(found[0]).items() if found_id is not None}
    if ids.items() - at.thread.task.items():
        at.thread.task = ids
    name = re.search(r"kernelName=([^\s,]+?)(?:,|\.?\s*$)", found[0])
    at.clue(
        "super_kernel" if found["callback"] else "dump_begin", found, kernel_name=name and name[1], **at.thread.task
    )


def _error_place(found: re.Match[str], at: Place) -> None:
    text, core_type = found[0], value(found[0], "coreType")
    core = {"core_id": value(text, "coreId"), "core_type": None if core_type is None else _CORE_TYPES.get(core_type)}
    if symbol := re.search(rf"symbol=(.*)\+({WORD})\b", text):
        at.clue("error_symbol", found, text=symbol[1], pc_offset=number(symbol[2]), **core, **at.thread.task)
    elif found["what"] == "PC":
        names = {"address": "fixedCurrentPC", "pc_start": "fixedStartPC", "pc_offset": "fixedPCOffset"}
        pcs = {column: value(text, name, "[,.]") for column, name in names.items()}
        at.clue("error_pc", found, **pcs, **core, **at.thread.task)


_TAGGED = ("[Dump][",)
PARSERS = (
    Parser(_TAGGED, r"begin to load (?P<what>[\w ]{1,60}), index:\s*(?P<index>\d{1,10})", _begin_load),
    Parser(_TAGGED, r"end to load ", _end_load),
    Parser(_TAGGED, r"tensor type:\s*(\d{1,3})\b", _tensor_type),
    Parser(_TAGGED, rf"dump (?P<what>args|workspace|tiling|mc2|tensor) data,(?P<fields>{LINE})", _data),
    Parser(
        _TAGGED,
        rf"\[Dump\]\[(?P<role>[Ii]nput|[Oo]utput|[Ww]orkspace)\]\[(?P<slot>\d{{1,9}})\] addr (?P<address>{WORD}),"
        r" size (?P<size>\d{1,18})\.",
        _payload,
    ),
    Parser(
        _TAGGED,
        rf"(?:dump (?P<what>[a-z ]{{1,20}}) to file, file:|The exception dump file path is)(?P<path>{LINE})",
        _file,
    ),
    Parser(
        (*_TAGGED, "maybe invalid"),
        r"(?:the address maybe invalid|\[Dump\]\[Exception\].{0,200}?(?:D2H|Dump exception.{0,200}?) failed)" + LINE,
        _bad_address,
    ),
    Parser(
        (*_TAGGED, "Begin to dump"),
        rf"Begin to dump (?P<callback>callback )?exception\.{LINE}",
        _begin_dump,
    ),
    Parser(("information. coreId",), rf"Error (?P<what>PC|symbol) information\.{LINE}", _error_place),
)
