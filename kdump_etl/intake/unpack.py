"""Archives, at any depth, as plain files in a scratch folder. A member's folders never become a path there."""

import errno
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from urllib.parse import quote

from kdump_etl.errors import KdumpError
from kdump_etl.intake import archives
from kdump_etl.intake.cases import Folder, plain_names
from kdump_etl.intake.inputs import DAMAGED_ARCHIVE, LINK, OVER_LIMIT, SPECIAL_FILE, Input
from kdump_etl.intake.job_names import job_name
from kdump_etl.intake.names import as_text, is_run_toml, is_same_name, without_archive_suffix
from kdump_etl.options import Limits
from kdump_etl.problems import UNREADABLE


class _OverLimitError(Exception):
    pass


class Unpacker:
    """Unpacks the archives of one run, within its limits."""

    def __init__(self, scratch: Path, limits: Limits, file_count: int) -> None:
        self._scratch, self._limits = scratch, limits
        self._bytes, self._files = 0, file_count
        self._numbers = count()
        self._folders: dict[tuple[object, ...], Path] = {}
        #: (part, source) of each archive that was opened.
        self.opened: set[tuple[str, str]] = set()

    def expand(self, found: Input, *, is_root: bool) -> list[Input]:
        """The file itself, or all that it holds. An archive past a limit is refused whole."""
        before = self._bytes, self._files
        try:
            inputs = self._expand(found, is_root, depth=1)
        except _OverLimitError as error:
            self._bytes, self._files = before
            return [found.instead(OVER_LIMIT, str(error))]
        return _without_wrapper(inputs, without_archive_suffix(found.name)) if is_root else inputs

    def _expand(self, found: Input, is_root: bool, depth: int) -> list[Input]:
        if found.problem:
            return [found]
        try:
            packing = archives.packing(found.path, found.name)
        except (PermissionError, FileNotFoundError) as error:
            return [found.instead(UNREADABLE, f"cannot open the file: {error.strerror}")]
        if packing is None:
            return [found]
        if depth > self._limits.max_nesting:
            raise _OverLimitError(f"archives are nested more than {self._limits.max_nesting} deep (--max-nesting)")
        self.opened.add((found.part, found.source))
        if packing == "compressed":
            return self._decompress(found, is_root, depth)
        members = (archives.zip_members if packing == "zip" else archives.tar_members)(Path(found.path))
        spooled = self._spool_members(found, members, () if is_root else (*found.folders, (found.name, True)))
        if Path(found.path).is_relative_to(self._scratch):
            Path(found.path).unlink()
        return [inner for member in spooled for inner in self._expand(member, False, depth + 1)]

    def _decompress(self, found: Input, is_root: bool, depth: int) -> list[Input]:
        path, before = self._scratch_path(found, found.folders, found.name), self._bytes
        damage = self._spool(archives.decompressed(Path(found.path)), path)
        plain = replace(found, path=str(path), size_bytes=path.stat().st_size)
        packing = archives.packing(plain.path, plain.name)
        if packing is None and (plain.size_bytes or not damage):
            return [replace(plain, message=damage or "")]
        if packing == "tar":  # A tar.gz is one archive, and its bytes count once.
            self._bytes = before
        inputs = self._expand(plain, is_root, depth if packing == "tar" else depth + 1) if packing else []
        if damage and not any(item.problem and item.source == found.source for item in inputs):
            inputs.append(found.instead(DAMAGED_ARCHIVE, damage))
        return inputs

    def _spool_members(
        self, archive: Input, members: Iterator[archives.Member], inside: tuple[Folder, ...]
    ) -> list[Input]:
        # By name: of two members with one name the later wins, as when tar unpacks them.
        spooled: dict[tuple[str, ...], Input] = {}
        try:
            for member in members:
                if (steps := _steps(member.name)) and "__MACOSX" not in steps:
                    folders = (*inside, *((step, False) for step in steps[:-1]))
                    path = self._scratch_path(archive, folders, steps[-1])
                    place = Input(archive.part, folders, steps[-1], str(path))
                    spooled[steps] = self._spool_member(member, place, spooled.get(_steps(member.target)))
        except archives.DAMAGE as error:
            return [*spooled.values(), archive.instead(DAMAGED_ARCHIVE, _damage(error))]
        return list(spooled.values())

    def _spool_member(self, member: archives.Member, place: Input, linked: Input | None) -> Input:
        self._files += 1
        if self._files > self._limits.max_files:
            raise _OverLimitError(f"the run holds more than {self._limits.max_files:,} files (--max-files)")
        path = Path(place.path)
        if member.kind == "hard link" and linked and not linked.problem and linked.path != place.path:
            path.unlink(missing_ok=True)
            path.hardlink_to(linked.path)
            self._count_bytes(linked.size_bytes or 0)
        elif member.kind == "special":
            return place.instead(SPECIAL_FILE, "a pipe, socket or device")
        elif member.kind != "file":
            return place.instead(LINK, f"a link to {as_text(member.target)}" if member.target else "a link")
        else:
            self._check_room(member.size_bytes)
            if damage := self._spool(member.chunks(), path):
                return place.instead(DAMAGED_ARCHIVE, damage)
        return replace(place, size_bytes=path.stat().st_size)

    def _spool(self, chunks: archives.Chunks, path: Path) -> str | None:
        """Write all that can be read, and say why that was not everything."""
        path.unlink(missing_ok=True)
        with path.open("wb") as file:
            try:
                for chunk in chunks:
                    self._count_bytes(len(chunk))
                    file.write(chunk)
            except archives.DAMAGE as error:
                return _damage(error)
        return None

    def _count_bytes(self, size_bytes: int) -> None:
        self._check_room(size_bytes)
        self._bytes += size_bytes

    def _check_room(self, size_bytes: int) -> None:
        limit = self._limits.max_unpacked_bytes
        if self._bytes + size_bytes > limit:
            raise _OverLimitError(f"the run unpacks to more than {limit:,} bytes (--max-unpacked-bytes)")

    def _scratch_path(self, archive: Input, folders: tuple[Folder, ...], name: str) -> Path:
        """Neighbours stay neighbours, under their own names where those are short."""
        key = (archive.path, folders)
        if key not in self._folders:
            self._folders[key] = self._scratch / str(next(self._numbers))
            self._folders[key].mkdir(parents=True)
        safe = quote(name, safe="")
        return self._folders[key] / (safe if len(safe) < 200 and safe.strip(".") else f"%-{next(self._numbers)}")


