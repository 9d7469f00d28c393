"""The formats, and the choice among them."""

import codecs
from functools import cache
from importlib import import_module

from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.errors import KdumpError
from kdump_etl.problems import DECODER_FAILED, EMPTY, UNRECOGNISED, WRONG_ENCODING

#: Modules of `formats` that each hold a `DECODER`, in the order in which they are asked.
FORMATS = (
    "run_toml",
    "npy",
    "operator_dump",
    "model_dbg",
    "kernel_dump",
    "junit",
    "dump_mapping",
    "statistics_csv",
    "results_csv",
    "results_json",
    "msprobe",
    "kernel_json",
    "cann_log",
    "console",
    "kernel_text",
    "pytest_console",
    "environment",
)


@cache
def decoders() -> tuple[Decoder, ...]:
    return tuple(import_module(f"kdump_etl.decoders.formats.{name}").DECODER for name in FORMATS)


def decoder_version() -> int:
    """The number that files are stored with."""
    return max(decoder.version for decoder in decoders())


def has_improved(kind: str | None, since_version: int) -> bool:
    """Whether a newer decoder would read a stored file of this kind. A file of no kind may be of any new one."""
    is_shared = any(decoder.shares_file and decoder.kind == kind for decoder in decoders())
    return any(
        decoder.version > since_version and (kind in (None, decoder.kind) or (is_shared and decoder.shares_file))
        for decoder in decoders()
    )


def recognise(source: Source) -> list[Decoder]:
    """The decoder of this file, or all those that share it."""
    found: list[Decoder] = []
    for decoder in decoders():
        if (decoder.shares_file or not found) and decoder.recognises(source):
            if not decoder.shares_file:
                return [decoder]
            found.append(decoder)
    return found


def decode_source(source: Source, out: Output) -> str | None:
    """Decode one file of any format, and return its kind."""
    if not len(source.data):
        out.problem(EMPTY, "the file is empty")
        return None
    found = []
    try:
        found = recognise(source)
        for decoder in found:
            decoder.decode(source, out)
    except (OSError, MemoryError, KdumpError):
        raise  # The machine's trouble, not the file's: storing it as damage would lose the file for good.
    except Exception as error:
        out.problem(DECODER_FAILED, f"{type(error).__name__}: {error}")
    if found:
        return found[0].kind
    if source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and source.head[2:200].count(0) > 40:
        out.problem(WRONG_ENCODING, "the file is UTF-16 text; save it as UTF-8")
    elif not out.lost_data:
        out.problem(UNRECOGNISED, f"no known format starts with {source.head[:16]!r}")
    return None
