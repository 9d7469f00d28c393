"""Numbers of bytes, as people type them."""

import re


def size_bytes(text: str | int) -> int:
    size = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", str(text).upper())
    if not size:
        raise ValueError(f"{text!r} is not a size; write it like 4096, 64M or 2G")
    return int(float(size[1]) * 1024 ** " KMGT".index(size[2] or " "))