def _steps(member_name: str) -> tuple[str, ...]:
    return tuple(step for step in as_text(member_name).split("/") if step not in ("", "."))


def _damage(error: Exception) -> str:
    # EINVAL is a garbled offset, given to seek. Any other errno is the disk's trouble, not the archive's.
    if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
        raise KdumpError(f"cannot unpack: {error}") from error
    return f"the archive is cut or corrupt: {error}"


def _without_wrapper(inputs: list[Input], root_name: str) -> list[Input]:
    """`tar czf night.tgz night` wraps the run in a folder. That folder is the run's root."""
    places = {item.folders for item in inputs if item.folders or not item.problem}
    # The steps that all files share are packaging, up to the one that holds the run's facts or bears its name.
    shared = tuple(steps[0] for steps in takewhile(lambda steps: len(set(steps)) == 1, zip(*places, strict=False)))
    named = [depth for depth, (name, packed) in enumerate(shared, 1) if not packed and is_same_name(name, root_name)]
    # Further down, a name with no number in it may be that of the only case.
    named = [depth for depth in named if depth == 1 or any(map(str.isdigit, root_name))]
    wrapper = shared[: min(named, default=0)]
    # Right below the run's own folder, a `run.toml` is that of its only job.
    is_of_a_job = bool(named) and len(shared) == len(wrapper) + 1 and bool(job_name(plain_names(shared)[-1]).job)
    if not is_of_a_job and any(item.folders == shared and is_run_toml(item.name) for item in inputs):
        wrapper = shared
    above = wrapper if any(packed for _, packed in wrapper) else ()
    return [
        replace(item, above=above, folders=item.folders[len(wrapper) :])
        if item.folders[: len(wrapper)] == wrapper
        else item
        for item in inputs
    ]
