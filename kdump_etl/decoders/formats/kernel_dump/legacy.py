"""Walks a legacy dump: a copy of one launch's workspace, with a slot for each core."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kdump_etl.decoders.formats.kernel_dump import layout, problems
from kdump_etl.decoders.formats.kernel_dump.layout import LEGACY_MAGIC, MAGIC_OFFSET, SLOT_HEADER, Meta, SlotHeader
from kdump_etl.decoders.formats.kernel_dump.model import NO_RECORDS, Block, Dump, Run
from kdump_etl.decoders.formats.kernel_dump.stream import Stream
from kdump_etl.decoders.support.base import Buffer
from kdump_etl.problems import MALFORMED, TRUNCATED

_STEP_BYTES = 4 << 20
_LEAST_SLOT = SLOT_HEADER.size + 16


class _Slot(NamedTuple):
    at: int
    header: SlotHeader
    meta: Meta | None


def first_slot(data: Buffer, start: int, end: int) -> int | None:
    """The offset of the first used slot. A kernel that runs only on cube cores leaves slot 0 unused."""
    for size in layout.SLOT_SIZES:
        first = start + MAGIC_OFFSET
        openings, number = data[first : max(min(end - 3, start + size * layout.SLOTS_950), 0) : size], -1
        while (number := openings.find(LEGACY_MAGIC[0], number + 1)) >= 0:
            if data[first + number * size : first + number * size + 4] == LEGACY_MAGIC:
                return start + number * size
    return None


def walk(dump: Dump) -> Iterator[Run]:
    slot_bytes = _slot_bytes(dump)
    simt_start = dump.start + slot_bytes * layout.SLOTS_950
    slots = [slot for at in range(dump.start, min(simt_start, dump.end), slot_bytes) if (slot := _read_slot(dump, at))]
    blocks = _blocks(slots, (dump.end - dump.start) // slot_bytes)
    _mark_stale(dump, slots, blocks)
    for slot, block in zip(slots, blocks, strict=True):
        yield from _records(dump, slot, block, slot_bytes, slot.at + SLOT_HEADER.size)
    if slots and (dump.end - dump.start) % slot_bytes and dump.end < simt_start:
        cores = slots[0].header.block_num
        if len(slots) < cores:
            message = f"the dump ends inside a slot, with {len(slots)} of the launch's {cores} cores"
            dump.report(TRUNCATED, message, byte_offset=dump.end)
    if simt_start < dump.end:
        yield from _simt_slots(dump, simt_start)


def _slot_bytes(dump: Dump) -> int:
    """The first slot's own size, unless only a standard size leads to the slots after it."""
    first = first_slot(dump.data, dump.start, dump.end) or dump.start
    stated = int.from_bytes(dump.data[first : first + 4], "little")
    sizes = [size for size in (stated, *layout.SLOT_SIZES) if size >= _LEAST_SLOT and (first - dump.start) % size == 0]

    def used_slots(size: int) -> int:
        places = range(dump.start + MAGIC_OFFSET, min(dump.end, dump.start + size * layout.SLOTS_950), size)
        return sum(dump.data[at : at + 4] == LEGACY_MAGIC for at in places)

    return stated if stated in sizes and stated in layout.SLOT_SIZES else max(sizes, key=used_slots)


def _read_slot(dump: Dump, at: int) -> _Slot | None:
    head = dump.data[at : min(at + _LEAST_SLOT, dump.end)]
    if head[MAGIC_OFFSET : MAGIC_OFFSET + 4] != LEGACY_MAGIC:
        return None
    if len(head) < SLOT_HEADER.size:
        dump.report(TRUNCATED, f"the dump ends {len(head)} bytes into a slot's header", byte_offset=at)
        return None
    has_meta = len(head) == _LEAST_SLOT and layout.TLV.unpack_from(head, SLOT_HEADER.size) == (layout.META, 8)
    meta = Meta._make(layout.META_VALUE.unpack(head[-8:])) if has_meta else None
    return _Slot(at, SlotHeader._make(SLOT_HEADER.unpack_from(head)), meta)


def _first_cube_slot(slots: list[_Slot], slot_count: int) -> int:
    """The file does not name the chip, but an Ascend 950 shows in which slots are used, and for what."""
    cores = {slot.header.core for slot in slots}
    either = [slot for slot in slots if layout.FIRST_CUBE_SLOT <= slot.header.core < layout.FIRST_CUBE_SLOT_950]
    if either:
        first = either[0]
        is_950 = first.header.block_num > layout.SLOTS or bool(first.meta and first.meta.core_type == layout.META_AIV)
    else:
        is_950 = layout.FIRST_CUBE_SLOT_950 in cores or slot_count >= layout.SLOTS_950
    return layout.FIRST_CUBE_SLOT_950 if is_950 or max(cores, default=0) >= layout.SLOTS else layout.FIRST_CUBE_SLOT


