"""`mapping.csv`: the real names of the dumps beside it whose names were too long, and became a hash."""

import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from kdump_etl.decoders.support.base import Decoder, Source, read_source
from kdump_etl.decoders.support.limits import check_count, whole
from kdump_etl.decoders.support.output import Output, PastLimitError
from kdump_etl.options import DecodeOptions
from kdump_etl.problems import Problem

UNMAPPED = Problem(
    "unmapped_name",
    "warning",
    "A dump has a hash as its name, and no `mapping.csv` in its folder gives the real name. Keep that file with the "
    "dumps.",
)

_FILE_NAME = "mapping.csv"
_HASHED = re.compile(r"(\d+)((?:\.\w+)*)", re.ASCII)
#: Shorter numbers are names that people gave.
_HASH_DIGITS = 10
_ROW = re.compile(rb'(?<![^\r\n])(?:\xef\xbb\xbf)?[ \t"]*(\d+(?:\.\w+)?)[ "]*[,;\t]([^\r\n.]*\.[^\r\n]*)')


def real_name(source: Source, out: Output) -> str:
    """The file's name, or what it would have been but for its length."""
    name = source.basename.removesuffix(".gz")
    if not (hashed := _HASHED.fullmatch(name)):
        return name
    names = _names_beside(Path(source.path), out.options) if source.path else {}
    if name in names:
        return names[name]
    if hashed[1] in names:  # A statistics or converted file keeps its ending after the hash.
        return names[hashed[1]].removesuffix(hashed[2]) + hashed[2]
    if len(hashed[1]) >= _HASH_DIGITS and name.count(".") <= 1:
        out.problem(UNMAPPED, f"no {_FILE_NAME} beside the file lists {name}, so its type, task and stream are unknown")
    return name


def is_mapping(name: str) -> bool:
    return name == _FILE_NAME


def may_be_hashed(name: str) -> bool:
    return _HASHED.fullmatch(name.removesuffix(".gz")) is not None


def _names_beside(path: Path, options: DecodeOptions) -> dict[str, str]:
    if not (mapping := path.with_name(_FILE_NAME)).is_file():
        return {}
    status = mapping.stat()
    return _read(mapping, status.st_size, options, (status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=2)
def _read(path: Path, size_bytes: int, options: DecodeOptions, _version: object) -> dict[str, str]:
    try:
        return dict(_rows(read_source(_FILE_NAME, path, size_bytes), options))
    except PastLimitError:  # Its own decoder says so.
        return {}


def _rows(source: Source, options: DecodeOptions) -> Iterator[tuple[str, str]]:
    # CANN quotes nothing, and a name may hold commas: all after the first separator is the name.
    for count, found in enumerate(_ROW.finditer(whole(source, options, b"")), 1):
        check_count(count, "rows", options)
        yield found[1].decode(), found[2].strip(b' \t",;').decode(errors="replace")


def _recognises(source: Source) -> bool:
    """Its rows are too plain to tell it by content alone."""
    return source.basename.lower() == _FILE_NAME and bool(_ROW.search(source.head))


def _decode(source: Source, out: Output) -> None:
    """The dumps that it names read it. This only reports a file that is past the limit."""
    deque(_rows(source, out.options), maxlen=0)


DECODER = Decoder("dump_mapping", 1, _recognises, _decode)
