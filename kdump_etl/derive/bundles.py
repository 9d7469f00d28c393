"""Stored conclusions in a bucket, so that a fresh runner need not make them again.

A year has thousands of small packs, too many to ask for one by one. So they travel in a few zip files, the bundles.
Each has what one command added, and the highest number has the current indexes. Like all of `_derived/`, a bundle
that is lost or damaged only costs time.
"""

import re
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from kdump_etl.derive.pieces import PieceStore
from kdump_etl.lake.disk import replace_bytes
from kdump_etl.lake.layout import DERIVED, Layout
from kdump_etl.lake.store import StoreError

_BUNDLE = re.compile(rf"{DERIVED}/\d{{9}}-\w+\.zip")
_MEMBER = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*(?<!\.tmp)(?<!\.zip)")
_MOST_BUNDLES = 16
_UNREADABLE = (OSError, BadZipFile, zlib.error, EOFError)


class BundledPieceStore(PieceStore):
    """The cache's `_derived/`. A pack is taken out of its bundle when a question first reads it."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.root / DERIVED)
        self._bundles = _Bundles(layout)

    def is_sound(self, view: str, pack: str) -> bool:
        if not (self._bundles.folder / view / f"{pack}.parquet").exists():
            self._bundles.extract(f"{view}/{pack}.parquet")
        return super().is_sound(view, pack)


class _Bundles:
    def __init__(self, layout: Layout) -> None:
        self.folder = layout.root / DERIVED
        self.names = sorted(filter(_BUNDLE.fullmatch, layout.store.list_under(DERIVED)))
        for path in self.folder.glob("*.zip"):
            if f"{DERIVED}/{path.name}" not in self.names:
                path.unlink(missing_ok=True)
        unseen = [name for name in self.names if not (layout.root / name).exists()]
        layout.store.each(layout.store.fetch, unseen)
        #: Each file, with the newest bundle that has it.
        self.members: dict[str, ZipFile] = {}
        for name in self.names:
            with suppress(*_UNREADABLE):
                bundle = ZipFile(layout.root / name)
                self.members |= dict.fromkeys(filter(_MEMBER.fullmatch, bundle.namelist()), bundle)
        fresh = {str(layout.root / name) for name in unseen}
        for member, bundle in self.members.items():
            if bundle.filename in fresh and not _is_pack(member):
                self.extract(member)

    def read(self, member: str) -> bytes | None:
        with suppress(KeyError, *_UNREADABLE):
            return self.members[member].read(member)
        return None

    def extract(self, member: str) -> None:
        if content := self.read(member):
            replace_bytes(self.folder / member, content, durable=False)

    def has(self, member: str, path: Path) -> bool:
        if member not in self.members:
            return False
        return _is_pack(member) or zlib.crc32(path.read_bytes()) == self.members[member].getinfo(member).CRC


def _is_pack(member: str) -> bool:
    return member.endswith(".parquet")


def share_conclusions(layout: Layout, made_for: Layout | None = None) -> None:
    """Upload those that this machine made and the bucket lacks. Credentials that may only read are no error."""
    if not layout.store.is_remote:
        return
    folder = (made_for or layout).root / DERIVED
    with suppress(StoreError, OSError), TemporaryDirectory(prefix="kdump-") as scratch:
        bundles, used = _Bundles(layout), PieceStore(folder).used_packs()
        local = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
        wanted = {name for name in {*local, *bundles.members} if _MEMBER.fullmatch(name)}
        wanted = {name for name in wanted if name in used or not _is_pack(name)}
        added = {name for name in wanted & local.keys() if not bundles.has(name, local[name])}
        if all(name.endswith("/current") for name in added):  # Those only note which pieces a question found.
            return
        merges = len(bundles.names) >= _MOST_BUNDLES
        draft = Path(scratch, "bundle.zip")
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as bundle:
            for name in sorted(wanted if merges else added):
                if content := local[name].read_bytes() if name in local else bundles.read(name):
                    bundle.writestr(name, content)
        number = int(Path(bundles.names[-1]).name[:9]) + 1 if bundles.names else 1
        layout.store.put({f"{DERIVED}/{number:09}-{uuid4().hex[:16]}.zip": draft})
        if merges:
            layout.store.each(layout.store.delete, bundles.names)
