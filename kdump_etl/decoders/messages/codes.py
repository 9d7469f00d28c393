"""API results, message ids and task return codes, and what they mean."""

import re

from kdump_etl.decoders.messages.model import Parser, Place
from kdump_etl.tables.logs import ERROR_CODES

TASK_RESULTS = {
    0x25: "AI Core timeout",
    0x26: "AI Core exception",
    0x27: "AI Core trap",
    0x2A: "AI CPU exception",
    0x2F: "AI Core overflow",
    0x30: "vector core timeout",
    0x31: "vector core exception",
    0x32: "vector core trap",
    0x91: "the enclosing model failed",
}
API_RESULTS = {
    207001: "out of memory",
    207003: "overflow",
    507011: "model execution failed",
    507014: "AI Core timeout",
    507015: "AI Core exception",
    507016: "AI Core trap",
    507017: "AI CPU timeout",
    507018: "AI CPU exception",
    507034: "vector core timeout",
    507035: "vector core exception",
    507036: "vector core trap",
    507042: "AI Core trap on an out-of-bounds read",
    507043: "AI Core trap on an out-of-bounds write",
    507044: "vector core trap on an out-of-bounds read",
    507045: "vector core trap on an out-of-bounds write",
    507046: "the wait for a stream timed out",
    507048: "FFTS+ task timeout",
    507049: "FFTS+ task exception",
    507050: "FFTS+ task trap",
    **dict.fromkeys((507053, 507054, 507055), "device memory fault or ECC error"),
    **dict.fromkeys((507056, 507057), "fault on a link or a remote device"),
}
MESSAGE_IDS = {
    "E19999": "internal error of the graph engine",
    "EE1013": "out of host memory",
    "EE8888": "internal error of the runtime",
    "EE9999": "internal error of the runtime",
    "EH9999": "internal error of ACL",
    "EL0004": "a memory allocation failed",
    "EZ2001": "core error together with a hardware (RAS) fault",
    "EZ9903": "an operator call met a runtime error",
    "EZ9999": "internal error of an operator",
}
MESSAGE_ID = r"E[A-Z0-9][0-9]{4}"


def task_result(code: int, at: Place) -> None:
    at.row(ERROR_CODES, kind="task", code=hex(code), meaning=TASK_RESULTS.get(code))


def message_id(code: str, at: Place) -> None:
    at.thread.message_id = code
    at.failure_count += 1
    at.row(ERROR_CODES, kind="message_id", code=code, meaning=MESSAGE_IDS.get(code))


def api_result(found: re.Match[str], at: Place) -> None:
    at.failure_count += 1
    at.row(ERROR_CODES, kind="api", code=found["code"], meaning=API_RESULTS.get(int(found["code"])))


PARSERS = (
    Parser(
        ("ErrCode", "runtime result", "error code is"),
        r"(?:\bErrCode|runtime result|error code is)\s*[=:]?\s*(?P<code>[1-9]\d{5})\b",
        api_result,
    ),
    Parser(("module_name=E",), rf"module_name=({MESSAGE_ID})\b", lambda found, at: message_id(found[1], at)),
)
