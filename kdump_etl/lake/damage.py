"""Whether a stored file is still what its manifest says."""

import os
from collections.abc import Iterable
from pathlib import Path

from kdump_etl.lake.disk import file_digest
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.problems import Problem

LAKE_DAMAGED = Problem(
    "lake_damaged",
    "error",
    "A file of the lake is missing or was changed. Queries leave it out. Run `kdump verify` for the details.",
)
#: A small file is mostly footer, where one wrong byte fails every query of its table. It is cheap to hash, too.
_ALWAYS_HASHED_BYTES = 256 << 10
#: Above this many folders, one listing of their table takes fewer requests than a listing of each.
_FOLDERS_LISTED = 20


def find_damage(
    layout: Layout, files: Iterable[StoredFile], *, fetch: bool = True, thorough: bool = False
) -> dict[StoredFile, str]:
    """What is wrong with any of these files. The others can then be read at `layout.root / file.path`.

    Without `fetch`, nothing is downloaded from a bucket, and only the sizes in its listing are compared.
    """
    files = list(files)
    if not layout.store.is_remote:
        problems = [damage(layout.root / file.path, file, thorough=thorough) for file in files]
    elif fetch:
        unsound = [file for file in files if damage(layout.root / file.path, file, thorough=thorough)]
        files, problems = unsound, layout.store.each(lambda file: _fetched(layout, file), unsound)
    else:
        problems = _listed(layout, files)
    return {file: problem for file, problem in zip(files, problems, strict=True) if problem}


def _fetched(layout: Layout, file: StoredFile) -> str | None:
    layout.store.fetch(file.path)
    if problem := damage(layout.root / file.path, file, thorough=True):
        (layout.root / file.path).unlink(missing_ok=True)
    return problem


def _listed(layout: Layout, files: list[StoredFile]) -> list[str | None]:
    folders: dict[str, set[str]] = {}
    for file in files:
        folders.setdefault(file.path.partition("/")[0], set()).add(file.path.rpartition("/")[0])
    prefixes = [name for top, own in folders.items() for name in ([top] if len(own) > _FOLDERS_LISTED else own)]
    listings = layout.store.each(layout.store.list_under, prefixes)
    sizes = {name: entry.size_bytes for listing in listings for name, entry in listing.items()}
    return [_wrong_size(sizes[file.path], file) if file.path in sizes else "is missing" for file in files]


def _wrong_size(size_bytes: int, file: StoredFile) -> str | None:
    return None if size_bytes == file.size_bytes else f"has {size_bytes:,} bytes, not {file.size_bytes:,}"


def stored_damage(layout: Layout, file: StoredFile) -> str | None:
    """The same, of every byte that the store itself holds, whatever the cache has."""
    if not layout.store.is_remote:
        return damage(layout.root / file.path, file, thorough=True)
    digest = layout.store.digest(file.path)
    return None if digest == file.digest else "differs from what was written" if digest else "is missing"


def damage(path: Path, file: StoredFile, *, thorough: bool) -> str | None:
    """What is wrong with the file, if anything. Unless `thorough`, only the end of a large one is read."""
    try:
        size = path.stat().st_size
        if problem := _wrong_size(size, file):
            return problem
        if thorough or size <= _ALWAYS_HASHED_BYTES:
            return None if file_digest(path) == file.digest else "differs from what was written"
        with path.open("rb") as content:
            content.seek(-4, os.SEEK_END)
            return None if content.read() == b"PAR1" else "does not end like a Parquet file"
    except FileNotFoundError:
        return "is missing"
    except PermissionError:
        return "cannot be read: permission denied"
