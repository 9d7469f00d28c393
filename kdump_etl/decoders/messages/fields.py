"""The pieces that patterns are made of, and their values."""

import re
from datetime import datetime
from functools import cache

from kdump_etl.decoders.messages.model import Row

#: Short enough that every match fits its column.
COUNT = r"[0-9]{1,18}"
ADDRESS = r"(?:0[xX][0-9a-fA-F]{1,16}|[0-9]{1,19})"
WORD = r"(?:0[xX][0-9a-fA-F]{1,16}|[0-9]{1,20})"
TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}[- T][0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{3}\.?(?:[0-9]{3})?)?"
#: What follows a value that was written whole. The end of a line does not prove that, nor does an ellipsis.
CLOSED = r"(?=\s*[,;)]|\.(?![.\w])|\.[A-Z]|\s*\[FUNC|\s+[A-Za-z_][\w ]{0,24}(?:[:=]| is ))"

CORE_OPENING = r"(?:[Tt]he )?error (?:from|occurs on|occurred on) (?:the )?device\s*\(|An error occurs on the device"
EXTEND_OPENING = r"(?:[Tt]he )?[Ee]xtend(?:ed)? info"
#: From CANN 9.1 the line that gives a task's result opens as a failure line does.
NO_RESULT = r"(?!\W{1,3}retCode)"
FAILURE_OPENING = (
    r"(?i:(?P<task_type>ai ?core|ai ?vec(?:tor)?(?: ?core)?|vector ?core|ffts ?plus|fusion)"
    rf" (?:kernel|task) execut(?:e|ion) failed){NO_RESULT}"
)
_OPENING = "|".join([CORE_OPENING, EXTEND_OPENING, FAILURE_OPENING.replace("?P<task_type>", "?:")])
#: The rest of a message: up to the end of its line, its trailer, or the next record on a line that holds several.
#: It goes a word at a time, since trying every opening at every character took a third of the time of a fault storm.
REST = rf"(?:(?!\[FUNC\b|\b(?:{_OPENING}))(?:\w{{1,64}}+[ ,:=]{{0,4}}+|[^\r\n])){{0,800}}"
#: The same without the test for records, for messages whose fields are taken one by one.
LINE = r"(?:(?!\[FUNC\b)[^\r\n]){0,1000}"

#: What the runtime prints for an id or index that it does not have.
NO_ID = 0xFFFFFFFF
_SENTENCE_END = re.compile(r"[\w)\]][.!]$")
_SIGNED_WORD = re.compile(rf"-?\b{WORD}\b")
_REPEATED = re.compile(r"\[repeated (\d{1,9})x across cluster")


def number(text: str) -> int:
    """The prefix decides the base."""
    return int(text, 16 if text[1:2] in ("x", "X") else 10)


def numbers(text: str) -> list[int]:
    return [number(word) for word in _SIGNED_WORD.findall(text) if not word.startswith(("-0x", "-0X"))]


@cache
def field(name: str, ending: str = r"\b") -> re.Pattern[str]:
    """What `value` searches for. Its group is the number."""
    # A pattern that opens with a literal is searched for many times as fast as one that opens with a look-behind.
    opening = rf"(?<!\w)(?:{name})"
    if re.fullmatch(r"[\w |]+", name):
        opening = "(?:{})".format("|".join(rf"{spelling}(?<!\w{spelling})" for spelling in name.split("|")))
    return re.compile(rf"{opening}\s*(?:is\s*)?(?:[=:]\s*)?\[?({WORD}){ending}", re.ASCII)


def value(text: str, name: str, ending: str = r"\b") -> int | None:
    """The number after the first `name=`, `name:` or `name is`; `name` and `ending` are patterns."""
    found = field(name, ending).search(text)
    return number(found[1]) if found else None


def task_ids(text: str, ending: str = r"\b") -> Row:
    """The ids that name a task, in any of their spellings."""
    ids = {
        "device_id": value(text, "device_id|dev_id|deviceId", ending),
        "stream_id": value(text, "stream_id|streamId", ending),
        "task_id": value(text, "task_id|taskId|task_pos|pos", ending),
        "context_id": value(text, "context_id", ending),
        "thread_id": value(text, "thread_id", ending),
    }
    return {name: None if found == NO_ID else found for name, found in ids.items()}


def timestamp(text: str) -> datetime | None:
    """A match of `TIME`; None for a date that does not exist."""
    try:
        return datetime.fromisoformat(text[:23] + text[23:].lstrip("."))
    except ValueError:
        return None


def ends_as_written(found: re.Match[str]) -> bool:
    """Whether a message has its trailer or the end of its sentence, so that nothing was cut from it."""
    return found.string.startswith("[FUNC", found.end()) or bool(_SENTENCE_END.search(found[0][-40:].rstrip()))


def repeat_count(found: re.Match[str]) -> int | None:
    """Ray's note at the end of a line that stands for several."""
    note = _REPEATED.search(found.string, found.start(), found.end() + 200)
    return int(note[1]) if note else None
