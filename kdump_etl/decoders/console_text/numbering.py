"""Removes the line numbers that `grep -n`, viewers and web pages add, which look like a launcher's ranks."""

import re

_NUMBER = re.compile(r"\n {0,6}(?:\[(\d{1,9})\]:? |(\d{1,9})(?::(?!\d\d:\d\d)| {1,6}\| ))")
_FEWEST_LINES = 3


def unnumbered(text: str) -> str:
    """A rank comes back; a line number only rises."""
    text = f"\n{text}"
    count, last = 0, -1
    for found in _NUMBER.finditer(text):
        number = int(found[1] or found[2])
        if number <= last:
            return text[1:]
        count, last = count + 1, number
    return (_NUMBER.sub("\n", text) if count >= _FEWEST_LINES else text)[1:]
