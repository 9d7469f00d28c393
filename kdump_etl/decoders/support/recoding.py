"""Gives decoders plain UTF-8 for text that has another encoding, or NUL bytes where its start should be."""

import codecs
import re
from collections.abc import Iterator
from io import IncrementalNewlineDecoder
from mmap import ACCESS_READ, mmap
from tempfile import TemporaryFile

from kdump_etl.decoders.support.base import Source
from kdump_etl.encoding import encoding_of

_CHUNK_BYTES = 1 << 20
_SAMPLE_BYTES = 16 << 10
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")


def as_plain_text(source: Source) -> Source | None:
    """The same lines in UTF-8 with no NULs. None if the file is that already, or is no text."""
    start = next((at for at, chunk in source.parts() if chunk.count(0) < len(chunk)), 0)
    first = source.data[start : start + _CHUNK_BYTES]
    start += len(first) - len(first.lstrip(b"\0"))
    sample = source.data[start : start + _SAMPLE_BYTES]
    # Whole lines and an even length, so that no character is cut.
    end = sample.rfind(b"\n") if len(sample) == _SAMPLE_BYTES else len(sample) - 1
    encoding = encoding_of(sample[: end + end % 2] if end > 0 else sample)
    plain = sample.decode(encoding, "replace").encode().replace(b"\0", b"")
    is_binary = len(_CONTROL.findall(plain)) * 50 >= len(plain) or not re.search(rb"[\r\n>]", plain)
    if is_binary or (encoding == "utf_8" and not start and 0 not in sample):
        return None
    return recoded(source, encoding, start)


def recoded(source: Source, encoding: str, start: int = 0) -> Source:
    """In valid UTF-8 with no NULs. Bytes that the encoding lacks are spelt out, so names that differ stay different."""
    "".encode(encoding)  # Refuses codecs such as zlib, which are no encodings of text.
    texts = codecs.iterdecode((chunk for _, chunk in source.parts(start)), encoding, "backslashreplace")
    return _rewritten(source, (text.replace("\0", "").encode() for text in texts))


def with_line_feeds(source: Source) -> Source:
    """Each line ends in a LF, whatever it ended in."""
    newlines = IncrementalNewlineDecoder(None, translate=True)
    texts = (newlines.decode(part.decode("latin-1"), at + len(part) == len(source.data)) for at, part in source.parts())
    return _rewritten(source, (text.encode("latin-1") for text in texts))


def _rewritten(source: Source, chunks: Iterator[bytes]) -> Source:
    """The file with this content, which stays out of memory if it is large."""
    if len(source.data) <= _CHUNK_BYTES:
        return Source(source.name, b"".join(chunks), source.path)
    with TemporaryFile() as file:
        file.writelines(chunks)
        file.flush()
        return Source(source.name, mmap(file.fileno(), 0, access=ACCESS_READ), source.path)
