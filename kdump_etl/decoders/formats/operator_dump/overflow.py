"""Opdebug records, which the device writes as the outputs of a pseudo operator when a task overflows.

Source: the readers in msprobe 26.2 and Ascend's precision tool. Every field after a record's head is a u64.
"""

import struct
from collections.abc import Callable, Iterator
from typing import Any

from kdump_etl.decoders.formats.operator_dump.names import known_id
from kdump_etl.decoders.support import tlv

_TASK = ("model_id", "stream_id", "task_id", "task_type_code")

_OLD_BYTES = 2048
_OLD_INFO = (*_TASK, "pc_start", "para_base")
_KERNEL_CODE_AT = 1024
_ATOMIC_ADD = ("overflow", "underflow", "source is NaN", "destination is NaN", "source and destination are NaN")
_AI_CORE_FLAGS = {
    0x8: "negation of the least integer",
    0x10: "integer arithmetic overflow",
    0x20: "floating-point overflow",
    0x80: "conversion of a negative float to unsigned",
    0x100: "overflow in narrowing to float16",
    0x400: "cube accumulation overflow",
}
#: Unit, where its task and its status stand, and what the status means.
_OLD_UNITS: tuple[tuple[str, int, int, Callable[[int], str | None]], ...] = (
    ("dha_atomic_add", 0, 512, lambda status: dict(enumerate(_ATOMIC_ADD, 9)).get(status >> 8 & 0xFF)),
    ("l2_atomic_add", 128, 768, lambda status: dict(enumerate(_ATOMIC_ADD, 1)).get(status >> 16 & 0x7)),
    ("ai_core", 256, 1040, lambda status: "; ".join(t for flag, t in _AI_CORE_FLAGS.items() if status & flag) or None),
)

#: Magic, version, valid, acc_type, reserved, and the length of what follows.
_NEW_HEAD = struct.Struct("<4s5I")
_CORE = ("thread_id", "pc_start", "para_base", "core_id", "block_idx")
#: By acc_type: the unit, and its fields between the context and the status.
_NEW_UNITS = {
    0: ("aic", _CORE),
    1: ("aiv", _CORE),
    2: ("aicpu", ("core_id", "thread_id")),
    3: ("sdma", ("thread_id", "source_address", "target_address", "channel_id")),
}


def overflows(payload: tlv.Span) -> Iterator[dict[str, Any]]:
    """A row of `overflows` for each unit whose status is not zero. Raises `DamageError` for an unknown record."""
    if payload.data[payload.start : payload.start + 4] == tlv.MAGIC:
        rows = _new_record(payload)
    elif payload.size == _OLD_BYTES:
        rows = _old_record(payload)
    else:
        message = f"an overflow record has a magic or {_OLD_BYTES} bytes; this has no magic and {payload.size:,}"
        raise tlv.DamageError(payload.start, message)
    for row in rows:
        if status := next(filter(None, row["status_words"]), None):
            yield {**row, "byte_offset": payload.start, "status": status}


def _words(payload: tlv.Span, at: int, names: tuple[str, ...]) -> dict[str, Any]:
    return dict(zip(names, struct.unpack_from(f"<{len(names)}Q", payload.data, payload.start + at), strict=True))


def _old_record(payload: tlv.Span) -> Iterator[dict[str, Any]]:
    for unit, info_at, status_at, meaning in _OLD_UNITS:
        (status,) = _words(payload, status_at, ("status",)).values()
        row = {
            **_words(payload, info_at, _OLD_INFO),
            "unit": unit,
            "status_words": [status],
            "meaning": meaning(status),
        }
        yield row | (_words(payload, _KERNEL_CODE_AT, ("kernel_code", "block_idx")) if unit == "ai_core" else {})


def _new_record(payload: tlv.Span) -> Iterator[dict[str, Any]]:
    (_, version, valid, acc_type, _), body, _ = payload.record(_NEW_HEAD, "the overflow record")
    if not valid:
        return
    if acc_type not in _NEW_UNITS:
        raise tlv.DamageError(payload.start, f"the overflow record is of the unknown unit {acc_type}")
    unit, fields = _NEW_UNITS[acc_type]
    names = (*_TASK, "context_id", *fields)
    status_count = 4 if fields is _CORE and version == 1 and body.size >= 8 * (len(names) + 4) else 1
    words, _ = body.unpack(struct.Struct(f"<{len(names) + status_count}Q"), f"the record of an {unit} overflow")
    row = dict(zip(names, words, strict=False))
    row["context_id"], row["thread_id"] = known_id(row["context_id"]), known_id(row["thread_id"])
    yield {**row, "record_version": version, "unit": unit, "status_words": words[len(names) :]}
