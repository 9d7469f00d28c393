"""What a decoder is given, and what it is."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from mmap import ACCESS_READ, MADV_DONTNEED, mmap
from typing import TYPE_CHECKING, Any

import xxhash

if TYPE_CHECKING:
    from kdump_etl.decoders.support.output import Output

Buffer = bytes | mmap
HEAD_BYTES = 64 << 10
_MAPPED_BYTES = 1 << 20
#: So much of a map may stay in the process's memory.
_RESIDENT_BYTES = 64 << 20


@dataclass(slots=True)
class Source:
    """One input file, already unpacked."""

    #: Path in the run, with `/`. The folders in it may say which device, model and step the file belongs to.
    name: str
    #: The whole content, mapped if it is large. A slice of a map copies: slice `memoryview(data)` instead.
    data: Buffer
    #: Where the bytes lie, for a look at a neighbouring file. None for text that never was a file.
    path: str | os.PathLike[str] | None = None
    basename: str = field(init=False)
    head: bytes = field(init=False)
    #: What one decoder has worked out about the file, kept for the others.
    known: dict[object, Any] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self.basename, self.head = self.name.rpartition("/")[2], self.data[:HEAD_BYTES]

    def let_go(self) -> None:
        """Take what was read of a large map out of the process's memory. It comes back when it is read again."""
        if len(self.data) > _RESIDENT_BYTES and isinstance(self.data, mmap):
            self.data.madvise(MADV_DONTNEED)

    def parts(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """The content from this offset on, a megabyte at a time, each with its offset."""
        for at in range(start, len(self.data), _MAPPED_BYTES):
            yield at, self.data[at : at + _MAPPED_BYTES]
            self.let_go()

    def digest(self) -> str:
        content, digest = memoryview(self.data), xxhash.xxh3_128()
        for start in range(0, len(content), _RESIDENT_BYTES):
            digest.update(content[start : start + _RESIDENT_BYTES])
            self.let_go()
        return digest.hexdigest()

    def contains(self, *literals: bytes) -> bool:
        """Whether any of the literals stands anywhere in the file."""
        return any(self.data.find(literal, 0) >= 0 for literal in literals)


@dataclass(frozen=True)
class Decoder:
    """One input format."""

    #: The value of `files.kind`.
    kind: str
    #: All decoders count on one scale. One that is new or gives better rows takes a number above that of any release:
    #: the stored files that concern it are then read again, if they are still on disk.
    version: int
    #: Decides by content, quickly: it sees every file that no earlier decoder took.
    recognises: Callable[[Source], bool]
    #: Hands rows to the output as it goes. Damage is `Output.problem`, never an exception.
    decode: Callable[[Source, "Output"], None]
    #: A console mixes several formats. Every decoder with this flag that recognises such a file reads it.
    shares_file: bool = False


def read_source(name: str, path: str | os.PathLike[str], size_bytes: int) -> Source:
    """The first `size_bytes` of a file. A map is closed when the last view of it goes."""
    descriptor = os.open(path, os.O_RDONLY)  # `Path.open` takes longer than reading a small file does.
    try:
        if size_bytes >= _MAPPED_BYTES:
            size_bytes = min(size_bytes, os.fstat(descriptor).st_size)
        if size_bytes < _MAPPED_BYTES:
            return Source(name, os.read(descriptor, size_bytes), path)
        return Source(name, mmap(descriptor, size_bytes, access=ACCESS_READ), path)
    finally:
        os.close(descriptor)
