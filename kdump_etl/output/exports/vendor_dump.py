"""What `show_kernel_debug_data` writes and prints for one dump."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from kdump_etl.decoders.formats.kernel_dump import layout, reader, rows
from kdump_etl.decoders.formats.kernel_dump.model import Batch, Block, Dump
from kdump_etl.decoders.formats.kernel_dump.tensors import TensorReader, Tensors
from kdump_etl.output.exports.vendor_text import CSV_HEADER, meta_line, stamp_line, tensor_text
from kdump_etl.tensors.dtypes import stored_type

_NAMED = re.compile(r"asc_kernel_data_([^_]*_[^_]*)\.bin")


class WrittenTensor(NamedTuple):
    desc: int
    stem: str
    #: Empty for an unknown type.
    dtype: str


class DumpWriter:
    """Fills a folder with one subfolder per core."""

    def __init__(self, dump: Dump, folder: Path, show: Callable[[str], object]) -> None:
        self._dump, self._folder, self._show = dump, folder, show
        self.tensors: list[WrittenTensor] = []
        self._loops: Counter[tuple[str, int]] = Counter()
        self._last_cycles: dict[str, int] = {}
        #: Messages by the stem of their thread's file, then by SIMT block.
        self._threads: defaultdict[Path, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._shown_core: str | None = None
        self._last_block: Block | None = None

    def write(self) -> None:
        tensor_reader = TensorReader(self._dump)
        for batch in reader.read([self._dump]):
            for block in batch.blocks:
                (self._folder / _core(block)).mkdir(exist_ok=True)
            self._show_messages(batch)
            self._write_stamps(batch)
            found = [(tensors, row) for tensors in tensor_reader.read(batch) for row in range(len(tensors.indices))]
            for tensors, row in sorted(found, key=lambda item: item[0].batch.offsets[item[0].indices[item[1]]]):
                self._write_tensor(tensors, row)
        tensor_reader.finish()
        self._start_section(None)
        for stem, blocks in self._threads.items():
            for block_xyz, messages in blocks.items():
                name = f"{stem}_block_{block_xyz}.txt" if len(blocks) > 1 else f"{stem}.txt"
                Path(name).write_bytes("".join(messages).encode())

    def _stem(self, block: Block) -> str:
        if self._dump.container is layout.LEGACY:
            return f"core_{block.core_id}"
        named = _NAMED.fullmatch(self._dump.name)
        return "asc_kernel_data_" + (named[1] if named else f"{block.core_type or 'fifo'}_{_core(block)}")

    def _messages(self, batch: Batch) -> Iterator[tuple[int, Block, str]]:
        for block in batch.blocks:
            if block.meta and block is not self._last_block:
                yield block.byte_offset, block, meta_line(block.meta)
            self._last_block = block
        for indices, columns in rows.prints(batch):
            offsets, messages = columns["byte_offset"], columns["message"].to_pylist()
            blocks = [batch.blocks[number] for number in batch.block_nos[indices]]
            yield from zip(offsets.tolist(), blocks, messages, strict=True)
            if "simt_block" in columns:
                places = zip(columns["simt_block"].to_pylist(), columns["thread_idx"].to_pylist(), strict=True)
                for block, message, (block_xyz, thread_xyz) in zip(blocks, messages, places, strict=True):
                    if block.core_type == "simt":
                        stem = self._folder / _core(block) / f"{self._stem(block)}_thread_{_xyz(thread_xyz)}"
                        self._threads[stem][_xyz(block_xyz)].append(message)

    def _show_messages(self, batch: Batch) -> None:
        in_order = sorted(self._messages(batch), key=lambda message: message[0])
        for block, messages in groupby(in_order, lambda message: message[1]):
            self._start_section(_core(block))
            self._show("".join(text for _, _, text in messages))

    def _start_section(self, core: str | None) -> None:
        if core != self._shown_core:
            if self._shown_core:
                self._show(f"================ block.{self._shown_core} end ================\n")
            if core:
                self._show(f"================ block.{core} begin ==============\n")
            self._shown_core = core

    def _write_stamps(self, batch: Batch) -> None:
        indices = batch.find(layout.STAMP)
        fields = batch.fields(layout.STAMP, indices)
        columns = (batch.block_nos[indices], fields["desc_id"], fields["cycle"].astype("u8"), fields["pc"])
        for number, stamps in groupby(zip(*(column.tolist() for column in columns), strict=True), lambda row: row[0]):
            core = _core(batch.blocks[number])
            lines = [] if core in self._last_cycles else [CSV_HEADER]
            for _, desc_id, cycle, pc in stamps:
                lines.append(stamp_line(desc_id, cycle, self._last_cycles.get(core, 0), pc))
                self._last_cycles[core] = cycle
            with (self._folder / core / f"time_stamp_core_{core}.csv").open("ab") as file:
                file.write("".join(lines).encode())

    def _write_tensor(self, tensors: Tensors, row: int) -> None:
        block = tensors.batch.blocks[tensors.batch.block_nos[tensors.indices[row]]]
        desc, numel, kind = int(tensors.fields["desc"][row]), int(tensors.numels[row]), stored_type(tensors.dtype)
        folder, stem = self._folder / _core(block), self._stem(block)
        if self._dump.container is layout.LEGACY:
            folder /= f"index_{desc}"
            folder.mkdir(exist_ok=True)
        name = f"{stem}_index_{desc}_loop_{self._loops[stem, desc]}"
        self._loops[stem, desc] += 1
        pieces = tensors.pieces or [(int(tensors.starts[row]), kind.size_bytes(numel))]
        data = b"".join(memoryview(self._dump.data)[start : start + size] for start, size in pieces)
        (folder / f"{name}.bin").write_bytes(data)
        with (folder / f"{name}.txt").open("w", encoding="utf-8", newline="") as file:
            if tensors.dtype:
                rank, *dims = tensors.shapes[row].tolist()
                file.writelines(tensor_text(kind.unpack(data, numel), kind, dims[:rank]))
        self.tensors.append(WrittenTensor(desc, name, tensors.dtype or ""))


def _core(block: Block) -> str:
    return "unknown" if block.core_id is None else str(block.core_id)


def _xyz(index: list[int]) -> str:
    return "_".join(map(str, index))
