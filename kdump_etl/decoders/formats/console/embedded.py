"""Log text that another format carries."""

from collections.abc import Iterable, Iterator
from itertools import count, islice

from kdump_etl.decoders.formats.console.excerpts import Excerpts
from kdump_etl.decoders.formats.console.scanner import Scanner
from kdump_etl.decoders.support.output import Output

_LINES_AT_ONCE = 50_000


def read_embedded(
    text: str, out: Output, *, device_id: int | None = None, stream_id: int | None = None, task_id: int | None = None
) -> None:
    """Read messages, with or without headers, about the given task. Line numbers count within the text."""
    scanner = Scanner(out, "dump", {"device_id": device_id, "stream_id": stream_id, "task_id": task_id})
    for line_nos, lines in _in_parts(text, count(1)):
        scanner.read(line_nos, lines)
    scanner.close()


def read_captured(text: str, line_nos: Iterable[int], test_id: str, out: Output) -> None:
    """Read what a report quotes of one test: its output, or its exception."""
    scanner, excerpts = Scanner(out), Excerpts(out, test_id)
    for part_nos, lines in _in_parts(text, iter(line_nos)):
        excerpts.add(scanner.read(part_nos, lines))
    scanner.close()
    excerpts.close()


def _in_parts(text: str, line_nos: Iterator[int]) -> Iterator[tuple[list[int], list[str]]]:
    lines = text.split("\n")
    for first in range(0, len(lines), _LINES_AT_ONCE):
        part = lines[first : first + _LINES_AT_ONCE]
        yield list(islice(line_nos, len(part))), part
