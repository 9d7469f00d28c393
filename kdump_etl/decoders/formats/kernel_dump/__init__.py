"""What `DumpTensor`, `printf`, `PrintTimeStamp` and `assert` in an Ascend C kernel leave in a `.bin` file.

`layout` declares the records. `fifo` and `legacy` walk the two containers and give the offsets of sound records, which
`rows` turns into columns a batch at a time.
"""

from typing import Any

from kdump_etl.decoders.formats.kernel_dump import reader, rows
from kdump_etl.decoders.formats.kernel_dump.model import Dump
from kdump_etl.decoders.formats.kernel_dump.tensors import TensorReader
from kdump_etl.decoders.support.base import Buffer, Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.tables.kernel import KERNEL_BLOCKS, PRINTS, TIMESTAMPS


def decode_embedded(data: Buffer, start: int, end: int, out: Output, **tensor_columns: Any) -> None:
    """Decode the kernel dump in this part of the current file, if it is one. Its tensors also get these columns."""
    if container := reader.container_by_magic(data, start, end):
        _decode_dump(Dump(data, start, end, container, out.problem), out, tensor_columns)


def _recognises(source: Source) -> bool:
    return reader.container_of_file(source.data, source.basename) is not None


def _decode(source: Source, out: Output) -> None:
    if container := reader.container_of_file(source.data, source.basename):
        _decode_dump(Dump(source.data, 0, len(source.data), container, out.problem, source.basename), out, {})


def _decode_dump(dump: Dump, out: Output, tensor_columns: dict[str, Any]) -> None:
    tensor_reader, clock, last_block = TensorReader(dump), rows.LaunchClock(), None
    for batch in reader.read(dump):
        for block in batch.blocks:
            if block is not last_block:
                out.row(KERNEL_BLOCKS, **rows.block_row(dump, block), op_type=tensor_columns.get("op_type"))
            last_block = block
        for columns in rows.prints(batch):
            out.batch(PRINTS, columns)
        for columns in rows.timestamps(batch):
            out.batch(TIMESTAMPS, columns)
        entries = clock.entries(batch)
        for tensors in tensor_reader.read(batch):
            # A large tensor may have begun in an earlier batch.
            own = entries[tensors.indices] if tensors.batch is batch else entries[:1]
            rows.add_tensors(out, tensors, own, tensor_columns)
    tensor_reader.finish()


DECODER = Decoder("kernel_dump", 1, _recognises, _decode)
