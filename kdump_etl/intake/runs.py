"""Which paths make which runs."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kdump_etl.errors import KdumpError
from kdump_etl.intake.names import as_text, without_archive_suffix
from kdump_etl.intake.walk import Root
from kdump_etl.options import captured, pattern


@dataclass(frozen=True)
class RunRoots:
    run_id: str
    roots: tuple[Root, ...]


def root_name(path: Path) -> str:
    name = Path(os.path.abspath(path)).name  # noqa: PTH100 - `resolve` would rename a run that is reached by a link
    return as_text(name if path.is_dir() else without_archive_suffix(name)) or "root"


def runs_of(paths: Iterable[Path], *, run_id: str | None = None, run_pattern: str | None = None) -> list[RunRoots]:
    """Each path is the run of its own name, unless an id or a pattern makes it a part of another."""
    if run_id is not None and not run_id.strip():
        raise KdumpError("--run-id is empty")
    regex = None if run_pattern is None else pattern(run_pattern, "--run-pattern")
    grouped: dict[str, dict[Path, None]] = defaultdict(dict)
    for path in paths:
        if not path.exists():
            raise KdumpError(f"{path} does not exist")
        name = root_name(path)
        grouped[as_text(run_id or "") or (regex and captured(regex, name, "run")) or name][path.absolute()] = None
    return [
        RunRoots(name, tuple(Root(path, _part(path, name, list(members), run_id is not None)) for path in members))
        for name, members in sorted(grouped.items())
    ]


def _part(path: Path, run_id: str, members: Sequence[Path], stated_parts: bool) -> str:
    """A part is named after its path, with as many parent folders as tell it from the others."""
    name = root_name(path)
    namesakes = [other.parent.parts for other in members if other.parent != path.parent and root_name(other) == name]
    if not (stated_parts and namesakes):
        return "" if name == run_id else name
    parents = path.parent.parts
    depth = next(n for n in range(1, len(parents) + 1) if all(other[-n:] != parents[-n:] for other in namesakes))
    return as_text("/".join((*parents[-depth:], name)))
