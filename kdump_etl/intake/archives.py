"""Archive formats as one stream of members. Nothing here writes a file."""

import bz2
import gzip
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

Chunks = Iterator[bytes]
#: What the libraries raise at damaged data. gzip, bz2 and Arrow use OSError, with no errno.
DAMAGE = (
    *(EOFError, OSError, ValueError, RuntimeError, OverflowError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
)
_CHUNK_BYTES = 128 << 10
_TAR_MAGIC = slice(257, 262)
# These are zip files, but nobody means their members.
_DOCUMENTS = (".pt", ".pth", ".ckpt", ".xlsx", ".docx", ".pptx", ".ods", ".whl", ".jar")
#: So is what `torch.save` wrote, under any name. Its first member is its pickle.
TORCH_OPENING = re.compile(rb"PK\x03\x04.{26}[^\0/]{0,255}/data\.pkl", re.DOTALL)


def _open_zstd(path: Path) -> Any:
    """Arrow's reader, since it notices a cut stream where the zstandard package's takes it for the end."""
    return pa.CompressedInputStream(pa.PythonFile(path.open("rb"), mode="r"), "zstd")


_COMPRESSED: dict[tuple[bytes, ...], Callable[[Path], Any]] = {
    (b"\x1f\x8b\x08",): gzip.open,
    (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"): _open_zstd,
    (b"\xfd7zXZ\0",): lzma.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
}
_COMPRESSED_OPENINGS = tuple(opening for openings in _COMPRESSED for opening in openings)


@dataclass(frozen=True)
class Member:
    name: str
    kind: Literal["file", "link", "hard link", "special"]
    #: As the archive claims it.
    size_bytes: int
    chunks: Callable[[], Chunks]
    target: str = ""


def packing(path: str, name: str) -> Literal["zip", "tar", "compressed"] | None:
    descriptor = os.open(path, os.O_RDONLY)  # Every file of a run comes here, and `open` takes twice as long.
    try:
        head = os.read(descriptor, 512)
    finally:
        os.close(descriptor)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None if name.lower().endswith(_DOCUMENTS) or TORCH_OPENING.match(head) else "zip"
    if head[_TAR_MAGIC] == b"ustar" and b"\0" in head[: _TAR_MAGIC.start]:
        return "tar"
    return "compressed" if head.startswith(_COMPRESSED_OPENINGS) else None


def decompressed(path: Path) -> Chunks:
    """The content of a gzip, zstd, xz or bzip2 file. A cut one gives all that it holds, and then raises."""
    with path.open("rb") as file:
        head = file.read(16)
    with next(opener for magic, opener in _COMPRESSED.items() if head.startswith(magic))(path) as stream:
        yield from iter(partial(stream.read1, _CHUNK_BYTES), b"")


def zip_members(path: Path) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:

        def chunks(info: zipfile.ZipInfo) -> Chunks:
            with archive.open(info) as stream:
                yield from iter(partial(stream.read, _CHUNK_BYTES), b"")

        for info in archive.infolist():
            name = info.filename.replace("\\", "/")  # As PowerShell writes them.
            if not name.endswith("/"):
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                yield Member(name, "link" if is_link else "file", info.file_size, partial(chunks, info))


def tar_members(path: Path) -> Iterator[Member]:
    """The members of a plain tar file. Of a cut one, the last gives what it holds, and then this raises."""
    with path.open("rb") as file, tarfile.open(path, "r:") as archive:

        def chunks(info: tarfile.TarInfo) -> Chunks:
            stream, left = archive.extractfile(info), info.size
            if not info.issparse():  # tarfile would withhold the last chunk of a cut member.
                file.seek(info.offset_data)
                stream = file
            while left and stream and (chunk := stream.read(min(left, _CHUNK_BYTES))):
                left -= len(chunk)
                yield chunk

        for info in archive:
            if info.isreg():
                yield Member(info.name, "file", info.size, partial(chunks, info))
            elif not info.isdir():
                kind: Any = "link" if info.issym() else "hard link" if info.islnk() else "special"
                yield Member(info.name, kind, 0, partial(chunks, info), info.linkname)
        # tarfile takes a cut or garbled header for the end of the archive.
        file.seek(archive.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError(f"expected a file or the end of the archive at byte {archive.offset:,}")
