"""Short ways to read what a kernel dump decoded to."""

from support.rows import decode_bytes
from synth.kernel import fifo_file, legacy_file


def from_fifo(records, **options):
    return decode_bytes(fifo_file(records, **options))


def from_legacy(records, slot=0):
    return decode_bytes(legacy_file({slot: records}, slot_bytes=1024))


def column(rows, name):
    """In the order of the file."""
    return [row[name] for row in sorted(rows, key=lambda row: (row["line_no"] or 0, row["byte_offset"] or 0))]


def messages(tables):
    return column(tables["prints"], "message")


def codes(tables):
    return sorted(problem["code"] for problem in tables["problems"])


def picked(row, names):
    return tuple(row[name] for name in names.split())
