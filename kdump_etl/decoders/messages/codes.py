"""API results, message ids and task return codes."""

import re

from kdump_etl.decoders.messages.model import Parser, Place
from kdump_etl.decoders.messages.wordings import meaning_of
from kdump_etl.tables.logs import ERROR_CODES

MESSAGE_ID = r"E[A-Z0-9][0-9]{4}"


def task_result(code: int, at: Place) -> None:
    at.row(ERROR_CODES, kind="task", code=hex(code), meaning=meaning_of(hex(code)))


def message_id(code: str, at: Place) -> None:
    at.thread.message_id = code
    at.failure_count += 1
    at.row(ERROR_CODES, kind="message_id", code=code, meaning=meaning_of(code))


def api_result(found: re.Match[str], at: Place) -> None:
    at.failure_count += 1
    at.row(ERROR_CODES, kind="api", code=found["code"], meaning=meaning_of(found["code"]))


ID_TRIGGER = "module_name=E"
LOGGED_ID = Parser((ID_TRIGGER,), rf"module_name=({MESSAGE_ID})\b", lambda found, at: message_id(found[1], at))
PARSERS = (
    Parser(
        ("ErrCode", "runtime result", "error code is"),
        r"(?:\bErrCode|runtime result|error code is)\s*[=:]?\s*(?P<code>[1-9]\d{5})\b",
        api_result,
    ),
    LOGGED_ID,
)
