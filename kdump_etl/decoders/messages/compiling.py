"""The parameters that an operator was compiled with, and the module that implements it."""

import ast
import json
import re
import warnings
from dataclasses import dataclass
from typing import Any

from kdump_etl.decoders.messages.model import CUT_RECORD, Parser, Place, Row
from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.logs import OPERATOR_ARGS, OPERATORS

_MAX_PIECES = 1000
_LABELS = {"kernel_name": "kernelName", "module": "module name", "function": "op name "}

#: Round brackets become an object, under a key that no string holds. A second key stands for a last comma.
_JSON_SPELLINGS = {"None": "null", "True": "true", "False": "false", "(": r'{"\u0027":[', ",)": '],",":0}', ")": "]}"}


@dataclass
class _Parameters:
    """A record that comes in pieces, each with a header of its own."""

    line: Row
    operator_no: int
    #: The source line that prints it.
    site: str
    pieces: list[str]

    def finish(self, out: Output) -> None:
        opening, _, text = "".join(self.pieces).partition("op inputs: ")
        inputs, _, text = text.partition(", outputs: ")
        outputs, _, attributes = text.partition(", attrs: ")
        groups = [_literals(group) for group in (inputs, outputs, attributes.rstrip().removesuffix("."))]
        if None in groups:
            out.problem(CUT_RECORD, "an operator's compile parameters are cut or garbled", line_no=self.line["line_no"])
        key = self.line | {"record": "compile", "operator_no": self.operator_no}
        names = {column: re.search(rf"{label}\[([^\]]*)\]", opening) for column, label in _LABELS.items()}
        out.row(
            OPERATORS,
            **key,
            **{column: found and found[1] for column, found in names.items()},
            **_attributes(groups[2]),
        )
        for role, tensors in zip(("input", "output"), groups, strict=False):
            for slot, tensor in enumerate(_flattened(tensors or [])):
                if isinstance(tensor, dict):  # An absent optional input is None, and keeps its slot.
                    out.row(OPERATOR_ARGS, **key, role=role, slot=slot, **tensor_columns(tensor))


class _NamesAsText(ast.NodeTransformer):
    """Python prints infinity and NaN as the bare names `inf` and `nan`, which are no literals."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(node.id)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        return ast.Constant(ast.unparse(node)) if isinstance(node.operand, ast.Name) else node


def _literals(text: str) -> list[Any] | None:
    """The members of a Python tuple as JSON values. The text is parsed, never run."""
    try:
        members = _as_json(text)
    except (ValueError, RecursionError):
        try:
            members = _as_python(text)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):  # The last is the parser's stack.
            return None
    return members if isinstance(members, list) else [members]


def _as_json(text: str) -> Any:
    """Most such texts are JSON in another spelling, and that is read several times as fast."""
    parts = text.split("'")
    syntax = "'".join(parts[::2])
    if '"' in text or "\\" in text or syntax.count("(") != syntax.count(")") or re.search(r"\(\s*,", syntax):
        raise ValueError("JSON would read it otherwise")
    for python, spelling in _JSON_SPELLINGS.items():
        syntax = syntax.replace(python, spelling)
    parts[::2] = syntax.split("'")
    return json.loads('"'.join(parts), object_hook=_unwrapped)


def _unwrapped(found: dict[str, Any]) -> Any:
    """`(1,)` is a tuple, and `(1)` a number."""
    members = found.get("'", found)
    return members[0] if "'" in found and len(members) == len(found) == 1 else members


def _as_python(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text.strip(), mode="eval")
    parsed = ast.literal_eval(_NamesAsText().visit(tree) if re.search(r"\b(?:inf|nan)\b", text) else tree)
    return json.loads(json.dumps(parsed, default=str), parse_constant=str)


def _flattened(tensors: list[Any]) -> list[Any]:
    """An input that takes any number of tensors is a list of them."""
    return [member for tensor in tensors for member in (tensor if isinstance(tensor, list) else [tensor])]


def _attributes(members: list[Any] | None) -> Row:
    if members is None:
        return {}
    named = {str(item["name"]): item.get("value") for item in members if isinstance(item, dict) and "name" in item}
    # Old releases give bare values, in order. The kernel's name comes last.
    bare = {str(index): item for index, item in enumerate(members[:-1]) if not isinstance(item, dict)}
    return {"attributes": json.dumps(named | bare)}


def tensor_columns(tensor: dict[str, Any]) -> Row:
    """The columns of `operator_args` for a tensor as the compiler describes it."""
    shape, dtype, layout = tensor.get("shape"), tensor.get("dtype"), tensor.get("format")
    return {
        "shape": shape if isinstance(shape, list) and all(type(size) is int for size in shape) else None,
        "dtype": dtype_named(dtype) if isinstance(dtype, str) else None,
        "format": layout if isinstance(layout, str) and layout.isascii() else None,
        "description": json.dumps(tensor),
    }


def _piece(found: re.Match[str], at: Place) -> None:
    draft, piece = at.thread.drafts.get("compile"), found["piece"]
    if "op inputs: " in piece[:600]:
        at.thread.start("compile", _Parameters(at.line(), at.new_operator(), found["site"], [piece]), at.out)
    elif draft and draft.site == found["site"] and len(draft.pieces) < _MAX_PIECES:
        draft.pieces.append(piece)


def _implementation(found: re.Match[str], at: Place) -> None:
    at.row(OPERATORS, record="implementation", operator_no=at.new_operator(), **found.groupdict())


PARSERS = (
    Parser(
        ("BuildSingleOp", "PrebuildOp"),
        r"(?P<site>\[[^\[\]]{0,300}\]) ?\d* ?(?:BuildSingleOp|DoPrebuildOp):? (?P<piece>[^\r\n]*)",
        _piece,
    ),
    Parser(
        ("] module[",),
        r"kernel\[(?P<kernel_name>[^\]]{1,500})\] module\[(?P<module>[^\]]{1,500})\]"
        r"(?: func\[(?P<function>[^\]]{1,200})\])?",
        _implementation,
    ),
)
