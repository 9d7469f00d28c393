"""Whether a stored file is still what its manifest says."""

import os
from pathlib import Path

from kdump_etl.lake.disk import file_digest
from kdump_etl.lake.manifest import StoredFile
from kdump_etl.problems import Problem

LAKE_DAMAGED = Problem(
    "lake_damaged",
    "error",
    "A stored file or manifest is missing or changed. Queries leave it out; see `kdump verify`.",
)
#: A small file is mostly footer, where one wrong byte fails every query of its table. It is cheap to hash, too.
_ALWAYS_HASHED_BYTES = 256 << 10


def damage(path: Path, file: StoredFile, *, thorough: bool) -> str | None:
    """What is wrong with the file, if anything. Unless `thorough`, only the end of a large one is read."""
    try:
        size = path.stat().st_size
        if size != file.size_bytes:
            return f"has {size:,} bytes, not {file.size_bytes:,}"
        if thorough or size <= _ALWAYS_HASHED_BYTES:
            return None if file_digest(path) == file.digest else "differs from what was written"
        with path.open("rb") as content:
            content.seek(-4, os.SEEK_END)
            return None if content.read() == b"PAR1" else "does not end as Parquet does"
    except FileNotFoundError:
        return "is missing"
    except PermissionError:
        return "may not be read"
