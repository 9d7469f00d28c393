"""The JSON file that the compiler writes beside each kernel binary."""

import json
import re
from typing import Any

from kdump_etl.decoders.messages.compiling import tensor_columns
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import whole
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED
from kdump_etl.tables.logs import OPERATOR_ARGS, OPERATORS

_OBJECT = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_KEY = {"record": "kernel_json", "operator_no": 1, "line_no": 1}


def _recognises(source: Source) -> bool:
    head = source.head
    is_object = _OBJECT.match(head) is not None
    return is_object and (b'"binFileName"' in head or (b'"kernelName"' in head and b'"blockDim"' in head))


def _decode(source: Source, out: Output) -> None:
    try:
        kernel = json.loads(whole(source, out.options), parse_constant=str)
    except (ValueError, RecursionError) as error:
        out.problem(MALFORMED, f"the kernel's JSON is not valid: {error}", line_no=getattr(error, "lineno", None))
        return
    block_dim, binary = _member(kernel, "blockDim", int), _text(kernel, "binFileName")
    compile_info = kernel.get("compileInfo", kernel.get("compile_info"))
    out.row(
        OPERATORS,
        **_KEY,
        kernel_name=_text(kernel, "kernelName") or binary,
        binary_file=binary and binary + (_text(kernel, "binFileSuffix") or ""),
        binary_magic=_text(kernel, "magic"),
        # A dynamic kernel says -1: each launch chooses.
        block_dim=block_dim if block_dim and block_dim > 0 else None,
        compile_info=None if compile_info is None else json.dumps(compile_info),
        needs_memset=any(parameter is not None for parameter in _member(kernel, "parameters", list) or []),
    )
    supported = _member(kernel, "supportInfo", dict) or {}
    for role in ("input", "output"):
        for slot, tensor in enumerate(_member(supported, f"{role}s", list) or []):
            if isinstance(tensor, dict):
                out.row(OPERATOR_ARGS, **_KEY, role=role, slot=slot, **tensor_columns(tensor))


def _member(parent: dict[str, Any], name: str, kind: type) -> Any:
    return parent[name] if type(parent.get(name)) is kind else None


def _text(parent: dict[str, Any], name: str) -> str | None:
    text = _member(parent, name, str)
    return text if text and text.isprintable() else None


DECODER = Decoder("kernel_json", 1, _recognises, _decode)
