"""The line that says which kernel failed."""

import re

from kdump_etl.decoders.messages.fields import (
    CLOSED,
    FAILURE_OPENING,
    REST,
    ends_as_written,
    repeat_count,
    task_ids,
    value,
)
from kdump_etl.decoders.messages.model import Parser, Place
from kdump_etl.tables.logs import TASK_FAILURES

_NEXT_FIELD = r"\s*[,;.]?\s*(?:(?:fault )?kernel info ext|program i[ds]|func_name|blockDim|hash\s*[=:])"
# A C++ name can hold commas and spaces, so the next field ends it where there is one.
_NAME = rf"\s*[=:]\s*(?:(.{{0,1000}}?){_NEXT_FIELD}|([^\s,]{{1,1000}}?)(?:\s*[,;]|\.(?:\s|$)))"
_KERNEL_NAME = re.compile(rf"kernel[_ ]name{_NAME}")
_FUNC_NAME = re.compile(rf"(?:func_name|kernel info ext){_NAME}")
_ERROR_TEXT = re.compile(r"err_type\s*=\s*\d+\s*\[([^\]]*)\]")
_ENDING = re.compile(
    r"NULL|nullptr|no result|(?:hash|func_name|info ext|program id)\s*=\s*\w+\.(?!\.)|kernel_name\s*=\s*\S*\w\.$"
)
#: Wordings that end in these fields have no full stop.
_OPEN_ENDED = re.compile(r"(?:func_name|, kernel info ext|blockDim)\s*=\s*\S+$")


def _read(found: re.Match[str], at: Place) -> None:
    if not found["task_type"] and _is_another_message(found):
        return
    text = found[0].strip()
    is_closed = found.string.startswith("[FUNC", found.end()) or (_OPEN_ENDED.search(text) and not at.message.is_cut)
    if is_closed:
        text = text.removesuffix(".") + ","
    task_type = _task_type(found["task_type"] or "")
    task = task_ids(text, CLOSED)
    if ends_as_written(found) and not re.search(r"_id\b|kernel[_ ]name", text):
        at.failure_count += 1
        at.unknown(f"a kernel failure line names no task: {text[:120]!r}")
        return
    row = task | {
        "kernel_name": _name(_KERNEL_NAME, text),
        "func_name": _name(_FUNC_NAME, text),
        "report_stream_id": value(text, "report_stream_id", CLOSED),
        "flip_num": value(text, "flip_num", CLOSED),
        "kernel_hash": value(text, "hash", CLOSED),
        "pc_start": value(text, "pc start", CLOSED),
        "block_dim": value(text, "blockDim", CLOSED),
        "error_text": words[1] if (words := _ERROR_TEXT.search(text)) else None,
    }
    lost = [name for name in ("device_id", "stream_id", "task_id") if row[name] is None]
    # An FFTS+ line may stop before the name, and so may one whose program is gone.
    if not re.search(r"kernel[_ ]name\s*=\s*(?:none)?,|is (?:NULL|nullptr)", text) and (
        task_type != "fftsplus" or "fault" in text
    ):
        lost += ["kernel_name"] * (row["kernel_name"] is None)
    if not (lost or is_closed or task_type == "fftsplus" or _ENDING.search(text)):
        if ends_as_written(found):
            at.unknown(f"a kernel failure line ends in {text[-60:]!r}")
        else:
            lost.append("ending")
    if lost:
        at.damaged(f"a kernel failure line has no readable {', '.join(lost)}")
    at.thread.finish(at.out, "core")
    at.thread.finish(at.out, "aic_info")
    at.thread.task = task
    at.failure_count += 1
    columns = {"is_complete": not lost, "repeat_count": repeat_count(found), "message": found[0].strip()}
    at.row(TASK_FAILURES, task_type=task_type, **row, **columns)


def _is_another_message(found: re.Match[str]) -> bool:
    """Fields with no opening are a failure line only if they hold its own words, and no AI CPU's opening."""
    before = found.string[max(found.start() - 60, 0) : found.start()].lower()
    return "fault kernel_name" not in found[0] or "cpu" in before


def _task_type(opening: str) -> str:
    return next((name for name in ("fftsplus", "fusion") if opening.lower().startswith(name[:2])), "aicore")


def _name(pattern: re.Pattern[str], text: str) -> str | None:
    found = pattern.search(text)
    name = (found[1] or found[2] or "").strip() if found else ""
    is_garbled = ".." in name or "=" in name or (" " in name and not re.search(r"[<(]", name))
    return None if name in ("", "none") or is_garbled else name


PARSERS = (
    Parser(
        ("ernel execut", "task execut", " fault"),
        rf"(?:{FAILURE_OPENING}|\b(?:device_id|stream_id|task_id)=(?=[\w=, ]{{1,120}}fault kernel_name)"
        rf"|fault kernel_name){REST}",
        _read,
        is_alarm=True,
    ),
)
