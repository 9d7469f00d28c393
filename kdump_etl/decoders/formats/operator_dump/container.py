"""The container of data dumps, exception dumps and nano dumps: a u64 length, a header, then the payloads."""

import struct

from kdump_etl.decoders.formats.operator_dump.header import Entry, Header, from_message, typed_entry
from kdump_etl.decoders.formats.operator_dump.messages import VERSION, decode_error, dump_data
from kdump_etl.decoders.support import tlv
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.ge_codes import FORMATS, GE_DTYPES, split_format
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, TRUNCATED

LENGTH = struct.Struct("<Q")
#: Parsing copies the header. A real one has some kilobytes, so a larger length is a damaged one.
MAX_HEADER_BYTES = 16 << 20
_VERSION_FIELD = b"\x0a\x03" + VERSION
#: Fewer bytes than this cannot tell the variant.
SIGNATURE_BYTES = LENGTH.size + len(_VERSION_FIELD)
_NANO_PREAMBLE_BYTES = 8  # Magic and version.


def is_container(head: bytes) -> bool:
    return has_protobuf_header(head) or _is_nano(head) or _has_json_header(head)


def has_protobuf_header(head: bytes) -> bool:
    return head.startswith(_VERSION_FIELD, LENGTH.size)


def _is_nano(head: bytes) -> bool:
    # The magic is four letters, so text could hold it too.
    return head.startswith(tlv.MAGIC, LENGTH.size) and 0 in head[:16]


def _has_json_header(head: bytes) -> bool:
    return head.startswith(b"\0\0\0\0\0{", 3) and b'"version"' in head[:512] and b'"dump_time"' in head[:512]


def read_header(source: Source, out: Output) -> Header | None:
    """The header, or None after reporting why there is none."""
    size = len(source.data)
    if size < SIGNATURE_BYTES:
        out.problem(TRUNCATED, f"a dump has at least {SIGNATURE_BYTES} bytes, but the file has {size}", byte_offset=0)
        return None
    (length,) = LENGTH.unpack_from(source.data)
    end = LENGTH.size + length
    if end > size:
        message = f"the header claims {length:,} bytes, but the file has only {size - LENGTH.size:,} after its length"
        out.problem(TRUNCATED, message, byte_offset=0)
    elif length > MAX_HEADER_BYTES:
        out.problem(MALFORMED, f"the header claims {length:,} bytes; the limit is {MAX_HEADER_BYTES:,}", byte_offset=0)
    elif _is_nano(source.head):
        return _nano_header(source, end, out)
    elif _has_json_header(source.head):
        message = "the header is JSON, not protobuf, as in the files that msaccucmp makes from NumPy arrays"
        out.problem(MALFORMED, f"{message}; load the .npy itself, or use `kdump export dump`", byte_offset=LENGTH.size)
    else:
        return _protobuf_header(source, end, out)
    return None


def _protobuf_header(source: Source, end: int, out: Output) -> Header | None:
    try:
        return from_message(dump_data().FromString(source.data[LENGTH.size : end]), end)
    except decode_error():
        message = (
            f"the {end - LENGTH.size:,} bytes of the header are not a DumpData message, so no payload can be found"
        )
        out.problem(MALFORMED, message, byte_offset=LENGTH.size)
        return None


def _nano_header(source: Source, end: int, out: Output) -> Header | None:
    entries: dict[int, list[Entry]] = {tlv.INPUTS: [], tlv.OUTPUTS: []}
    try:
        for tag, value in tlv.items(tlv.Span(source.data, LENGTH.size + _NANO_PREAMBLE_BYTES, end)):
            if tag in entries:
                entries[tag] += [_nano_entry(tag, record) for record in tlv.tensors(tag, value)]
    except tlv.DamageError as damage:
        out.problem(MALFORMED, f"{damage}, so no payload can be found", byte_offset=damage.offset)
        return None
    return Header(entries[tlv.INPUTS] + entries[tlv.OUTPUTS], end, is_nano=True)


def _nano_entry(tag: int, record: tlv.TensorRecord) -> Entry:
    role, code = "input" if tag == tlv.INPUTS else "output", record.data_type
    entry = typed_entry(role, record.size, GE_DTYPES.get(code), code, record.format, record.shape)
    entry.original_shape = record.original_shape
    if record.original_format is not None:
        entry.original_format = FORMATS.get(split_format(record.original_format)[0])
    if record.original_name:
        entry.original_op_name, entry.original_slot = record.original_name, record.original_index
    return entry
