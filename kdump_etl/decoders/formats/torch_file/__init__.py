"""What `torch.save` writes: a zip of one pickle and the raw bytes of each storage. It is read without unpickling."""

import struct
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa

from kdump_etl.decoders.formats.bundles import Saved, decode_bundle
from kdump_etl.decoders.formats.npy import PICKLE, ArrayFileError
from kdump_etl.decoders.formats.operator_dump.payloads import MAX_RANK
from kdump_etl.decoders.formats.torch_file.pickles import Call, Pairs, plain_data
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.decoders.support.output import Output
from kdump_etl.intake.archives import DAMAGE, TORCH_OPENING
from kdump_etl.problems import MALFORMED, TRUNCATED
from kdump_etl.tensors.dtypes import DTYPES

_SUFFIXES = (".pt", ".pth")
_ZIP = b"PK\x03\x04"
#: The pickled number that opens a file in the format of PyTorch before 1.6.
_OLD_FORMAT = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
#: The end of a zip member's local header: the lengths of the name and the extra field that precede its bytes.
_LOCAL_HEADER = struct.Struct("<26xHH")

_TYPED = "torch._utils._rebuild_tensor_v3"
_PARAMETER = "torch._utils._rebuild_parameter"
_FUNCTIONS = ("torch._utils._rebuild_tensor_v2", "torch_npu.utils.storage._rebuild_npu_tensor", _TYPED, _PARAMETER)
_STORAGE_KINDS = {
    "Float": "float32",
    "Double": "float64",
    "Half": "float16",
    "BFloat16": "bfloat16",
    "Bool": "bool",
    "Long": "int64",
    "Int": "int32",
    "Short": "int16",
    "Char": "int8",
    "Byte": "uint8",
    "ComplexFloat": "complex64",
    "ComplexDouble": "complex128",
}
_STORAGES = {f"torch.{kind}Storage": dtype for kind, dtype in _STORAGE_KINDS.items()}
_STORAGES["torch.storage.UntypedStorage"] = "uint8"
_TYPE_NAMES = {f"torch.{name}" for name, kind in DTYPES.items() if kind.bits >= 8} | {"torch.float8_e8m0fnu"}

_MAX_PICKLE_BYTES = 64 << 20
_MAX_DEPTH = 64
#: Of a key that is a tuple, the arguments of a call and its flags. A pickle can repeat a long one for two bytes.
_MOST_ITEMS = 8
#: Views can repeat a storage without end. All tensors together may be this much, and this many times the file.
_FREE_BYTES, _MAX_GROWTH = 1 << 30, 16

#: Where a member's bytes start, and how many they are.
Members = dict[str, tuple[int, int]]


def read_torch(source: Source) -> tuple[list[Saved], list[ArrayFileError]]:
    if not source.head.startswith(_ZIP):
        message = "the file is a pickle in PyTorch's old format; save it again with PyTorch 1.6 or later"
        raise ArrayFileError(PICKLE, message)
    members = _members(source)
    start, size = members["data.pkl"]
    if size > _MAX_PICKLE_BYTES:
        raise ArrayFileError(MALFORMED, f"data.pkl has {size:,} bytes; the limit is {_MAX_PICKLE_BYTES:,}")
    content = plain_data(source.data[start : start + size], _FUNCTIONS, _STORAGES.keys() | _TYPE_NAMES)
    order_at, order_size = members.get("byteorder", (0, 0))
    is_big_endian = source.data[order_at : order_at + order_size] == b"big"
    tensors, errors = [], []
    room = _FREE_BYTES + _MAX_GROWTH * len(source.data)
    for path, call in _calls(content, limit=size + (1 << 16)):
        what = f"{'.'.join(map(str, path))!r:.100}" if path else "the tensor"
        try:
            tensor = _tensor(source, members, path, call)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            errors.append(ArrayFileError(MALFORMED, f"{what} cannot be read: {error!s:.200}"))
            continue
        if tensor.elements.nbytes > room:
            message = f"{what} repeats its storage to {tensor.elements.nbytes:,} bytes; the limit is {room:,}"
            errors.append(ArrayFileError(MALFORMED, message))
            continue
        room -= tensor.elements.nbytes
        tensors.append(replace(tensor, elements=tensor.elements.byteswap()) if is_big_endian else tensor)
    return tensors, errors


