"""Goldens that are nothing but values, as text or as bytes. Each is turned into an `.npy`, which the loader reads."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kdump_etl.decoders.formats.npy import ArrayFileError, holds_bits_of, read_npy, split_name
from kdump_etl.decoders.registry import recognise
from kdump_etl.decoders.support.base import Source, read_source
from kdump_etl.decoders.support.ge_codes import dtype_named
from kdump_etl.encoding import text_of
from kdump_etl.errors import KdumpError
from kdump_etl.intake.archives import packing
from kdump_etl.intake.names import without_archive_suffix
from kdump_etl.tensors.dtypes import DTYPES, Array, DType

_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".text")
_PICKLE_SUFFIXES = (".pkl", ".pickle")
_MAX_STEM_BYTES = 220
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+(?= *[;\t] *-?\d)")
_COMMENT = re.compile(r"#.*")
_TOKEN = re.compile(r"[^\s,;\[\]()\"]+")
_INTEGER = re.compile(r"[-+]?\d{1,20}")
#: The vendor's text has "-" where a shape holds more elements than were dumped.
_WORDS = {"true": "1", "false": "0", "-": ""}


@dataclass(frozen=True)
class Reading:
    """What the user said about bare values."""

    kind: DType | None = None
    shape: tuple[int, ...] | None = None

    @classmethod
    def parse(cls, dtype: str | None, shape: str | None) -> "Reading":
        kind = DTYPES.get(dtype_named(re.sub(r"(?i)^fp?(?=\d)", "float", dtype or "")) or "")
        if dtype is not None and not (kind and kind.is_numeric):
            known = ", ".join(name for name in DTYPES if DTYPES[name].is_numeric)
            raise KdumpError(f"--dtype {dtype!r} is not a known type; use one of {known}")
        sizes = re.findall(r"[^\s,xX×*\[\]()]+", shape or "")
        if not all(re.fullmatch(r"[0-9]{1,18}|-1", size) for size in sizes) or sizes.count("-1") > 1:
            raise KdumpError(f"--shape {shape!r} is not a shape; write it like 8,2048 or 8x2048")
        return cls(kind, None if shape is None else tuple(map(int, sizes)))


def is_bare(path: Path, reading: Reading) -> bool:
    """Whether it is a file of no known format, or an `.npy` that holds the bits of the type that the user named."""
    if not path.is_file() or without_archive_suffix(path.name) != path.name:
        return False
    if path.suffix.lower() in _PICKLE_SUFFIXES:
        raise KdumpError(
            f"{path} is a pickle, which kdump never loads because it could run code; save the tensor with torch.save "
            "or numpy.save"
        )
    if not path.stat().st_size:
        raise KdumpError(f"{path} is empty")
    if packing(str(path), path.name) == "zip":  # Such as an `.npz`.
        return False
    return not recognise(_source(path)) or _saved_bits(path, reading.kind) is not None


def _source(path: Path) -> Source:
    return read_source(path.name, path, path.stat().st_size)


def _saved_bits(path: Path, kind: DType | None) -> Array | None:
    """The elements of an `.npy` that could not state their type."""
    with suppress(ArrayFileError):
        array, _ = read_npy(_source(path))
        if kind and holds_bits_of(array.dtype, kind.name):
            return array.view(kind.numpy)
    return None


def as_npy(path: Path, reading: Reading, folder: Path) -> Path:
    """Write the values into a new folder, under the file's own name, which may say whose output or golden they are."""
    if (values := _saved_bits(path, reading.kind)) is not None:
        kind = reading.kind
    elif path.suffix.lower() in _TEXT_SUFFIXES:
        values, kind = _from_text(path, reading.kind), reading.kind
    elif reading.kind:
        values, kind = _from_bytes(path, reading.kind, reading.shape), reading.kind
    else:
        raise KdumpError(
            f"{path} is in no format that kdump reads; if it holds raw values with no header, give --dtype and --shape"
        )
    name, _ = split_name(path.stem.encode(errors="replace")[:_MAX_STEM_BYTES].decode(errors="ignore"))
    if kind and kind.bits < 8:
        values = kind.to_float64(values).astype(np.int8 if "int" in kind.name else np.float32)
    elif kind and kind.is_foreign:
        values, name = values.view(f"V{values.itemsize}"), f"{name}.{kind.name}"  # .npy lacks it: the name tells.
    try:
        values = values if reading.shape is None else values.reshape(reading.shape)
    except ValueError:
        raise KdumpError(
            f"{path} holds {len(values):,} values, which do not fit --shape {list(reading.shape or ())}"
        ) from None
    folder.mkdir()
    np.save(folder / f"{name}.npy", values, allow_pickle=False)
    return folder / f"{name}.npy"


def _from_bytes(path: Path, kind: DType, shape: tuple[int, ...] | None) -> Array:
    data = np.memmap(path, np.uint8, "r")
    numel = len(data) * 8 // kind.bits
    if shape is not None and kind.size_bytes(math.prod(shape)) == len(data):
        numel = math.prod(shape)  # The last byte of a narrow type may have room to spare.
    if kind.size_bytes(numel) != len(data):
        raise KdumpError(
            f"{path} has {len(data):,} bytes, which is not a whole number of {kind.name} values; check --dtype"
        )
    return kind.unpack(data, numel)


def _from_text(path: Path, kind: DType | None) -> Array:
    """Numbers in any layout. Without a type they are int64 if all are integers, else float64."""
    if kind and (kind.parts == 2 or kind.bits < 8 or kind.name == "hifloat8"):
        raise KdumpError(f"{path}: text cannot be read as {kind.name}; leave out --dtype")
    text = _COMMENT.sub("", text_of(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")).lower()
    if "." not in text and "[" not in text and (comma := _DECIMAL_COMMA.search(text)):
        line_no = text.count("\n", 0, comma.start()) + 1
        raise KdumpError(
            f"{path}, line {line_no}: {comma[0]!r:.40} may be one number or two; write decimals with a point, like 1.5"
        )
    tokens = [word for token in _TOKEN.findall(text) if (word := _WORDS.get(token, token))]
    if not tokens:
        raise KdumpError(f"{path} holds no numbers")
    try:
        values = np.array(tokens, np.float64)
    except ValueError:
        raise _not_a_number(path, text) from None
    if all(map(_INTEGER.fullmatch, tokens)):
        for exact in (np.uint64, np.int64):  # The last that holds them all.
            with suppress(OverflowError):
                values = np.array(tokens, exact)
    if kind is None:
        return values
    with np.errstate(all="ignore"):
        typed = values.astype(kind.numpy)
    if typed.dtype.kind in "biu" and (typed != values).any():
        raise KdumpError(f"{path}: {tokens[np.argmax(typed != values)]} is no {kind.name}")
    return typed


def _not_a_number(path: Path, text: str) -> KdumpError:
    if "\0" in text:
        return KdumpError(f"{path} is binary, not a list of numbers")
    for token in _TOKEN.finditer(text):
        try:
            float(_WORDS.get(token[0], token[0]) or 0)
        except ValueError:
            line_no = text.count("\n", 0, token.start()) + 1
            return KdumpError(f"{path}, line {line_no}: {token[0]!r:.40} is not a number (start comments with #)")
    return KdumpError(f"{path} is not a list of numbers")
