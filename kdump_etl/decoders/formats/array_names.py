"""What the name of a saved array says: whose input, output or golden it is."""

import re
from typing import Any

from kdump_etl.decoders.formats.operator_dump.layouts import may_be_padded
from kdump_etl.decoders.formats.operator_dump.names import folder_columns, instant, parse_name
from kdump_etl.decoders.support.ge_codes import format_named

_FLAGS = re.ASCII | re.IGNORECASE
#: A dump's name, or msprobe's name of a call; then perhaps a shape, a format and a type.
_CONVERTED = re.compile(r"(?P<dump>.+)\.(?P<role>input|output)\.(?P<slot>\d{1,9})(?P<details>(?:\.[^.]+)*)", _FLAGS)
#: What msaccucmp takes as the reference from TensorFlow, ONNX or Caffe.
_REFERENCE = re.compile(r"(?P<name>[^.]+)\.(?P<slot>\d{1,9})\.(?P<time>\d{16})", _FLAGS)
#: ops-test-kit's names, and the like that people choose.
_LABELLED = re.compile(
    r"(?:(?P<stem>.*?)[_.-])??(?:(?:dyn|geir|fail)_)?(?P<kind>input|output|golden|expected)(?:[_.-]?(?P<slot>\d{1,9}))?",
    _FLAGS,
)
_GOLDEN_WORD = re.compile(r"^(?:golden|expected)[_.-]|[_.-](?:golden|expected)(?![^_.-])", _FLAGS)
_GOLDEN_FOLDER = re.compile(r"(?:^|/)(?:goldens?|expected)(?:_data|_outputs?)?/[^/]+$", _FLAGS)
_MSPROBE_FILE = re.compile(r"(?:^|/)dump_tensor_data/([^/]+)$")


def file_columns(source_name: str, stem: str) -> dict[str, Any]:
    """Columns of `tensors`, from a file's folders and its name without endings."""
    columns = folder_columns(source_name) | (_tool_columns(stem) or label_columns(stem))
    if saved := _MSPROBE_FILE.search(source_name):
        return columns | {"data_name": saved[1].removesuffix(".gz"), "is_golden": False}
    return columns | {"is_golden": columns.get("is_golden") or _GOLDEN_FOLDER.search(source_name) is not None}


def _tool_columns(stem: str) -> dict[str, Any] | None:
    if match := _CONVERTED.fullmatch(stem):
        name, details = parse_name(match["dump"]), match["details"].split(".")
        layout = next(filter(None, map(format_named, details)), None)
        return {
            **(name.columns if name else {"op_name": match["dump"]}),
            "role": match["role"].lower(),
            "slot": int(match["slot"]),
            "format": layout,
            "may_include_padding": may_be_padded(layout),
        }
    if match := _REFERENCE.fullmatch(stem):
        place = {"op_name": match["name"], "role": "output", "slot": int(match["slot"])}
        return {**place, "dumped_at": instant(int(match["time"])), "is_golden": True}
    return None


def label_columns(name: str) -> dict[str, Any]:
    """The same from a name that a person chose."""
    unmarked = _GOLDEN_WORD.sub("", name, count=1)
    columns: dict[str, Any] = {"op_name": unmarked, "is_golden": unmarked != name}
    for candidate in (unmarked, name):  # `golden_output_0` is labelled without its mark, `add_golden_0` by it.
        if match := _LABELLED.fullmatch(candidate):
            role = "input" if match["kind"].lower() == "input" else "output"
            columns |= {"op_name": match["stem"], "role": role, "slot": int(match["slot"] or 0)}
            columns["is_golden"] = columns["is_golden"] or match["kind"].lower() in ("golden", "expected")
            break
    return columns
