"""Which stored file an input is: one path can hold another file in each CI attempt."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import xxhash

from kdump_etl.decoders.support.base import read_source
from kdump_etl.intake.inputs import Input
from kdump_etl.intake.reruns import StatedAttempts

#: A row of `files`.
StoredInput = dict[str, Any]


def file_id(run_id: str, part: str, source: str, attempt: int = 1) -> str:
    """The ids of one run share a prefix, so that a search for one skips the files of other runs."""
    identity = f"{run_id}\0{part}\0{source}" + (f"\0{attempt}" if attempt > 1 else "")
    return xxhash.xxh3_64_hexdigest(run_id.encode())[:6] + xxhash.xxh3_64_hexdigest(identity.encode())


def digest(item: Input, size_bytes: int | None = None) -> str:
    length = (item.size_bytes or 0) if size_bytes is None else size_bytes
    return read_source(item.source, item.path, length).digest()


def continues(item: Input, old: StoredInput) -> bool:
    """Whether the input begins with all the bytes of a stored file."""
    if item.problem or old["digest"] is None:
        return False
    return (item.size_bytes or 0) >= old["size_bytes"] and digest(item, old["size_bytes"]) == old["digest"]


def identify(
    run_id: str, inputs: list[Input], stored: Iterable[StoredInput], attempt: int | None
) -> list[tuple[str, Input]]:
    """Each input's id, and the input with its attempt: that of the flag, else of a `run.toml`, else as it is stored."""
    versions: dict[tuple[str, str], list[StoredInput]] = defaultdict(list)
    for row in sorted(stored, key=lambda row: -(row["ci_attempt"] or 1)):
        versions[row["part"], row["source"]].append(row)
    tomls = (rows[0] for rows in versions.values() if rows[0]["kind"] == "run_toml")
    stated = StatedAttempts([(row["part"], row["source"], row["ci_attempt"] or 1) for row in tomls], inputs)
    numbers = [attempt or stated.of(item) or 1 for item in inputs]

    def copied(item: Input) -> StoredInput | None:
        same_size = (row for row in versions[item.part, item.source] if row["size_bytes"] == item.size_bytes)
        return next((row for row in same_size if continues(item, row) or item.problem), None)

    # A download of the second attempt also brings the jobs that were not repeated, unchanged.
    repeated = {_top(item) for item, number in zip(inputs, numbers, strict=True) if number > 1 and not copied(item)}
    found = []
    for item, number in zip(inputs, numbers, strict=True):
        source = item.source
        key, rows = file_id(run_id, item.part, source, number), versions.get((item.part, source))
        if number > 1:
            old = None if _top(item) in repeated else copied(item)
        elif attempt is None and rows and any(row["file_id"] != key for row in rows):
            old = next((row for row in rows if continues(item, row)), None)
        else:
            old = None
        if old:
            key, number = old["file_id"], old["ci_attempt"] or 1
        found.append((key, item if item.attempt == number else replace(item, attempt=number)))
    return found


def _top(item: Input) -> tuple[str, str]:
    return item.part, item.source.partition("/")[0] if item.folders else ""
