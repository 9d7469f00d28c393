"""What a dump says about itself, whichever variant it is."""

from dataclasses import dataclass, field
from typing import Any

from kdump_etl.decoders.formats.operator_dump.messages import TILING_DATA
from kdump_etl.decoders.support.ge_codes import FORMATS, HEADER_DTYPES, split_format

Shape = tuple[int, ...]


@dataclass(slots=True)
class Entry:
    """One input, output, buffer or workspace."""

    role: str
    size: int
    #: Where the payload starts in the file; None until that is worked out, and for one that was never written.
    start: int | None = None
    dtype: str | None = None
    dtype_code: int | None = None
    format_code: int | None = None
    shape: Shape | None = None
    original_shape: Shape = ()
    #: Names the axes of `original_shape`, where the file gives it.
    original_format: str | None = None
    groups: int = 0
    address: int = 0
    arg_index: int = 0
    original_op_name: str | None = None
    original_slot: int | None = None
    #: The file states a type, though perhaps one that we do not know.
    is_typed: bool = False
    #: Position among the entries of its role.
    slot: int = 0


@dataclass(slots=True)
class Header:
    #: In the order of their payloads.
    entries: list[Entry]
    #: Where the payloads start; None if they lie inside the header.
    end: int | None
    op_name: str = ""
    dump_time: int = 0
    attributes: dict[str, str] = field(default_factory=dict)
    dfx_message: str = ""
    #: The entries are a kernel's raw arguments, as only an exception dump records them.
    lists_arguments: bool = False
    is_nano: bool = False

    def __post_init__(self) -> None:
        counts: dict[str, int] = {}
        for entry in self.entries:
            entry.slot = counts[entry.role] = counts.get(entry.role, -1) + 1


def text(data: bytes | memoryview) -> str:
    return str(data, "utf-8", "replace")


def typed_entry(role: str, size: int, dtype: str | None, dtype_code: int, format_word: int, shape: Shape) -> Entry:
    """An input or output. Zeros are left out of a header, so without a type they mean that nothing was recorded."""
    format_code, groups = split_format(format_word)
    if dtype == "undefined":
        return Entry(role, size, None, None, dtype_code, format_code or None, shape or None)
    return Entry(role, size, None, dtype, dtype_code, format_code, shape, groups=groups, is_typed=True)


def from_message(message: Any, end: int | None) -> Header:
    """The header of a parsed `DumpData`. A slice of a repeated field is quicker to walk than the field."""
    entries, lists_arguments = [], False
    for item in message.input[:]:
        lists_arguments |= item.input_type != 0
        entries.append(_tensor("tiling" if item.input_type == TILING_DATA else "input", item))
    for item in message.output[:]:
        entries.append(entry := _tensor("output", item))
        if item.HasField("original_op"):
            original = item.original_op
            entry.original_format = FORMATS.get(split_format(original.format)[0])
            if original.name:
                entry.original_op_name, entry.original_slot = text(original.name), original.output_index
    entries += [Entry("buffer", item.size) for item in message.buffer[:]]
    entries += [Entry("workspace", item.size, arg_index=item.arg_index) for item in message.space[:]]
    return header_of(message, end, entries, lists_arguments)


def header_of(message: Any, end: int | None, entries: list[Entry], lists_arguments: bool = False) -> Header:
    attributes = {text(item.name): text(item.value) for item in message.attr[:]}
    return Header(
        entries, end, text(message.op_name), message.dump_time, attributes, text(message.dfx_message), lists_arguments
    )


def _tensor(role: str, item: Any) -> Entry:
    code = item.data_type
    entry = typed_entry(role, item.size, HEADER_DTYPES.get(code), code, item.format, tuple(item.shape.dim[:]))
    entry.original_shape, entry.groups = tuple(item.original_shape.dim[:]), item.sub_format or entry.groups
    entry.address, entry.arg_index = item.address, item.arg_index
    return entry
