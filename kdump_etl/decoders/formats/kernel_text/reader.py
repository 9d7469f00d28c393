"""Finds a kernel's records in lines of text, and keeps track of whose they are."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from kdump_etl.decoders.formats.kernel_dump.layout import OVERFLOW_MARK, POSITIONS, STAMP_NAMES
from kdump_etl.decoders.formats.kernel_dump.problems import OVERFLOW
from kdump_etl.decoders.formats.kernel_text.values import PrintedTensor
from kdump_etl.decoders.messages.mentions import PLACEHOLDER
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED
from kdump_etl.tables.kernel import KERNEL_BLOCKS, PRINTS, TIMESTAMPS

_BLOCK = r"\[(?P<core_type>AI[CV]) Block (?P<block>\d{1,10})(?:/\d{1,10})?\] ?"
#: Source code, manuals and search patterns have this where a record has its first value.
_NO_VALUE = rf"(?:{PLACEHOLDER}|[\"'`])"
#: A message need not end its line, so a record can start anywhere.
_START = re.compile(
    rf"(?:{_BLOCK})?(?:(?P<tensor>DumpTensor: desc=(?!{_NO_VALUE}))"
    rf"|(?P<assertion>\[ASSERT\] (?!(?:\[CANN_VERSION : )?{_NO_VALUE})(?=\[CANN_V|.{{0,600}}?Assertion)))"
    rf"|(?P<print>{_BLOCK.replace('?P<', '?P<print_')})"
    r"|(?:opType=(?P<op_type>[^,\s]{0,200}), ?)?"
    r"(?:(?P<head>DumpHead: (?=AI))|(?P<overflow>(?<!`)Remain block space is not)"
    r"|(?P<thread>blockId=\d{1,10}, threadId=))"
    r"|(?P<stamp>descId is (?=\d))|(?P<shape>shape is \[[\d, ]{1,100}\], dumpSize is \d)"
    r"|(?P<shortened>Warning: the tensor data is too large)",
    re.ASCII,
)
#: Looking for these is far quicker than for `_START`. They have no spaces, which a web page may have changed.
HINTS = ("Dump", "[AI", "descId", "[ASSERT]", "PrintInfo:", "dumpSize", "Remain", "threadId=")
#: This one matters only while a tensor is open.
_HINTS = (*HINTS, "Warning:")
_FIELD = re.compile(r"(\w[\w ]{0,30}?)(?:=| is )(\w{1,40})(,|\.|\s|$)", re.ASCII)
_HEAD = re.compile(r"DumpHead: (AI[CV])-(\d{1,10}),", re.ASCII)
_LOGGED = re.compile(r"(?P<print>PrintInfo: ?)|DumpTensor(?: \(Part\d+\))?:(?! desc=)", re.ASCII)
_RANK = re.compile(r"(?i)(?:rank|default|_TP)[ _:=-]?(\d+)|^(\d+)$", re.ASCII)
_NUMBER = re.compile(r"\d{1,18}", re.ASCII)
_AFTER_VALUES = re.compile(r"(?<=\])(?![\],]).*")
#: What shows that the next line was joined to an assertion's message.
_AFTER_ASSERT = re.compile(r" (?:\[?\d{4}-\d\d-\d\dT\d|E[EHZ]9999|\[ERROR\]|Traceback \(|RuntimeError:|FAILED\b).*")
_LOGGED_PIECE_BYTES = 256
#: Other workers' lines can stand between those of a tensor, but not without end.
_PATIENCE_LINES = 10_000


def _may_hold_record(text: str) -> bool:
    return any(map(text.__contains__, _HINTS))


@dataclass
class _Writer:
    """One process's place in its output."""

    rank: int | None
    #: From the last `DumpHead`.
    block: dict[str, Any] = field(default_factory=dict)
    header_at: int | None = None
    op_type: str | None = None
    thread_idx: list[int] | None = None
    #: What the overflow notice before a `DumpHead` says of it.
    announced: dict[str, Any] = field(default_factory=dict)
    #: A logged print that may have further pieces.
    print_line_no: int = 0
    print_pieces: list[str] = field(default_factory=list)


