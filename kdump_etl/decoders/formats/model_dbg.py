"""The `.dbg` file beside a nano model: each task's operator, and the shapes and places of its tensors.

Source: `nano_dbg_desc.h` and `nano_dbg_data.cc` in CANN 9.1's graph engine. Little-endian and packed.
"""

import struct
from collections.abc import Iterator
from typing import Any

from kdump_etl.decoders.support import tlv
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.ge_codes import FORMATS, GE_DTYPES, split_format
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.tlv import DamageError, Span
from kdump_etl.problems import MALFORMED, TRUNCATED
from kdump_etl.tables.models import MODEL_OPS

# Tags of the file, then of a task.
_MODEL_NAME, _TASKS, _LOAD_STATE, _DUMP_DIR = range(4)
_TASK_TEXTS = {0: "op_name", 1: "op_type", 3: "l1_fusion_subgraph"}
_ORIGINAL_NAMES, _WORKSPACES, _BUFFERS, _MEMORY = 2, 6, 7, 8

_PREAMBLE = struct.Struct("<I4s")
_TASK = struct.Struct("<IIIiI?I")
_TASK_FIELDS = ("task_id", "stream_id", "logic_stream_id", "task_type_code", "block_dim", "is_multiop")
_STATE = struct.Struct("<IIQQQIQI")
_STATE_FIELDS = (
    *("model_id", "step_id_address", "iterations_per_loop_address"),
    *("loop_cond_address", "dump_mode", "dump_data"),
)
_AREAS = {_WORKSPACES: ("workspace", struct.Struct("<iQQI")), _BUFFERS: ("buffer", struct.Struct("<BQQI"))}
_TOTALS = struct.Struct("<5QI")
_TOTAL_FIELDS = ("input_bytes", "output_bytes", "weight_bytes", "workspace_bytes", "total_bytes")

_TASK_TYPES = dict(enumerate(("aicore", "aicpu", "debug", "sdma", "fftsplus", "dsa")))
_ADDRESS_TYPES = dict(enumerate(("traditional", "no_tiling", "raw", "model_io", "weight", "working_memory")))


def _recognises(source: Source) -> bool:
    # The magic is four letters, so text could hold it too.
    return source.head.startswith(tlv.MAGIC, 4) and 0 in source.head[:4]


def _decode(source: Source, out: Output) -> None:
    (version, _), body = Span(source.data, 0, len(source.data)).unpack(_PREAMBLE, "the preamble")
    model: dict[str, Any] = {"file_version": version}
    task_lists = []
    for tag, value, is_cut in _sections(body, out):
        if tag == _TASKS:
            task_lists.append((value, is_cut))
        elif not is_cut:
            model |= _model_columns(tag, value, out)
    if not task_lists and out.file_no not in out.damaged_files:
        out.problem(TRUNCATED, "the file ends before its list of tasks", byte_offset=body.end)
    for tasks, is_cut in task_lists:
        try:
            for offset, fields, nested in tlv.records(tasks, _TASK, "task"):
                out.row(MODEL_OPS, byte_offset=offset, **model, **_task(fields, nested, out))
        except DamageError as damage:
            if not is_cut:
                out.problem(MALFORMED, str(damage), byte_offset=damage.offset)


def _sections(rest: Span, out: Output) -> Iterator[tuple[int, Span, bool]]:
    """Each top-level tag and value, and whether the file ends inside it: a cut list still holds whole tasks."""
    while rest.size:
        try:
            (tag,), value, rest = rest.record(tlv.TAG_AND_LENGTH, "a TLV")
        except DamageError as damage:
            out.problem(TRUNCATED, str(damage), byte_offset=damage.offset)
            if rest.size >= tlv.TAG_AND_LENGTH.size:
                (tag, _), value = rest.unpack(tlv.TAG_AND_LENGTH, "a TLV")
                yield tag, value, True
            return
        yield tag, value, False


def _model_columns(tag: int, value: Span, out: Output) -> dict[str, Any]:
    if tag in (_MODEL_NAME, _DUMP_DIR):
        return {"model_name" if tag == _MODEL_NAME else "dump_dir": value.text()}
    if tag == _LOAD_STATE:
        try:
            (flag, *fields, _), _ = value.unpack(_STATE, "the model's description")
            return {"load_state": {"is_loaded": bool(flag), **dict(zip(_STATE_FIELDS, fields, strict=True))}}
        except DamageError as damage:
            out.problem(MALFORMED, str(damage), byte_offset=damage.offset)
    return {}


def _task(fields: list[Any], nested: Span, out: Output) -> dict[str, Any]:
    task = dict(zip(_TASK_FIELDS, fields, strict=True))
    task["task_type"] = _TASK_TYPES.get(task["task_type_code"])
    try:
        for tag, value in tlv.items(nested):
            task |= _task_columns(tag, value)
    except DamageError as damage:
        out.problem(MALFORMED, f"task {task['task_id']}: {damage}", byte_offset=damage.offset)
        return task
    # The writer leaves out a list that is empty.
    return {name: [] for name in ("original_op_names", "inputs", "outputs", "workspaces", "buffers")} | task


def _task_columns(tag: int, value: Span) -> dict[str, Any]:
    if tag in _TASK_TEXTS:
        return {_TASK_TEXTS[tag]: value.text()}
    if tag == _ORIGINAL_NAMES:
        return {"original_op_names": list(_names(value))}
    if tag in (tlv.INPUTS, tlv.OUTPUTS):
        return {"inputs" if tag == tlv.INPUTS else "outputs": list(map(_tensor, tlv.tensors(tag, value)))}
    if tag in _AREAS:
        what, layout = _AREAS[tag]
        areas = (fields for _, fields, _ in tlv.records(value, layout, what))
        return {f"{what}s": [{"type_code": kind, "address": at, "size_bytes": size} for kind, at, size in areas]}
    if tag == _MEMORY:
        totals = zip(*(fields for _, fields, _ in tlv.records(value, _TOTALS, "memory record")), strict=True)
        return dict(zip(_TOTAL_FIELDS, map(sum, totals), strict=False))
    return {}


def _names(rest: Span) -> Iterator[str]:
    while rest.size:
        _, name, rest = rest.record(tlv.U32, "a name")
        yield name.text()


def _tensor(record: tlv.TensorRecord) -> dict[str, Any]:
    tensor = {
        **_type_and_layout("", record.data_type, record.format),
        "shape": record.shape,
        "original_shape": record.original_shape,
        "size_bytes": record.size,
        "address_type": _ADDRESS_TYPES.get(record.addr_type),
        "address_type_code": record.addr_type,
        "address": record.addr,
        "address_offset": record.offset,
    }
    if record.original_data_type is not None and record.original_format is not None:
        tensor |= _type_and_layout("original_", record.original_data_type, record.original_format)
        tensor |= {"original_op_name": record.original_name, "original_slot": record.original_index}
    return tensor


def _type_and_layout(prefix: str, dtype_code: int, format_word: int) -> dict[str, Any]:
    dtype, (format_code, _) = GE_DTYPES.get(dtype_code), split_format(format_word)
    return {
        f"{prefix}dtype": None if dtype == "undefined" else dtype,
        f"{prefix}dtype_code": dtype_code,
        f"{prefix}format": FORMATS.get(format_code),
        f"{prefix}format_code": format_code,
    }


DECODER = Decoder("model_dbg", 1, _recognises, _decode)
