"""Short ways to write log text and to look at what it gives."""

from datetime import datetime

from kdump_etl.decoders.formats.cann_log import columns
from support.rows import decode_bytes

AT = datetime(2026, 3, 4, 5, 6, 7)
PLOG = "plog-77_20260304050607000.log"


def framed(*messages, level="ERROR", tid=78, func="Report:", module="RUNTIME"):
    header = f"[{level}] {module}(77,python3):2026-03-04-05:06:07.123.456 [file.cc:10]{tid} {func}"
    return "".join(f"{header}{message}\n" for message in messages)


def read_log(text, **options):
    return decode_bytes(text.encode() if isinstance(text, str) else text, PLOG, **options)


def read_console(text, **options):
    return decode_bytes(text.encode(), "job.txt", **options)


def take_no_line_as_plain(monkeypatch):
    """Every line of a host log is then read by itself."""
    monkeypatch.setattr(columns, "MAX_LENGTH", 0)


def cells(rows, *names):
    """The named columns of each row: tuples, or bare values for one name."""
    return [tuple(row[name] for name in names) if len(names) > 1 else row[names[0]] for row in rows]


def having(rows, **wanted):
    return [row for row in rows if wanted.items() <= row.items()]


def same_rows(one, other):
    """Whether two decodings hold the same rows, in any order."""

    def rows(tables):
        return {name: sorted(map(str, found)) for name, found in tables.items() if name != "kind" and found}

    return rows(one) == rows(other)
