"""What the name of a dump, and of the folders above it, says about the operator that wrote it."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, Literal

#: `graph` is the graph engine's name for an exception dump, which old data dumps have too.
Form = Literal["data", "graph", "exception"]

_FFTS = r"(?:4|FFTSPLUS)\.(?P<context>#)\.(?P<thread>#)"
_OPERATOR = r"(?P<type>[^.]+)\.(?P<name>[^.]*)"
_LOCAL_TIME = r"(?P<time>(?:19|20)\d{15})"
#: Each has another count of fields, or another kind of time. `#` stands for a number.
_FORMS: tuple[tuple[Form, str], ...] = (
    ("data", rf"{_OPERATOR}\.(?P<task>#)\.(?P<stream>#)\.(?P<time>#)(?:\.{_FFTS}\.(?P<device>#))?"),
    ("exception", r"exception_info\.(?P<stream>#)\.(?P<task>#)\.(?P<time>#)"),
    ("exception", rf"{_OPERATOR}\.(?P<task>#)\.{_LOCAL_TIME}"),
    ("exception", rf"(?P<kernel>[^.]+)\.(?P<stream>#)\.(?P<task>#)\.(?P<core_type>\w+)\.(?P<core>#)\.{_LOCAL_TIME}"),
    ("data", rf"{_OPERATOR}\.#\.(?P<task>#)\.(?P<stream>#)\.(?P<time>#)(?:\.{_FFTS}\.(?P<device>#))?"),
    ("graph", rf"{_OPERATOR}\.(?P<task>#)\.(?P<time>#)(?:\.{_FFTS})?"),
)
_PATTERNS = [(form, re.compile(pattern.replace("#", r"\d{1,18}"), re.ASCII)) for form, pattern in _FORMS]
_NUMBERS = [(field, f"{field}_id") for field in ("task", "stream", "device", "context", "thread", "core")]
_UNKNOWN_IDS = (0xFFFF, 0xFFFF_FFFF)
_CORE_TYPES = {"0": "aic", "1": "aiv", "aic": "aic", "aiv": "aiv"}
_ACLNN_NODE = re.compile(r"aclnn[^\W_]+_\d+")
_SANITISED = str.maketrans("./\\ ", "____")
_EPOCH = datetime(1970, 1, 1)
_LAST_MICROSECOND = (datetime(9999, 1, 1) - _EPOCH) // timedelta(microseconds=1)


@dataclass(slots=True)
class DumpName:
    form: Form
    #: Columns of `tensors`.
    columns: dict[str, Any]
    kernel_name: str | None = None
    #: Some names hold the writer's local time.
    local_time: datetime | None = None


def sanitised(name: str) -> str:
    """An operator's name or type as it stands in a file name."""
    return name.translate(_SANITISED)


def known_id(number: int | None) -> int | None:
    return None if number in _UNKNOWN_IDS else number


def instant(microseconds: int | None) -> int | None:
    """A value for `dumped_at`, or None if no calendar has it."""
    return microseconds if microseconds and 0 < microseconds < _LAST_MICROSECOND else None


def parse_name(basename: str, op_name: str = "") -> DumpName | None:
    """The fields of a name in any of CANN's forms. `op_name` is the header's, if there is one."""
    for form, pattern in _PATTERNS:
        if match := pattern.fullmatch(basename):
            return _fields(form, match.groupdict(), op_name)
    return None


def _fields(form: Form, fields: dict[str, str], op_name: str) -> DumpName:
    unknown = _UNKNOWN_IDS if form == "data" else ()  # An exception's task id has 32 bits, and can be 65535.
    columns: dict[str, Any] = {}
    for field, column in _NUMBERS:
        if (digits := fields.get(field)) and (number := int(digits)) not in unknown:
            columns[column] = number
    name = DumpName(form, columns, fields.get("kernel"), _local_time(fields["time"]))
    # With no zone stated, a local time counts as UTC.
    time = (name.local_time - _EPOCH) // timedelta(microseconds=1) if name.local_time else int(fields["time"])
    columns["dumped_at"] = instant(time)
    if "core_type" in fields:
        columns["core_type"] = _CORE_TYPES.get(fields["core_type"].lower())
    if "type" in fields:
        first, second = fields["type"], fields["name"]
        swapped = _is_swapped(first, second, op_name)
        columns["op_type"], columns["op_name"] = (second or None, first) if swapped else (first, second or None)
    return name


def _is_swapped(first: str, second: str, op_name: str) -> bool:
    """For an aclnn operator the name can come before the type."""
    if op_name:
        return len(first) == len(op_name) and first != second and first == sanitised(op_name)
    return _ACLNN_NODE.match(first) is not None and not second.startswith("aclnn")


def _local_time(digits: str) -> datetime | None:
    try:
        return datetime.strptime(digits, "%Y%m%d%H%M%S%f") if len(digits) == 17 else None
    except ValueError:
        return None


_N = r"(\d{1,9})"
_CANN_FOLDERS = re.compile(rf"(?:^|/)(?:(\d{{1,7}})/)?(?:19|20)\d{{12}}/{_N}((?:/[^/]+){{0,3}})$", re.ASCII)
_MINDSPORE_FOLDERS = re.compile(rf"(?:^|/)rank_\d+/([^/]+)/\d+/{_N}$", re.ASCII)
_EXCEPTION_FOLDER = re.compile(rf"(?:^|/)data-dump(?:/{_N})?$", re.ASCII)
_NUMBERED_FOLDER = re.compile(rf"(?<![^/])(rank|step)_?{_N}(?![^/])", re.ASCII)


def is_exception_folder(source_name: str) -> bool:
    return "data-dump" in source_name and _EXCEPTION_FOLDER.search(source_name.rpartition("/")[0]) is not None


def folder_columns(source_name: str) -> dict[str, Any]:
    """The device, rank, model and step that a file's folders name."""
    return dict(_folder_columns(source_name.rpartition("/")[0]))


@lru_cache(maxsize=256)
def _folder_columns(folder: str) -> dict[str, Any]:
    columns: dict[str, Any] = {name: int(digits) for name, digits in _NUMBERED_FOLDER.findall(folder)}
    if match := _CANN_FOLDERS.search(folder):
        step, device, rest = match.groups()
        columns |= {"device_id": int(device), **_model_levels(rest.split("/")[1:])}
        if step:  # MindSpore counts the steps itself, and restarts CANN's dump for each.
            columns["step"] = int(step)
    elif match := _MINDSPORE_FOLDERS.search(folder):
        columns |= {"model_name": match[1], "step": int(match[2])}
    elif (match := _EXCEPTION_FOLDER.search(folder)) and match[1]:
        columns["device_id"] = int(match[1])
    return columns


def _model_levels(levels: list[str]) -> dict[str, Any]:
    """Model name, model id and iteration are each optional, so a lone number could be either of the last two."""
    columns: dict[str, Any] = {}
    if levels and (len(levels) == 3 or not levels[0].isdigit()):
        columns["model_name"], *levels = levels
    if len(levels) == 2 and re.fullmatch(_N, levels[1], re.ASCII):
        columns["step"] = int(levels[1])
    return columns