def _members(source: Source) -> Members:
    """By their names below the archive's one folder."""
    members = {}
    try:
        for info in zipfile.ZipFile(pa.BufferReader(source.data)).infolist():
            name = info.filename.partition("/")[2]
            if info.compress_type != zipfile.ZIP_STORED and name.startswith("data"):
                raise ArrayFileError(MALFORMED, f"{name:.100} is compressed, which torch.save never does")
            lengths = _LOCAL_HEADER.unpack_from(source.data, info.header_offset)
            members[name] = info.header_offset + _LOCAL_HEADER.size + sum(lengths), info.file_size
    except (*DAMAGE, struct.error) as error:
        raise ArrayFileError(TRUNCATED, f"the archive is cut or corrupt: {error!s:.200}") from None
    if "data.pkl" not in members:
        raise ArrayFileError(MALFORMED, "the archive has no data.pkl, so torch.save did not write it")
    return members


def _calls(content: Any, limit: int) -> Iterator[tuple[tuple[str | int, ...], Call]]:
    """The tensors in lists and dicts, in order. Those can hold each other, so only so many items are visited."""
    pending: list[tuple[tuple[str | int, ...], Any]] = [((), content)]
    while pending:
        path, item = pending.pop()
        if isinstance(item, Call):
            yield path, item
        elif isinstance(item, list | tuple):
            if (limit := limit - len(item)) < 0 or len(path) == _MAX_DEPTH:
                raise ArrayFileError(MALFORMED, f"lists and dicts repeat each other, or nest over {_MAX_DEPTH} deep")
            keyed = [(_key(key), value) for key, value in item] if isinstance(item, Pairs) else list(enumerate(item))
            pending += [((*path, key), value) for key, value in reversed(keyed)]


def _key(key: Any) -> str:
    parts = key[:_MOST_ITEMS] if isinstance(key, tuple) else (key,)
    plain = [
        part for part in parts if isinstance(part, str | float) or (isinstance(part, int) and part.bit_length() < 99)
    ]
    return ".".join(map(str, plain)).encode(errors="replace").decode()[:1000]


def _tensor(source: Source, members: Members, path: tuple[str | int, ...], call: Call) -> Saved:
    if call.function == _PARAMETER:
        call = call.arguments[0]
    if not isinstance(call, Call) or not 6 <= len(call.arguments) <= _MOST_ITEMS:
        raise ValueError("its arguments are not those of a tensor")
    storage, offset, shape, strides, _requires_grad, _hooks, *rest = call.arguments
    _, storage_type, key = storage.id[:3]
    dtype = dtype_named(rest[0].text) if call.function == _TYPED else _STORAGES[storage_type.text]
    if any(is_set is True for flags in rest if isinstance(flags, Pairs) for _, is_set in flags[:_MOST_ITEMS]):
        raise ValueError("it is a conjugated or negated view; save it after resolve_conj() and resolve_neg()")
    if max(len(shape), len(strides)) > MAX_RANK:
        raise ValueError(f"it has over {MAX_RANK} dimensions")
    numbers = (offset, *shape, *strides)
    if len(shape) != len(strides) or not all(isinstance(n, int) and 0 <= n < 1 << 63 for n in numbers):
        raise ValueError("its offset, shape or strides are not counts")
    if not isinstance(key, str) or f"data/{key}" not in members:
        raise ValueError("the archive lacks its storage")
    holder, (start, size) = DTYPES[dtype or ""].holder, members[f"data/{key}"]
    if not prod(shape):
        return Saved(path, dtype, np.empty(shape, holder), start)
    stored = memoryview(source.data)[start : start + size]
    needed = (offset + 1 + sum((n - 1) * stride for n, stride in zip(shape, strides, strict=True))) * holder.itemsize
    if needed > len(stored):
        raise ValueError(f"it needs {needed:,} bytes, and its storage has {len(stored):,}")
    steps = [stride * holder.itemsize for stride in strides]
    elements = np.ndarray(shape, holder, stored, offset * holder.itemsize, steps)
    return Saved(path, dtype, elements, start + offset * holder.itemsize)


def _recognises(source: Source) -> bool:
    is_named_so = source.head.startswith(_ZIP) and source.basename.lower().endswith(_SUFFIXES)
    return is_named_so or source.head.startswith(_OLD_FORMAT) or TORCH_OPENING.match(source.head) is not None


def _decode(source: Source, out: Output) -> None:
    decode_bundle(source, out, read_torch, "pt")


DECODER = Decoder("pt", 18, _recognises, _decode)