class Reader:
    """Reads one file. A writer is whatever tells one process's lines from another's."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._writers: dict[str, _Writer] = {}
        self._open: dict[str, PrintedTensor] = {}
        self.has_printed = False

    @property
    def awaits_values(self) -> bool:
        return bool(self._open)

    def printed(self, line_no: int, writer: str, line: str) -> None:
        """Read a console line, with whatever prefix it has."""
        if _may_hold_record(line) and (starts := list(_START.finditer(line))):
            self.has_printed = True
            self._records(line_no, writer, line + "\n", starts, is_logged=False)
            return
        if not writer and len(self._open) == 1:  # Some launchers prefix only the first line of what was written.
            [writer] = self._open
        if (tensor := self._open.get(writer)) and tensor.take_line(line):
            self._took_values(writer, line_no)
        elif self._open and line_no - next(iter(self._open.values())).last_line_no > _PATIENCE_LINES:
            self._close_tensor(next(iter(self._open)))

    def logged(self, line_no: int, writer: str, message: str) -> None:
        """Read a log record's message."""
        state, label = self._writer(writer), _LOGGED.search(message)
        text = message[label.end() :] if label else message
        if label and label["print"]:
            state.print_line_no = state.print_line_no if state.print_pieces else line_no
            state.print_pieces.append(text)
            if len(text.encode()) != _LOGGED_PIECE_BYTES:
                self._close_print(writer)
            return
        self._close_print(writer)
        if not label:
            self._records(line_no, writer, text + "\n", list(_START.finditer(text)), is_logged=True)
        elif tensor := self._open.get(writer):
            tensor.add(text.lstrip(" "))
            self._took_values(writer, line_no)

    def close(self) -> None:
        for writer in self._writers:
            self._close_print(writer)
            self._close_tensor(writer)

    def _writer(self, name: str) -> _Writer:
        if name not in self._writers:
            rank = _RANK.search(name)
            self._writers[name] = _Writer(int(rank[1] or rank[2]) if rank else None)
        return self._writers[name]

    def _took_values(self, writer: str, line_no: int) -> None:
        self._open[writer].last_line_no = line_no
        if self._open[writer].is_finished:
            self._close_tensor(writer)

    def _close_tensor(self, writer: str) -> None:
        if tensor := self._open.pop(writer, None):
            tensor.write(self._out)

    def _close_print(self, writer: str) -> None:
        state = self._writers[writer]
        if state.print_pieces:
            text, state.print_pieces = "".join(state.print_pieces) + "\n", []
            if starts := list(_START.finditer(text)):
                self._records(state.print_line_no, writer, text, starts, is_logged=True)
            else:
                self._print(state, {"line_no": state.print_line_no, **state.block}, text, is_assert=False)

    def _records(self, line_no: int, writer: str, text: str, starts: list[re.Match[str]], *, is_logged: bool) -> None:
        state = self._writer(writer)
        for start, following in pairwise([*starts, None]):
            assert start is not None
            record = text[start.start() : following.start() if following else None]
            place = {"line_no": line_no, **state.block}
            if block := start["block"] or start["print_block"]:
                core_type = start["core_type"] or start["print_core_type"]
                place |= {"core_type": core_type.lower(), "block_idx": int(block)}
            if start["shape"] or start["shortened"]:
                self._remark(writer, record, is_shortened=bool(start["shortened"]))
                continue
            if not is_logged or not start["assertion"]:
                self._close_tensor(writer)
            if start["tensor"]:
                self._tensor(writer, place, record, text[: starts[0].start()], is_logged)
            elif start["assertion"] or start["print"]:
                self._print(state, place, record, is_assert=bool(start["assertion"]) or "[ASSERT]" in record)
            elif start["stamp"]:
                self._stamp(state, line_no, record)
            else:
                self._heading(state, line_no, start, record)

    def _print(self, state: _Writer, place: dict[str, Any], message: str, *, is_assert: bool) -> None:
        if is_assert:
            message = _AFTER_ASSERT.sub("", message, count=1)
        self._out.row(PRINTS, **place, thread_idx=state.thread_idx, is_assert=is_assert, message=message)

    def _stamp(self, state: _Writer, line_no: int, record: str) -> None:
        # The line ends in a full stop, so a number with nothing after it may be cut.
        found = {
            name: int(value) for name, value, end in _FIELD.findall(record) if value.isdigit() and end in (",", ".")
        }
        if "descId" not in found or "pcPtr" not in found or ("entry" in record and "entry" not in found):
            self._out.problem(MALFORMED, f"a timestamp is cut or garbled: {record.strip()[:100]!r}", line_no=line_no)
        if "descId" in found and "timeStamp" in found:
            desc_id = found["descId"]
            row = {"desc_id": desc_id, "name": STAMP_NAMES.get(desc_id), "cycle": found["timeStamp"]}
            if "entry" not in record:  # A line with an entry is FIFO's, and no `DumpHead` speaks for it.
                row |= {**state.block, "header_at": state.header_at}
            self._out.row(
                TIMESTAMPS, **row, line_no=line_no, pc=found.get("pcPtr"), entry_cycle=found.get("entry") or None
            )

    def _heading(self, state: _Writer, line_no: int, start: re.Match[str], record: str) -> None:
        numbers = {name: int(value) for name, value, _ in _FIELD.findall(record) if value.isdigit()}
        if start["overflow"]:
            state.announced = {"op_type": start["op_type"], "overflowed": True}
            self._out.problem(OVERFLOW, "the runtime says that a core's dump space was full", line_no=line_no)
        elif start["thread"]:
            state.block = {"core_type": "simt", "block_idx": numbers.get("blockId")}
            state.thread_idx = [numbers["threadId"], 0, 0] if "threadId" in numbers else None
        elif head := _HEAD.search(record):
            overflowed = numbers["rsv"] == OVERFLOW_MARK if "rsv" in numbers else None
            if overflowed and not state.announced:
                self._out.problem(OVERFLOW, f"{head[1]}-{head[2]} was full, and dropped records", line_no=line_no)
            row: dict[str, Any] = {"op_type": start["op_type"], "overflowed": overflowed, **state.announced}
            state.block = {"core_type": head[1].lower(), "block_idx": int(head[2])}
            state.header_at, state.op_type, state.thread_idx, state.announced = line_no, row["op_type"], None, {}
            row |= {"line_no": line_no, "container": "legacy", "block_dim": numbers.get("block dim")}
            self._out.row(KERNEL_BLOCKS, **row, **state.block)
        else:
            state.block, state.header_at = {}, None
            self._out.problem(MALFORMED, f"a DumpHead names no block: {record.strip()[:100]!r}", line_no=line_no)

    def _tensor(self, writer: str, place: dict[str, Any], record: str, prefix: str, is_logged: bool) -> None:
        state, found = self._writers[writer], {name: value for name, value, _ in _FIELD.findall(record)}
        if not found.get("desc", "").isdigit() or "data_type" not in found:
            message = f"a DumpTensor line is cut or garbled: {record.strip()[:100]!r}"
            self._out.problem(MALFORMED, message, line_no=place["line_no"])
            return
        address, count = re.fullmatch(r"(?:0x)?([0-9a-fA-F]+)", found.get("addr", "")), found.get("dump_size", "")
        columns = place | {
            "origin": "console",
            "rank": None if is_logged else state.rank,
            "op_type": state.op_type,
            "desc_id": int(found["desc"]),
            "address": int(address[1], 16) if address else None,
            "position": found.get("position") if found.get("position") in POSITIONS else None,
        }
        stated = int(count) if count.isdigit() else None
        self._open[writer] = PrintedTensor(columns, found["data_type"], stated, prefix, is_logged, place["line_no"])
        _, bracket, values = record.partition("DumpTensor")[2].partition("[")
        # Its lines were joined into one, and so may be whatever was printed next.
        if bracket and self._open[writer].take_line(_AFTER_VALUES.sub("", bracket + values, count=1)):
            self._took_values(writer, place["line_no"])

    def _remark(self, writer: str, record: str, *, is_shortened: bool) -> None:
        """Take a line that says something about the open tensor."""
        if not (tensor := self._open.get(writer)):
            return
        if is_shortened:
            tensor.is_shortened = True
            self._close_tensor(writer)
        else:
            dims, _, count = record.partition("]")
            tensor.stated_shape = [int(dim) for dim in _NUMBER.findall(dims)]
            tensor.stated_count = int(_NUMBER.findall(count)[0])
