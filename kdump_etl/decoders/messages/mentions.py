"""Tells a message from prose, source code or a search pattern that only uses its words."""

import re

_QUOTES = "\"'`|\u2018\u2019\u201c\u201d"
_QUOTED = re.compile(f"[^{_QUOTES}]*(?=[{_QUOTES}])")
_VALUE = re.compile(r"\w ?[=:(] ?\d|\b(?:is|allocate) \d")
#: What a format string, a manual or a regular expression has in place of a value.
PLACEHOLDER = r"(?:%[#\d.]{0,6}[a-z]|\{[\w:#]{0,30}\}|<[\w|]{1,30}>|\(?\\[dwS]|\(?\.[*+])"
_TEMPLATE = re.compile(rf"(?:[=:(]|\bis|\ballocate) ?(?:0x)?{PLACEHOLDER}")
_FIELDS_BEGUN = re.compile(r"\w=|(?:info|start|system|errcode) ?:|device ?\(|, ?dev\w*\W*$|Tried to|\[DeviceMemory")
_RAISED = re.compile(r"(?:Error|Exception|\bE[A-Z0-9]\d{4})\W{1,4}$")


def is_mention(found: re.Match[str], *, in_error_block: bool) -> bool:
    """With no value, words are a message only where their fields begin, or where an error is being reported."""
    text, before = found[0], found.string[max(found.start() - 20, 0) : found.start()]
    quoted = before.endswith(tuple(_QUOTES)) and _QUOTED.match(found.string, found.start())
    if _VALUE.search(quoted[0] if quoted else text):
        return False
    if quoted or _TEMPLATE.search(found.string, found.start(), found.end() + 30):
        return True
    has_trailer = found.string.startswith(("[FUNC", ".[FUNC"), found.end())
    return not (in_error_block or has_trailer or _RAISED.search(before) or _FIELDS_BEGUN.search(text))
