"""Tells the two containers apart, and reads either."""

from collections.abc import Iterator

from kdump_etl.decoders.formats.kernel_dump import fifo, layout, legacy
from kdump_etl.decoders.formats.kernel_dump.layout import FIFO, FIFO_HEADER, FIFO_MAGIC, LEGACY, MAGIC_OFFSET, Container
from kdump_etl.decoders.formats.kernel_dump.model import Batch, Dump, batches
from kdump_etl.decoders.formats.kernel_dump.stream import Stream
from kdump_etl.decoders.support.base import Buffer
from kdump_etl.problems import Problem

_CONVINCING_RECORDS = 3
_SEARCHED_BYTES = 64 << 10


def container_by_magic(data: Buffer, start: int, end: int) -> Container | None:
    if fifo.has_header(data, start, end):
        return FIFO
    return None if legacy.first_slot(data, start, end) is None else LEGACY


def container_of_file(data: Buffer, name: str) -> Container | None:
    """Also knows a FIFO file whose header is lost or damaged. One with the standard name needs less proof."""
    if container := container_by_magic(data, 0, len(data)):
        return container
    stream = Stream(Dump(data, 0, len(data), FIFO, _ignore), len(data))
    if layout.FIFO_NAME.fullmatch(name):
        is_fifo = len(data) < FIFO_HEADER.size or stream.next_record(0, _SEARCHED_BYTES) < len(data)
    else:
        has_magic = data[MAGIC_OFFSET : MAGIC_OFFSET + 2] == FIFO_MAGIC
        is_fifo = _starts_records(stream, 0) or (has_magic and _starts_records(stream, FIFO_HEADER.size))
    return FIFO if is_fifo else None


def read(dumps: list[Dump]) -> Iterator[Batch]:
    return batches(dumps, fifo.walk if dumps[0].container is FIFO else legacy.walk)


def _starts_records(stream: Stream, at: int) -> bool:
    for _ in range(_CONVINCING_RECORDS):
        if not stream.is_sound(at):
            return False
        at += 8 + stream.head(at)[1]
        if at == stream.end:
            break
    return True


def _ignore(problem: Problem, message: str, *, byte_offset: int) -> None:
    """Recognising a file reports nothing."""
