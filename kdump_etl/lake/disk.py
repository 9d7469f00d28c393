"""Writes that survive a crash and that a team can share, and the digest that shows whether they did."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import xxhash


def sync(path: Path) -> None:
    """Force a file, or a folder's list of names, to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def shared_rights(folder: Path) -> int:
    """The rights that a folder gives to others than its owner, if it lets any of them write. Otherwise none."""
    mode = folder.stat().st_mode
    return mode & (stat.S_ISGID | 0o077) if mode & 0o022 else 0


def share(path: Path) -> None:
    """Give a new file or folder the group and the rights of the shared folder it lies in, whatever the umask."""
    if rights := shared_rights(path.parent):
        status = path.stat()
        with suppress(OSError):  # We are not in that group, or the file system has no owners.
            os.chown(path, -1, path.parent.stat().st_gid)
        with suppress(OSError):
            path.chmod(stat.S_IMODE(status.st_mode) | (rights if stat.S_ISDIR(status.st_mode) else rights & 0o066))


def make_folder(path: Path) -> None:
    """With its parents. In a shared folder, nobody ever sees one that they may not write."""
    if path.is_dir():
        return
    make_folder(path.parent)
    if not shared_rights(path.parent):
        path.mkdir(exist_ok=True)
        return
    draft = path.with_name(f".{uuid4().hex}.tmp")
    draft.mkdir()
    try:
        share(draft)
        if not path.is_dir():
            draft.rename(path)
    except OSError:
        if not path.is_dir():
            raise
    finally:
        with suppress(FileNotFoundError):
            draft.rmdir()


def draft_of(path: Path) -> Path:
    """Where to write what will replace `path`."""
    make_folder(path.parent)
    return path.with_name(f"{path.name}.{uuid4().hex}.tmp")


def replace_bytes(path: Path, content: bytes, *, durable: bool = True) -> None:
    """A reader sees the old content or the new, never a part."""
    draft = draft_of(path)
    try:
        draft.write_bytes(content)
        share(draft)
        if durable:
            sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if durable:
        sync(path.parent)


def replace_text(path: Path, text: str) -> None:
    replace_bytes(path, text.encode())


def file_digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(1 << 16):
            digest.update(chunk)
    return digest.hexdigest()
