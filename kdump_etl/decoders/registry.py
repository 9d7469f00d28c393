"""The formats, and the choice among them. A format is imported when a file is first shown to it."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.recoding import as_plain_text
from kdump_etl.problems import EMPTY, NUL_BYTES, UNRECOGNISED

if TYPE_CHECKING:
    from kdump_etl.decoders.support.output import Output

#: The highest version among the decoders. It is stated here, so that a load need not import them all to learn it.
VERSION = 18
#: Modules of `formats` that each hold a `DECODER`, in the order in which they are asked.
FORMATS = (
    "run_toml",
    "npy",
    "torch_file",
    "safetensors",
    "msprobe_notes",
    "operator_dump",
    "model_dbg",
    "kernel_dump",
    "junit",
    "profile",
    "metrics_table",
    "dump_mapping",
    "statistics_csv",
    "results_csv",
    "results_json",
    "benchmark",
    "msprobe",
    "kernel_json",
    "cann_log",
    "console",
    "kernel_text",
    "pytest_console",
    "job_console",
    "environment",
    "software",
)
#: Logs come by the thousand, and the formats before theirs are slow to refuse text. So such a name skips them.
_LOG_NAMES = re.compile(r"(?:plog|host|device|event)[-_][\w-]*\d{17}\.log")


@cache
def _decoder(name: str) -> Decoder:
    return import_module(f"kdump_etl.decoders.formats.{name}").DECODER


def decoders() -> Iterator[Decoder]:
    for decoder in map(_decoder, FORMATS):
        if decoder.shares_file:
            _import_all()
        yield decoder


@cache
def _import_all() -> None:
    """A console is searched once, for all that its decoders asked for when they were imported."""
    for name in FORMATS:
        _decoder(name)


def decoder_version() -> int:
    """The number that files are stored with."""
    return VERSION


def has_improved(kind: str | None, since_version: int) -> bool:
    """Whether a newer decoder would read a stored file of this kind. A file of no kind may be of any new one."""
    if since_version >= VERSION:
        return False
    is_shared = any(decoder.shares_file and decoder.kind == kind for decoder in decoders())
    return any(
        decoder.version > since_version and (kind in (None, decoder.kind) or (is_shared and decoder.shares_file))
        for decoder in decoders()
    )


def recognise(source: Source) -> list[Decoder]:
    """The decoder of this file, or all those that share it."""
    return _readable(source)[1]


def _readable(source: Source) -> tuple[Source, list[Decoder]]:
    """The file as its decoders need it, and those. Binary formats are asked first, about the bytes as they are."""
    if not (found := _decoders_of(source)) and (plain := as_plain_text(source)):
        return plain, _decoders_of(plain)
    return source, found


def _decoders_of(source: Source) -> list[Decoder]:
    if _LOG_NAMES.fullmatch(source.basename) and (log := _decoder("cann_log")).recognises(source):
        return [log]
    found: list[Decoder] = []
    for decoder in decoders():
        if (decoder.shares_file or not found) and decoder.recognises(source):
            if not decoder.shares_file:
                return [decoder]
            found.append(decoder)
    return found


def decode_source(source: Source, out: "Output") -> str | None:
    """Decode one file of any format, and return its kind."""
    if not len(source.data):
        out.problem(EMPTY, "the file is empty")
        return None
    found: list[Decoder] = []
    with out.decoding([out.file_no]):
        readable, found = _readable(source)
        if not found:
            from kdump_etl.decoders.formats import console

            found = [console.DECODER] if console.is_wanted(source, out) else []
        if found and readable is not source and bytes(8) in source.head:
            out.problem(NUL_BYTES, "NUL bytes were left out", byte_offset=source.head.index(bytes(8)))
        for decoder in found:
            with out.decoding([out.file_no]):
                decoder.decode(readable, out)
    if found:
        return found[0].kind
    if out.file_no not in out.damaged_files:
        out.problem(UNRECOGNISED, f"no known format starts with {source.head[:16]!r}")
    return None
