"""The lines of a log or console that Python has to see."""

from collections.abc import Iterator, Sequence

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import blocks

#: Below this size, importing and calling Polars costs more than it saves.
SIEVE_MIN_BYTES = 256 << 10
BLOCK_BYTES = 12 << 20


def unread_lines(
    source: Source, out: Output, triggers: Sequence[str], origin: str, margin: int | None = None, alarm: str = ""
) -> Iterator[list[tuple[int, bytes]]]:
    """Block by block, all the lines of a small file, and of a large one those that `bulk_lines` leaves."""
    for line_no, block in blocks(source, out, BLOCK_BYTES):
        if len(source.data) < SIEVE_MIN_BYTES:
            yield list(enumerate(block.removesuffix(b"\n").split(b"\n"), line_no))
        else:
            from kdump_etl.decoders.formats.cann_log.bulk_lines import sift

            yield sift(block, line_no, out, triggers, origin, margin, alarm)
