"""Which entries of a drop folder are runs."""

import os
from pathlib import Path

from kdump_etl.decoders.registry import recognise
from kdump_etl.decoders.support.base import read_source
from kdump_etl.errors import KdumpError
from kdump_etl.intake.archives import packing
from kdump_etl.intake.arrival import is_being_written
from kdump_etl.intake.names import as_text, is_run_toml, without_archive_suffix

# Any text that holds an error message reads as a console. Lying beside the runs, these are about them.
_NOTES_AND_SCRIPTS = (".md", ".rst", ".json", ".yaml", ".yml", ".toml", ".py", ".sh")


def entries_of(drop: Path, lake: Path) -> tuple[list[Path], list[Path]]:
    """The folders, archives and recognised files in a drop folder, and the entries that are none of these."""
    if not drop.is_dir():
        raise KdumpError(f"{drop} is not a folder" if drop.exists() else f"{drop} does not exist")
    runs: list[Path] = []
    others: list[Path] = []
    for entry in sorted(drop.iterdir()):
        target = Path(os.path.realpath(entry))
        if not entry.name.startswith(".") and entry.name != "lost+found" and target != lake.resolve():
            # A link such as `latest` names a run that is here already.
            is_alias = entry.is_symlink() and target.is_relative_to(drop.resolve())
            (runs if not is_alias and not is_being_written(entry.name) and _is_run(entry) else others).append(entry)
    return runs, others


def _is_run(entry: Path) -> bool:
    if not entry.is_file():
        return entry.is_dir()
    try:
        if packing(str(entry), entry.name) or without_archive_suffix(entry.name) != entry.name:
            return True
        source = read_source(as_text(entry.name), entry, entry.stat().st_size)
        found = recognise(source) if len(source.data) else []
    except PermissionError:
        return True  # Loading it reports that.
    quotes_a_console = all(decoder.shares_file for decoder in found) and entry.suffix.lower() in _NOTES_AND_SCRIPTS
    return bool(found) and not quotes_a_console and not is_run_toml(entry.name)
