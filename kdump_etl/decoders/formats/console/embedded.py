"""Log text that another format carries."""

from collections.abc import Sequence

from kdump_etl.decoders.formats.console.excerpts import Excerpts
from kdump_etl.decoders.formats.console.scanner import Scanner
from kdump_etl.decoders.support.output import Output


def read_embedded(
    text: str, out: Output, *, device_id: int | None = None, stream_id: int | None = None, task_id: int | None = None
) -> None:
    """Read messages, with or without headers, about the given task. Line numbers count within the text."""
    scanner = Scanner(out, "dump", {"device_id": device_id, "stream_id": stream_id, "task_id": task_id})
    scanner.read(range(1, text.count("\n") + 2), text)
    scanner.close()


def read_captured(text: str, line_nos: Sequence[int], test_id: str, out: Output) -> None:
    """Read what a report quotes of one test: its output, or its exception."""
    scanner, excerpts = Scanner(out), Excerpts(out, test_id)
    excerpts.add(scanner.read(line_nos, text))
    scanner.close()
    excerpts.close()
