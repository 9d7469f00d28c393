"""What a load did."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from rich.filesize import decimal

from kdump_etl.lake.manifest import Manifest
from kdump_etl.options import LoadOptions
from kdump_etl.wording import counted

_NOT_LOADED = {
    "unchanged": "unchanged",
    "pruned": "pruned earlier, so not loaded again (--replace loads it)",
    "waiting": "still being written, so left for the next pass",
    "failed": "not loaded",
}


@dataclass(frozen=True)
class RunResult:
    """What happened to one run. The counts are of the files that this load read."""

    run_id: str
    status: Literal["loaded", "unchanged", "pruned", "waiting", "failed"]
    files_loaded: int = 0
    files_skipped: int = 0
    files_damaged: int = 0
    size_bytes: int = 0
    #: Damage and doubts, one line each, with file and place.
    notes: tuple[str, ...] = ()
    #: Why the run, or some of it, could not be loaded.
    error: str | None = None


def unused_facts(manifest: Manifest, options: LoadOptions) -> tuple[str, ...]:
    """Flags never rewrite a run that has nothing to load: tonight's `--commit` is not last night's."""
    unused = [name for name, value in options.facts.items() if manifest.stated.get(name) != value]
    return (
        (f"{', '.join(unused)} not applied, because the run is already stored; to change that, use `kdump runs set`",)
        if unused
        else ()
    )


def run_line(result: RunResult) -> str:
    return f"{result.run_id}: {_NOT_LOADED.get(result.status) or _files([result])}"


def summary_line(results: list[RunResult]) -> str:
    runs = Counter[str](result.status for result in results)
    others = "".join(f", {runs[status]} {status}" for status in _NOT_LOADED if runs[status])
    return f"{counted(runs['loaded'], 'run')} loaded{others}: {_files(results)}"


def _files(results: list[RunResult]) -> str:
    loaded, skipped, damaged, size_bytes = (
        sum(getattr(result, name) for result in results)
        for name in ("files_loaded", "files_skipped", "files_damaged", "size_bytes")
    )
    return f"{counted(loaded, 'file')} loaded, {skipped:,} skipped, {damaged:,} damaged ({decimal(size_bytes)})"
