"""What lies on disk under a run's root, by `stat` alone. An unchanged run costs no more than this."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from kdump_etl.errors import KdumpError
from kdump_etl.intake.cases import Folder
from kdump_etl.intake.inputs import LINK, SPECIAL_FILE, Input
from kdump_etl.intake.names import as_text
from kdump_etl.problems import UNREADABLE


@dataclass(frozen=True)
class Root:
    """A folder, archive or file that is a run, or a part of one."""

    path: Path
    part: str = ""


@dataclass
class Listing:
    #: By path on disk.
    inputs: dict[str, Input] = field(default_factory=dict)
    #: By path on disk: changes whenever the content may have.
    stamps: dict[str, str] = field(default_factory=dict)
    #: When anything last changed, as Unix time. A copy can carry its mtime along, but not its ctime.
    changed_at: float = 0

    def add(self, found: Input, status: os.stat_result) -> None:
        self.inputs[found.path] = found
        self.stamps[found.path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {found.part}"
        self.changed_at = max(self.changed_at, status.st_ctime)


def list_roots(roots: tuple[Root, ...], *, max_files: int, lake: Path) -> Listing:
    listing, lake_path = Listing(), os.path.realpath(lake)
    for root in roots:
        resolved = Root(root.path.resolve(), root.part)
        path, status = str(resolved.path), resolved.path.stat()
        if path == lake_path:
            raise KdumpError(f"{root.path} is the lake itself; give --lake another folder")
        if not stat.S_ISDIR(status.st_mode):
            listing.add(_file(Input(root.part, (), as_text(root.path.name), path, status.st_size), status), status)
            continue
        waiting: list[tuple[str, tuple[Folder, ...]]] = [(path, ())]
        while waiting:
            waiting += _list_folder(*waiting.pop(), resolved, listing, lake_path)
            if len(listing.inputs) > max_files:
                raise KdumpError(f"{root.path} holds more than {max_files:,} files; raise --max-files to load it")
    return listing


def _list_folder(
    path: str, folders: tuple[Folder, ...], root: Root, listing: Listing, lake_path: str
) -> list[tuple[str, tuple[Folder, ...]]]:
    """Add a folder's files to the listing, and return its folders."""
    inner = []
    try:
        with os.scandir(path) as entries:
            for entry in entries:
                name = as_text(entry.name)
                if entry.is_dir(follow_symlinks=False):
                    if entry.path != lake_path:
                        inner.append((entry.path, (*folders, (name, False))))
                    continue
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue  # Renamed since the folder was listed: the next pass finds it.
                found = Input(root.part, folders, name, entry.path, status.st_size)
                listing.add(_link(found, root.path) if entry.is_symlink() else _file(found, status), status)
    except (PermissionError, FileNotFoundError) as error:
        if not folders:
            raise KdumpError(f"cannot list {path}: {error.strerror}") from None
        folder = Input(root.part, folders[:-1], folders[-1][0], path)
        listing.inputs[path] = folder.instead(UNREADABLE, f"cannot list the folder: {error.strerror}")
        listing.stamps[path] = "unreadable"
    return inner


def _file(found: Input, status: os.stat_result) -> Input:
    return found if stat.S_ISREG(status.st_mode) else found.instead(SPECIAL_FILE, "a pipe, socket or device")


def _link(found: Input, root: Path) -> Input:
    target = Path(os.path.realpath(found.path))
    if not target.is_relative_to(root):
        return found.instead(SPECIAL_FILE, "a link that leads out of the run")
    if not target.exists() or Path(found.path).is_relative_to(target):
        return found.instead(SPECIAL_FILE, "a link that loops or leads nowhere")
    return found.instead(LINK, f"a link to {as_text(str(target.relative_to(root)))}")
