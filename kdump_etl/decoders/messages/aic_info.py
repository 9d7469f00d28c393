"""AIC_INFO blocks, which describe the operator that failed, and its argument words."""

import re
from dataclasses import dataclass, field

from kdump_etl.decoders.messages.fields import LINE, WORD, number, numbers, task_ids, value
from kdump_etl.decoders.messages.model import Parser, Place, Row
from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import OPERATOR_ARGS, OPERATORS

_TAG = r"\[AIC_INFO\]\s*"
_TEXTS = {"dev_func": "kernel_name", "tvm_magic": "binary_magic", "op_file_path": "op_file_path"}
_HEX_BYTES = re.compile(rb"\s*(?:0x[0-9a-fA-F]{2}\s+)*(?:0x[0-9a-fA-F]{0,2}|0)?")
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|[nrt\"'\\])")
_ESCAPED = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}
_ARGS = re.compile(rf"[\s,]*((?:{WORD}[\s,]+){{0,600}})({WORD}(?=\.?\s*$))?")


@dataclass
class _Block:
    line: Row
    #: The columns that its tensors and words repeat.
    key: Row
    row: Row = field(default_factory=dict)
    tiling: list[bytes] = field(default_factory=list)
    attributes: list[bytes] = field(default_factory=list)
    workspace_sizes: list[int] = field(default_factory=list)
    has_workspaces: bool = False

    def finish(self, out: Output) -> None:
        tiling = _tiling_data(b"".join(self.tiling)) if self.tiling else None
        out.row(
            OPERATORS,
            **self.line,
            **self.key,
            **self.row,
            tiling_data=tiling,
            raw_attributes=b"".join(self.attributes) or None,
        )


def _tiling_data(text: bytes) -> bytes:
    """Either `0x5a 0x28 ...` or a C string, which may in turn hold such tokens."""
    data = _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else _ESCAPED.get(m[1], m[1]), text)
    if b"0x" in data and _HEX_BYTES.fullmatch(data):
        return bytes(int(token, 16) for token in data.split() if len(token) == 4)
    return data


def _name(at: Place) -> str:
    """The run and debug copies of a block differ in level, and a joined file interleaves them."""
    return f"aic_info/{at.message.level}/"


def _open(at: Place, **names: str) -> _Block:
    block = _Block(at.line(), {"record": "aic_info", "operator_no": at.new_operator(), **at.thread.task, **names})
    at.thread.start(_name(at), block, at.out)
    return block


def _block(at: Place) -> _Block:
    return at.thread.drafts.get(_name(at)) or _open(at)


def _node(found: re.Match[str], at: Place) -> None:
    task, failed = task_ids(found["ids"]), at.thread.task
    if all(failed.get(name) == task[name] for name in ("stream_id", "task_id")) and task["device_id"] is None:
        task["device_id"] = failed.get("device_id")
    at.thread.task = task
    _open(at, op_name=found["op_name"], op_type=found["op_type"])


def _tensor(found: re.Match[str], at: Place) -> None:
    block, text = _block(at), found["fields"]
    fields = dict(re.findall(r"(\w+):\s*([^;]*);", text))
    address = 0 if "addr:(nil)" in text else value(text + ("" if at.message.is_cut else ";"), "addr", r"[;\s]")
    block.has_workspaces |= found["role"] == "workspace"
    at.row(
        OPERATOR_ARGS,
        **block.key,
        role=found["role"],
        slot=int(found["slot"]),
        shape=numbers(fields["shape"]) if "shape" in fields else None,
        format=fields.get("format"),
        dtype=dtype_named(fields["dtype"]) if "dtype" in fields else None,
        address=address,
        size_bytes=value(text, "size", " ?bytes"),
    )


def _fact(found: re.Match[str], at: Place) -> None:
    block, name, text = _block(at), found["name"], found["value"].strip()
    if name in _TEXTS:
        block.row[_TEXTS[name]] = text or None
    elif name == "kernel_info":
        block.row["node_info"] = text.rpartition("/")[0] or None
    elif name == "workspace_bytes":
        block.workspace_sizes = numbers(text)
    elif name != "workspace_addrs":
        block.row[name] = number(text) if re.fullmatch(WORD, text) else None
    elif not block.has_workspaces:
        sizes = dict(enumerate(block.workspace_sizes))
        for slot, address in enumerate(numbers(text.replace("(nil)", "0"))):
            at.row(OPERATOR_ARGS, **block.key, role="workspace", slot=slot, address=address, size_bytes=sizes.get(slot))


def _binary(found: re.Match[str], at: Place) -> None:
    """A value that runs to the end of its record, in which spaces and line ends are data."""
    block, data = _block(at), found["value"].encode()
    if at.message.raw and found.end() == len(found.string):
        data = at.message.raw.rpartition(found["label"].encode())[2]
    if found["name"] != "tiling_data":
        block.attributes.append(data)
    elif data := data.partition(b"\n")[0]:
        block.tiling.append(data)
        block.row["is_tiling_cut"] = at.message.is_cut


def _args(found: re.Match[str], at: Place) -> None:
    listed = _ARGS.match(found["words"])
    assert listed  # Every part of the pattern is optional.
    words = numbers(listed[1])
    if listed[2] and not (at.message.is_cut or at.message.is_open_ended):
        words.append(number(listed[2]))
    # The end of the printed range changed its meaning between releases, so only its start is used.
    first = int(found["first"] or found["first_later"] or 0)
    block = at.thread.drafts.get(_name(at))
    key = block.key if block else {"record": "args", **at.thread.task}
    slots = ({"slot": slot, "value": word} for slot, word in enumerate(words, first))
    at.rows(OPERATOR_ARGS, key | {"role": f"arg_{found['when']}"}, slots)


_TRIGGERS = ("[AIC_INFO]",)
PARSERS = (
    Parser(
        _TRIGGERS,
        rf"{_TAG}node_name:\s*(?P<op_name>.{{0,1000}}?), node_type:\s*(?P<op_type>[^,]{{0,200}}),(?P<ids>{LINE})",
        _node,
    ),
    Parser(_TRIGGERS, rf"{_TAG}(?P<role>input|output|workspace):(?P<slot>\d{{1,9}});(?P<fields>{LINE})", _tensor),
    Parser(
        _TRIGGERS,
        rf"{_TAG}(?P<name>block_dim|tiling_key|kernel_info|workspace_bytes|workspace_addrs|{'|'.join(_TEXTS)}):"
        rf"(?P<value>{LINE})",
        _fact,
    ),
    Parser(_TRIGGERS, rf"(?s)(?P<label>{_TAG}(?P<name>tiling_data|all[ _]attrs):)(?P<value>.*?)(?={_TAG}|\Z)", _binary),
    Parser(
        _TRIGGERS,
        rf"{_TAG}args(?:\((?P<first>\d{{1,9}}) to \d+\))? (?P<when>before|after) execute"
        r"(?:\((?P<first_later>\d{1,9}) to \d+\))?:(?P<words>[^\[\r\n]{0,13000})",
        _args,
    ),
)
