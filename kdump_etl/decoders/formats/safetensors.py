"""`.safetensors`: the length of a JSON header in eight bytes, the header, then the data that it points into."""

import json
import re
from math import prod
from typing import Any

import numpy as np

from kdump_etl.decoders.formats.bundles import Saved, decode_bundle
from kdump_etl.decoders.formats.npy import ArrayFileError
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, TRUNCATED
from kdump_etl.tensors.dtypes import stored_type

_LENGTH_BYTES = 8
#: The format's own limit.
_MAX_HEADER_BYTES = 100_000_000
#: A length, and then JSON. An operator dump can begin like that too, but its first value is no object.
_OPENING = re.compile(rb'.{4}\0{4}\{\s*(?:\}|"(?:[^"\\]|\\.)*"\s*:\s*(?:\{|null))', re.DOTALL)
_DTYPES = {
    **{
        f"{letter}{bits}": f"{kind}{bits}" for letter, kind in (("I", "int"), ("U", "uint")) for bits in (8, 16, 32, 64)
    },
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "BOOL": "bool",
    "BF16": "bfloat16",
    "C64": "complex64",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "F8_E8M0": "float8_e8m0",
}


def read_safetensors(source: Source) -> tuple[list[Saved], list[ArrayFileError]]:
    start = _LENGTH_BYTES + int.from_bytes(source.head[:_LENGTH_BYTES], "little")
    if start > len(source.data):
        raise ArrayFileError(TRUNCATED, f"the header needs {start:,} bytes, and the file has {len(source.data):,}")
    if start > _LENGTH_BYTES + _MAX_HEADER_BYTES:
        raise ArrayFileError(MALFORMED, f"the header has {start:,} bytes; the limit is {_MAX_HEADER_BYTES:,}")
    try:
        header = json.loads(source.data[_LENGTH_BYTES:start])
    except (ValueError, RecursionError) as error:
        raise ArrayFileError(MALFORMED, f"the header is not JSON: {error!s:.200}") from None
    header.pop("__metadata__", None)
    tensors: list[Saved] = []
    errors = []
    room = len(source.data) - start
    for key, entry in header.items():
        name = key.encode(errors="replace").decode()
        try:
            tensor = _tensor(source, name, entry, start)
        except ArrayFileError as error:
            errors.append(error)
        except (LookupError, TypeError, ValueError, OverflowError):
            errors.append(ArrayFileError(MALFORMED, f"{name!r:.100} is described as {entry!r:.200}"))
        else:
            if (room := room - tensor.elements.nbytes) < 0:
                return tensors, [*errors, ArrayFileError(MALFORMED, f"from {name!r:.100} on, the tensors overlap")]
            tensors.append(tensor)
    return tensors, errors


def _tensor(source: Source, name: str, entry: Any, start: int) -> Saved:
    (first, last), dtype = entry["data_offsets"], _DTYPES.get(entry["dtype"])
    kind, shape = stored_type(dtype), entry["shape"] if dtype else [last - first]
    if min(first, last, *shape) < 0 or prod(map(int, shape)) * kind.width != last - first:
        raise ValueError
    if start + last > len(source.data):
        raise ArrayFileError(TRUNCATED, f"{name!r:.100} ends at byte {start + last:,}, past the end of the file")
    return Saved((name,), dtype, np.ndarray(shape, kind.holder, source.data, start + first), start + first)


def _decode(source: Source, out: Output) -> None:
    decode_bundle(source, out, read_safetensors, "safetensors")


DECODER = Decoder("safetensors", 18, lambda source: _OPENING.match(source.head) is not None, _decode)
