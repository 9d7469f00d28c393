"""The protobuf messages of a dump header. Source: `dump_task.proto` in CANN 9.1's runtime.

Text is declared as bytes and enums as numbers, so that a stray byte or a new code does not fail the whole header.
"""

from functools import cache
from typing import Any

_LAYOUT = {1: "int32 data_type", 2: "uint32 format", 3: "Shape shape"}
MESSAGES = {
    # Writers cast signed dimensions to uint64.
    "Shape": {1: "repeated int64 dim"},
    "OriginalOp": {1: "bytes name", 2: "uint32 output_index", 4: "uint32 format"},
    "OpInput": {
        **_LAYOUT,
        4: "bytes data",
        5: "uint64 size",
        6: "Shape original_shape",
        7: "int32 sub_format",
        8: "uint64 address",
        10: "uint32 arg_index",
        11: "uint32 input_type",
    },
    "OpOutput": {
        **_LAYOUT,
        4: "OriginalOp original_op",
        5: "bytes data",
        6: "uint64 size",
        7: "Shape original_shape",
        8: "int32 sub_format",
        9: "uint64 address",
        12: "uint32 arg_index",
    },
    "OpBuffer": {2: "bytes data", 3: "uint64 size"},
    "OpAttr": {1: "bytes name", 2: "bytes value"},
    "Workspace": {2: "bytes data", 3: "uint64 size", 4: "uint32 arg_index"},
    "DumpData": {
        1: "bytes version",
        2: "uint64 dump_time",
        3: "repeated OpOutput output",
        4: "repeated OpInput input",
        5: "repeated OpBuffer buffer",
        6: "bytes op_name",
        7: "repeated OpAttr attr",
        8: "repeated Workspace space",
        9: "bytes dfx_message",
    },
}
VERSION = b"2.0"
#: Values of `input_type`.
TILING_DATA = 7


@cache
def dump_data() -> Any:
    """The class of `DumpData`. Built on first use: a load of logs alone need not import protobuf."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="dump.proto", package="dump", syntax="proto3")
    for message_name, fields in MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, declaration in fields.items():
            *repeated, kind, name = declaration.split()
            field = message.field.add(name=name, number=number)
            field.label = field.LABEL_REPEATED if repeated else field.LABEL_OPTIONAL
            if kind in MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".dump.{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("dump.DumpData"))


def decode_error() -> type[Exception]:
    """What parsing a damaged message raises."""
    from google.protobuf.message import DecodeError

    return DecodeError
