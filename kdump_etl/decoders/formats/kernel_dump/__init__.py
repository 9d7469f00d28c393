"""What `DumpTensor`, `printf`, `PrintTimeStamp` and `assert` in an Ascend C kernel leave in a `.bin` file.

`layout` declares the records. `fifo` and `legacy` walk the two containers and give the offsets of sound records, which
`rows` turns into columns a batch at a time. Small files wait in `piles`, and share one batch.
"""

from typing import Any

from kdump_etl.decoders.formats.kernel_dump import reader, rows
from kdump_etl.decoders.formats.kernel_dump.model import Dump
from kdump_etl.decoders.formats.kernel_dump.piles import SMALL_BYTES, Piles
from kdump_etl.decoders.support.base import Buffer, Decoder, Source
from kdump_etl.decoders.support.output import Output


def decode_embedded(data: Buffer, start: int, end: int, out: Output, **tensor_columns: Any) -> None:
    """Decode the kernel dump in this part of the current file, if it is one. Its tensors also get these columns."""
    if container := reader.container_by_magic(data, start, end):
        _decode_dump(Dump(data, start, end, container, out.problem), out, tensor_columns)


def _recognises(source: Source) -> bool:
    return reader.container_of_file(source.data, source.basename) is not None


def _decode(source: Source, out: Output) -> None:
    container = reader.container_of_file(source.data, source.basename)
    if container and len(source.data) <= SMALL_BYTES:
        out.held(Piles).add(source, container)
    elif container:
        _decode_dump(Dump(source.data, 0, len(source.data), container, out.problem, source.basename), out, {})


def _decode_dump(dump: Dump, out: Output, tensor_columns: dict[str, Any]) -> None:
    for write in rows.writes([dump], [out.file_no], out, **tensor_columns):
        write()


DECODER = Decoder("kernel_dump", 1, _recognises, _decode)
