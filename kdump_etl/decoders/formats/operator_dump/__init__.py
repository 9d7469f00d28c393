"""Operator dumps: data dumps, exception dumps, nano dumps, the old inline variant and Opdebug overflow records."""

import json
import re
from typing import Any

from kdump_etl.decoders.formats.dump_mapping import real_name
from kdump_etl.decoders.formats.operator_dump import container, dfx, inline, names, payloads
from kdump_etl.decoders.formats.operator_dump.header import Header
from kdump_etl.decoders.formats.operator_dump.names import DumpName
from kdump_etl.decoders.formats.operator_dump.overflow import overflows
from kdump_etl.decoders.formats.operator_dump.plain import Pile, plain_dump
from kdump_etl.decoders.support import tlv
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED
from kdump_etl.tables.logs import OPERATORS
from kdump_etl.tables.models import OVERFLOWS

# Which of the shared columns go where.
_TASK_COLUMNS = ("device_id", "stream_id", "task_id")
_OPERATOR_COLUMNS = (*_TASK_COLUMNS, "context_id", "thread_id", "op_type", "op_name")
_OVERFLOW_COLUMNS = ("device_id", "rank", "model_name", "step", "dumped_at")
_KERNEL_COLUMNS = (*_OPERATOR_COLUMNS, "rank", "model_name", "step", "dumped_at")
#: Tiling data has some hundred bytes. Its row in `tensors` holds it whatever its size.
_MAX_TILING_BYTES = 1 << 20


def _recognises(source: Source) -> bool:
    return container.is_container(source.head) or inline.is_inline(source) or _is_stump(source)


def _is_stump(source: Source) -> bool:
    """Cut before its signature, a dump can only be told by its name, with the time in it."""
    if len(source.data) >= container.SIGNATURE_BYTES or not re.search(r"\.\d{16}", source.basename):
        return False
    return names.parse_name(source.basename) is not None


def _decode(source: Source, out: Output) -> None:
    if dump := plain_dump(source):
        name = names.parse_name(real_name(source, out), dump.header.op_name)
        columns = _shared_columns(source, dump.header, name)
        if not _is_overflow(dump.header, columns):
            _add_operator(source, dump.header, name, columns, out)
            out.held(Pile).add(dump, columns)
            return
    _decode_alone(source, out)


def _decode_alone(source: Source, out: Output) -> None:
    if container.is_container(source.head) or _is_stump(source):
        header = container.read_header(source, out)
    else:
        header = inline.read_inline_header(source, out)
    if header is None:
        return
    name = names.parse_name(real_name(source, out), header.op_name)
    columns = _shared_columns(source, header, name)
    # The graph engine writes no addresses, and can take a size from the wrong tensor.
    is_from_graph_engine = name and name.form == "graph" and not any(entry.address for entry in header.entries)
    if not payloads.locate(header, len(source.data), out) and is_from_graph_engine:
        columns["may_be_misaligned"] = True
        out.problem(payloads.MISALIGNED, "the sizes do not add up to the file's; the host log has the true lengths")
    if header.dfx_message:
        from kdump_etl.decoders.formats.console.embedded import read_embedded  # Slow, and only exceptions need it.

        dfx.fill_addresses(header.entries, header.dfx_message, out)
        read_embedded(header.dfx_message, out, **_some(columns, _TASK_COLUMNS))
    _add_operator(source, header, name, columns, out)
    if _is_overflow(header, columns):
        _add_overflows(source, header, columns, out)
    else:
        _add_tensors(source, header, columns, out)


def _shared_columns(source: Source, header: Header, name: DumpName | None) -> dict[str, Any]:
    """The columns of `tensors` that are equal for all entries. The header beats the name, which beats the folders."""
    columns = names.folder_columns(source.name)
    if name:
        columns |= name.columns
    if header.dfx_message:
        columns |= dfx.operator_columns(header.dfx_message)
    if header.op_name:
        columns["op_name"] = header.op_name
    if dumped_at := names.instant(header.dump_time):
        columns["dumped_at"] = dumped_at
    is_exception = header.dfx_message or header.lists_arguments or (name and name.form == "exception")
    if is_exception or names.is_exception_folder(source.name):
        columns["origin"] = "exception_dump"
    else:
        columns["origin"] = "nano_dump" if header.is_nano else "operator_dump"
    columns["may_be_misaligned"] = False
    return columns


def _is_overflow(header: Header, columns: dict[str, Any]) -> bool:
    return str(columns.get("op_type")).lower() == "opdebug" or header.op_name == "Node_OpDebug"


def _some(columns: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: columns[key] for key in keys if key in columns}


def _add_operator(source: Source, header: Header, name: DumpName | None, columns: dict[str, Any], out: Output) -> None:
    row = _some(columns, _OPERATOR_COLUMNS)
    row["record"], row["byte_offset"] = "dump_header", 0
    if name:
        row["kernel_name"], row["logged_at"] = name.kernel_name, name.local_time
    if header.attributes:
        row["attributes"] = json.dumps(header.attributes, ensure_ascii=False)
    for entry in header.entries:
        if entry.role == "tiling" and entry.start is not None and entry.size <= _MAX_TILING_BYTES:
            row["tiling_data"] = source.data[entry.start : entry.start + entry.size]
    out.rows(OPERATORS, [row])


def _add_tensors(source: Source, header: Header, columns: dict[str, Any], out: Output) -> None:
    data = memoryview(source.data)
    has_arg_indexes = header.lists_arguments or any(entry.arg_index for entry in header.entries)
    for entry in header.entries:
        payloads.add_tensor(entry, data, out, columns | {"arg_index": entry.arg_index} if has_arg_indexes else columns)
        # Without the kernel's hints, an exception dump lists its workspace as one more untyped input.
        if not entry.is_typed and entry.start is not None:
            from kdump_etl.decoders.formats.kernel_dump import decode_embedded  # Slow, and only exceptions need it.

            decode_embedded(source.data, entry.start, entry.start + entry.size, out, **_some(columns, _KERNEL_COLUMNS))


def _add_overflows(source: Source, header: Header, columns: dict[str, Any], out: Output) -> None:
    place = _some(columns, _OVERFLOW_COLUMNS)
    for entry in header.entries:
        if entry.role != "output" or entry.start is None:
            continue
        try:
            for row in overflows(tlv.Span(source.data, entry.start, entry.start + entry.size)):
                out.row(OVERFLOWS, **place, **row)
        except tlv.DamageError as damage:
            out.problem(MALFORMED, f"{damage}; it was kept as raw bytes", byte_offset=damage.offset)
            entry.dtype, entry.is_typed = None, False
            payloads.add_tensor(entry, memoryview(source.data), out, columns)


DECODER = Decoder("operator_dump", 1, _recognises, _decode)
