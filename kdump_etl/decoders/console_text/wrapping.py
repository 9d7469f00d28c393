"""Joins the lines that a terminal, an editor or a mail program wrapped."""

import re

from kdump_etl.decoders.console_text.cleaning import single_spaced
from kdump_etl.decoders.console_text.writers import PREFIX, tags
from kdump_etl.decoders.messages.fields import CORE_OPENING, EXTEND_OPENING, FAILURE_OPENING

_MIN_WIDTH, _MAX_WIDTH = 30, 400
#: Parts that stand late in a record.
_TAIL = re.compile(
    "para base|error mask|cube error|subErrType|sublk|program id|kernel info ext|func_name=|total capacity"
    "|fault kernel_name|err_type="
)
_OPENING = re.compile(f"{CORE_OPENING}|{EXTEND_OPENING}|{FAILURE_OPENING}|devfunc_name|out of memory")
#: For `Patterns`: `unwrap` finds nothing to do in a text without this.
MAY_BE_WRAPPED = f"{_TAIL.pattern}|, ?$"
_TRAILER = re.compile(r"\[LINE:\d+\]$")
_FIELD = re.compile(r"error info|_id=|serial number|pc start|out of memory|already allocated")
_NEXT_FIELD = re.compile(
    r"\s*(?:(?:the )?serial number|there is an? |the error is|core id is|error code|dump info|current:|\w+ error info"
    r"|aic (?:error mask|cond)|para base|mte error|errorStr|fixp_error|fsmId|(?:sub)?blk:|subErrType"
    r"|(?:device|dev|stream|report_stream|task|context|thread)_id=|flip_num|fault kernel|func_name|program id|hash=)"
)
#: The words of the messages, to tell a break between two words from one inside a word.
_WORDS = frozenset(
    """a ai aic aicore aivec aivector allocate an base biu ccu code cond core cube current device dump error exception
    execute execution ext extend failed fault fftsplus first fixp_error0 fixp_error1 from happen id ifu in info is
    kernel kernel_name l1 mask memory mte npu number occurred occurs of on out para pc program result runtime sc second
    serial start string su task the there to tried vec with""".split()  # noqa: SIM905
)
_LAST_WORD, _FIRST_WORD = re.compile(r"[\w=]*$"), re.compile(r"\w*")


def unwrap(lines: list[str]) -> dict[int, int]:
    """Put each wrapped line in place of its first piece, and empty the others. Returns how many pieces each had."""
    wrapped = _pieces(lines)
    for first, pieces in wrapped.items():
        lines[first : first + len(pieces)] = ["".join(pieces), *[""] * (len(pieces) - 1)]
    counts = {first: len(pieces) for first, pieces in wrapped.items()}
    for first in [index for index, line in enumerate(lines) if line.endswith((",", ", "))]:
        _join_fields(lines, first, counts)
    return counts


def _join_fields(lines: list[str], first: int, counts: dict[int, int]) -> None:
    """People break a long record after any comma, at no one width."""
    if not _OPENING.search(lines[first]):
        return
    while (index := first + counts.get(first, 1)) < len(lines) and lines[first].endswith((",", ", ")):
        following = _continuation(lines[first], lines[index])
        if not _NEXT_FIELD.match(following):
            return
        lines[first], lines[index] = f"{lines[first]} {following}", ""
        counts[first] = counts.get(first, 1) + counts.pop(index, 1)


def _pieces(lines: list[str]) -> dict[int, list[str]]:
    """The pieces that make up each wrapped line, by the index of its first; the pieces join with nothing between."""
    width = _width(lines)
    found: dict[int, list[str]] = {}
    first = None
    for index in range(len(lines) - 1 if width else 0):
        line, following = lines[index], _continuation(lines[index if first is None else first], lines[index + 1])
        # A line was wrapped if the next word would not have fitted on it.
        is_full = len(line) <= width < len(line.rstrip()) + 1 + len(following.lstrip().partition(" ")[0])
        if not following or not is_full or _TRAILER.search(line):
            first = None
            continue
        if first is None:
            first, found[index] = index, [line]
        found[first].append(_joint(line, following, width) + following)
    return found


def _continuation(first: str, line: str) -> str:
    """The line less its prefix; nothing if the prefix shows that another writer printed it."""
    own, prefix = _prefix(first), _prefix(line)
    return line[len(prefix) :] if tags(prefix) in ([], tags(own)) else ""


def _prefix(line: str) -> str:
    found = PREFIX.match(line, 0, _MAX_WIDTH)
    return found[0] if found else ""


def _width(lines: list[str]) -> int:
    """The width that the text was wrapped at, or 0. Only a record's end on a line without its start proves a wrap."""
    if any(len(line) > _MAX_WIDTH and "error info" in line for line in lines):
        return 0
    lines = [line for line in lines if len(line) <= _MAX_WIDTH]
    if all(_OPENING.search(single_spaced(line)) for line in lines if _TAIL.search(line)):
        return 0
    width = max(len(line) for line in lines if _FIELD.search(line) or _TAIL.search(line))
    # Wrapping at words leaves the lines of the records a little short of the width.
    width = max((len(line) for line in lines if width <= len(line) <= width + 12), default=width)
    return width if width >= _MIN_WIDTH else 0


def _joint(line: str, following: str, width: int) -> str:
    """The space that the wrap swallowed, if it fell between words."""
    last, first = _LAST_WORD.search(line[-200:]), _FIRST_WORD.match(following)
    before, after = last[0].lower() if last else "", first[0].lower() if first else ""
    if line.endswith(" ") or following.startswith(" "):
        return ""
    if len(line) < width:
        return "" if line.endswith("-") else " "
    if not before:
        return " " if line.endswith((",", "]")) or (line.endswith(".") and after in _WORDS) else ""
    is_between_words = before in _WORDS and before + after not in _WORDS and (after in _WORDS or before == "is")
    return " " if is_between_words else ""
