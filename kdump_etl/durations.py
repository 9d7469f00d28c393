"""Lengths of time, as people type them."""

import re
from datetime import timedelta

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_NUMBER = r"\d{1,12}(?:\.\d+)?"
_PART = re.compile(rf"({_NUMBER})\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)\s*")


def duration(text: str | float, *, needs_unit: bool = False) -> timedelta:
    """Such as `90s`, `2 days` or `1d 12h`. A bare number is seconds, unless that would be too easy to misread."""
    written = str(text).strip().lower()
    if re.fullmatch(_NUMBER, written) and not needs_unit:
        written += "s"
    if not written or _PART.sub("", written):
        raise ValueError(f"{text!r} is not a length of time; write a number with a unit, such as 90s, 10m, 26h or 30d")
    parts = (timedelta(**{_UNITS[unit[0]]: float(number)}) for number, unit in _PART.findall(written))
    try:
        return sum(parts, timedelta())
    except OverflowError:
        raise ValueError(f"the time {text!r} is too long") from None


def duration_s(text: str | float) -> float:
    return duration(text).total_seconds()
