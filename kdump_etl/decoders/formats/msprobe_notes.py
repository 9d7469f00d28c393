"""msprobe's `stack.json` and `construct.json`: the source lines and the module of each call in `dump.json`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from kdump_etl.decoders.formats.operator_dump.names import folder_columns
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import whole
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import Problem
from kdump_etl.tables.tensors import CALL_NOTES

UNREADABLE_NOTES = Problem(
    "unreadable_call_notes", "warning", "A `stack.json` or `construct.json` is cut, or is not JSON. No tensor is lost."
)

_CALL = rb'"[^"\n]{1,1000}\.(?:(?:for|back)ward|parameters_grad)(?:\.\d+)?"'
_START = rb"(?:\xef\xbb\xbf)?\s*\{\s*"
_OPENING = re.compile(_START + rb'(?:%b\s*:\s*(?:null|["\[])|"0"\s*:\s*\[\s*\[\s*%b)' % (_CALL, _CALL))
_EMPTY = re.compile(_START + rb"\}\s*")
_FRAME = re.compile(r'File "?(?P<path>.*?)"?, line (?P<line>\d+), in (?P<function>[^,\s]*),?(?P<code>.*)', re.DOTALL)


def _recognises(source: Source) -> bool:
    name = source.basename.lower().removesuffix(".gz")
    return name in ("stack.json", "construct.json") and bool(
        _OPENING.match(source.head) or _EMPTY.fullmatch(source.head)
    )


def _decode(source: Source, out: Output) -> None:
    try:
        document = json.loads(whole(source, out.options))
    except (ValueError, RecursionError) as error:
        out.problem(UNREADABLE_NOTES, f"expected JSON: {error!s:.200}", line_no=getattr(error, "lineno", None))
        return
    folders = folder_columns(source.name)
    notes = _stacks(document) if source.basename.lower().startswith("stack") else _modules(document)
    for note in notes:
        texts = {column: text.encode(errors="replace").decode() for column, text in note.items()}
        out.row(CALL_NOTES, rank=folders.get("rank"), step=folders.get("step"), **texts)


def _modules(document: dict[str, Any]) -> Iterator[dict[str, str]]:
    for name, parent in document.items():
        module = parent[0] if isinstance(parent, list) and parent else parent
        if isinstance(module, str):
            yield {"op_name": name, "module": module}


def _stacks(document: dict[str, Any]) -> Iterator[dict[str, str]]:
    """An entry is a call and its frames, or a number and `[calls, frames]`."""
    for key, entry in document.items():
        is_shared = isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], list)
        names, frames = entry if is_shared else ([key], entry)
        matches = [_FRAME.match(str(frame)) for frame in (frames if isinstance(frames, list) else [frames])]
        if stack := "\n".join(_frame_text(match) for match in matches if match):
            yield from ({"op_name": str(name), "stack": stack} for name in names)


def _frame_text(frame: re.Match[str]) -> str:
    code = " ".join(frame["code"].split())
    return f"{frame['path']}:{frame['line']} in {frame['function']}{': ' * bool(code)}{code}"


DECODER = Decoder("msprobe_notes", 18, _recognises, _decode)
