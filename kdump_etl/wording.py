"""What messages at every layer share."""

import re
from collections.abc import Mapping
from typing import Any

#: Control characters, and the others that XML forbids.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def terminal_text(text: str) -> str:
    """One line with no control characters, so that an input cannot steer the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text.rstrip("\n"))


def place(line: Mapping[str, Any]) -> str:
    """Where a row came from, as `part/source:line`."""
    path = "/".join(filter(None, (line.get("part"), line["source"])))
    return path if line["line_no"] is None else f"{path}:{line['line_no']}"