def _blocks(slots: list[_Slot], slot_count: int) -> list[Block]:
    first_cube = _first_cube_slot(slots, slot_count)
    return [
        Block(
            at,
            "aic" if header.core >= first_cube or (meta and meta.core_type == layout.META_AIC) else "aiv",
            header.core,
            block_idx=header.core - first_cube if header.core >= first_cube else header.core,
            overflowed=header.rsv == layout.OVERFLOW_MARK,
            is_stale=False,
            meta=meta,
        )
        for at, header, meta in slots
    ]


def _mark_stale(dump: Dump, slots: list[_Slot], blocks: list[Block]) -> None:
    """A launch resets only its own slots, and those include the first of each core type that it uses."""
    firsts: dict[str | None, SlotHeader] = {}
    for (at, header, _), block in zip(slots, blocks, strict=True):
        first = firsts.setdefault(block.core_type, header)
        if header.block_num != first.block_num:
            block.is_stale = True
        elif header.block_num != slots[0].header.block_num:
            block.is_stale, first = None, slots[0].header  # Nothing says if the cube or the vector launch came last.
        else:
            continue
        message = f"slot {header.core} is from a launch on {header.block_num} cores, slot {first.core} from one on"
        dump.report(problems.STALE_SLOT, f"{message} {first.block_num}", byte_offset=at)


def _records(dump: Dump, slot: _Slot, block: Block, slot_bytes: int, at: int) -> Iterator[Run]:
    yield Run(block, NO_RECORDS)
    header = slot.header
    if block.overflowed:
        dump.report(problems.OVERFLOW, f"slot {header.core} was full, and dropped records", byte_offset=slot.at)
    used = header.len - header.remain_len
    if not SLOT_HEADER.size <= used <= slot_bytes:
        # Timestamps are written with no check for space, which takes the free bytes below zero.
        block.overflowed = block.overflowed or header.remain_len >= 1 << 31
        message = (
            f"slot {header.core} claims {header.remain_len} free bytes of {header.len}; it was read up to its last "
            "record"
        )
        dump.report(MALFORMED, message, byte_offset=slot.at)
        yield Run(block, Stream(dump, dump.end).follow(at, slot.at + slot_bytes)[:-1])
        return
    if header.len != slot_bytes:
        message = f"slot {header.core} claims {header.len} bytes, where slots have {slot_bytes}"
        dump.report(MALFORMED, message, byte_offset=slot.at)
    stream, gap_end = Stream(dump, min(slot.at + used, dump.end)), 0
    while at < stream.end:
        bounds = stream.follow(at, max(at + _STEP_BYTES, stream.claimed_end(at) or 0))
        at = int(bounds[-1])
        if at < stream.end < (stream.claimed_end(at) or stream.end + 1):
            bounds, at = stream.resume(bounds)
            stream.report_gap(int(bounds[-1]), gap_end := at)
        yield Run(block, bounds[:-1])
    if slot.at + used > dump.end != gap_end:
        message = f"slot {header.core} has {used} bytes of records, and {dump.end - slot.at} are in the dump"
        dump.report(TRUNCATED, message, byte_offset=dump.end)


def _simt_slots(dump: Dump, start: int) -> Iterator[Run]:
    """An Ascend 950 has a small slot for each SIMT thread after those of the cores."""
    size = layout.SIMT_SLOT_BYTES
    places = np.arange(start, min(start + size * layout.SIMT_SLOTS, dump.end - _LEAST_SLOT + 1), size)
    for at in places[dump.gather("S4", places + MAGIC_OFFSET) == LEGACY_MAGIC].tolist():
        header = SlotHeader._make(SLOT_HEADER.unpack_from(dump.data, at))
        overflowed = header.rsv == layout.OVERFLOW_MARK
        if overflowed or header.len - header.remain_len != _LEAST_SLOT:
            (thread_id,) = layout.SIMT_META.unpack_from(dump.data, at + SLOT_HEADER.size)
            block = Block(at, "simt", header.core, header.core, overflowed, thread_id=thread_id)
            yield from _records(dump, _Slot(at, header, None), block, size, at + _LEAST_SLOT)
