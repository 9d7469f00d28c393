"""Bytes to text, for files that people, spreadsheets and Windows save."""

import math

#: The first in which the bytes are valid is taken: statistics misjudge one short UTF-8 table in twenty.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "gb18030", "cp1252", "latin_1"]


def encoding_of(data: bytes) -> str:
    if data.isascii():
        return "utf_8"  # Spares most commands the import.
    from charset_normalizer import from_bytes

    valid = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return min((match.encoding for match in valid), key=_ENCODINGS.index, default="utf_8")


def text_of(data: bytes) -> str:
    return data.decode(encoding_of(data), "backslashreplace").removeprefix("\ufeff")
