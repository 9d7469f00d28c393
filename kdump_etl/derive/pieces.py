"""The files of `_derived/`. Nothing in them is trusted, and nothing is lost if they cannot be written.

A piece is the rows of one stored view for one run. The pieces that one query made share a Parquet file, a pack, which
is named after its digest. Each view has an index from keys to pieces. Two writers may overwrite each other's index:
the pieces that are then forgotten are made again.
"""

import glob
import json
import shutil
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple

import xxhash

from kdump_etl.derive.database import spill_folder
from kdump_etl.derive.literals import quote
from kdump_etl.lake.disk import draft_of, file_digest, replace_bytes, share
from kdump_etl.options import GRACE_S

#: The column of a pack that says which piece a row belongs to.
PIECE_NO = "_piece_no"
_INDEX, _CURRENT = "index", "current"
_scratch_folders: dict[Path, TemporaryDirectory[str]] = {}
_choosing_scratch = Lock()


class Piece(NamedTuple):
    #: In its pack.
    number: int
    #: The run that it is about, and what tells it from that run's other pieces. A newer piece of both replaces it.
    run_id: str
    role: str
    #: Of its rows, in any order. What reads the piece is keyed by this, so equal rows leave later results valid.
    digest: str = ""
    rows: int = 0
    pack: str = ""


def digest_of(*parts: object) -> str:
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


class PieceStore:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, no other store finds these pieces."""
        self._folder = folder
        self._indexes: dict[str, dict[str, Piece]] = {}
        #: Each pack that was found sound, with its path and how it then looked.
        self._sound: dict[tuple[str, str], tuple[Path, tuple[int, ...]]] = {}

    @property
    def scratch(self) -> Path:
        """Where packs are written, and where they stay if the lake will not take them.

        It lasts as long as the process: a relation reads its packs when it is fetched, perhaps after its lake is gone.
        """
        parent = spill_folder()
        with _choosing_scratch:
            if parent not in _scratch_folders or not Path(_scratch_folders[parent].name).is_dir():
                _scratch_folders[parent] = TemporaryDirectory("", "kdump-derived-", parent, ignore_cleanup_errors=True)
            return Path(_scratch_folders[parent].name)

    def index(self, view: str) -> Mapping[str, Piece]:
        if view not in self._indexes:
            self._indexes[view] = self._read_index(view)[0]
        return self._indexes[view]

    def used_packs(self) -> set[str]:
        """Those that an index names, by their paths in the folder."""
        views = [path.parent.name for path in self._folder.glob(f"*/{_INDEX}")] if self._folder else []
        return {f"{view}/{piece.pack}.parquet" for view in views for piece in self.index(view).values()}

    def is_sound(self, view: str, pack: str) -> bool:
        """A pack that is not is forgotten, with all its pieces."""
        path, seen = self._sound.get((view, pack), (self._folder and self._folder / view / f"{pack}.parquet", None))
        with suppress(OSError):
            if path and ((look := _look(path)) == seen or file_digest(path) == pack):
                self._sound[view, pack] = path, look
                return True
        self._indexes[view] = {key: piece for key, piece in self.index(view).items() if piece.pack != pack}
        return False

    def select(self, view: str, pieces: Collection[Piece]) -> str:
        """The rows of these pieces, of which there is at least one. Their packs were found sound."""
        numbers = defaultdict(set)
        for piece in worth_reading(pieces):
            numbers[piece.pack].add(piece.number)
        paths = {pack: quote(glob.escape(str(self._sound[view, pack][0]))) for pack in numbers}
        # A pack of one piece numbers it 0, so the packs of single nights are all read in one scan.
        alike = defaultdict(list)
        for pack, wanted in numbers.items():
            alike[", ".join(map(str, sorted(wanted)))].append(paths[pack])
        return " union all ".join(
            f"select * exclude ({PIECE_NO}) from read_parquet([{', '.join(packs)}], hive_partitioning = false)"
            f" where {PIECE_NO} in ({wanted})"
            for wanted, packs in alike.items()
        )

    def add(self, view: str, draft: Path, pieces: Mapping[str, Piece], run_ids: Collection[str]) -> None:
        """Keep a new pack. Pieces about other runs than those of the lake, `run_ids`, are dropped."""
        pack = file_digest(draft)
        added = {key: piece._replace(pack=pack) for key, piece in pieces.items()}
        self._indexes[view] = {**self.index(view), **added}
        if self._folder:
            with suppress(OSError):
                path = _copied(draft, self._folder / view / f"{pack}.parquet")
                look = _look(path)
                self._update_index(self._folder / view, added, run_ids)
                self._sound[view, pack] = path, look
                draft.unlink()
                return
        path = draft.replace(draft.with_name(f"{pack}.parquet"))  # A process that makes it again keeps one copy.
        self._sound[view, pack] = path, _look(path)

    def read_current(self, view: str, state: str) -> dict[str, Piece]:
        """By run, the pieces that were noted as right for this state of the lake and of the view."""
        noted_state, pieces = json.loads(self.read_text(f"{view}/{_CURRENT}") or '["", {}]')
        return {run_id: Piece(*fields) for run_id, fields in pieces.items()} if noted_state == state else {}

    def write_current(self, view: str, state: str, pieces: Mapping[str, Piece]) -> None:
        self.write_text(f"{view}/{_CURRENT}", json.dumps([state, pieces]))

    def read_text(self, name: str) -> str | None:
        """None unless it is exactly what `write_text` wrote under that name."""
        with suppress(OSError, ValueError):
            if self._folder:
                digest, _, text = (self._folder / name).read_text(encoding="utf-8").partition("\n")
                return text if digest == digest_of(name, text) else None
        return None

    def write_text(self, name: str, text: str) -> None:
        with suppress(OSError):
            if self._folder:
                replace_bytes(self._folder / name, f"{digest_of(name, text)}\n{text}".encode(), durable=False)

    def _read_index(self, view: str) -> tuple[dict[str, Piece], dict[str, float]]:
        """The pieces, and the files that none is in, each with the time since when."""
        pieces, unused = json.loads(self.read_text(f"{view}/{_INDEX}") or "[{}, {}]")
        return {key: Piece(*fields) for key, fields in pieces.items()}, unused

    def _update_index(self, folder: Path, added: Mapping[str, Piece], run_ids: Collection[str]) -> None:
        stored, unused = self._read_index(folder.name)
        replaced = {(piece.run_id, piece.role) for piece in added.values()}
        pieces = {
            key: piece
            for key, piece in stored.items()
            if (piece.run_id, piece.role) not in replaced and (not piece.run_id or piece.run_id in run_ids)
        } | dict(added)
        # A running query may still read a pack, so it stays for the same grace as a replaced file of a table.
        now, used = time.time(), {_INDEX, _CURRENT, *(f"{piece.pack}.parquet" for piece in pieces.values())}
        unused = {path.name: unused.get(path.name, now) for path in folder.iterdir() if path.name not in used}
        for name in [name for name, since in unused.items() if now - since >= GRACE_S]:
            (folder / name).unlink(missing_ok=True)
            del unused[name]
        self.write_text(f"{folder.name}/{_INDEX}", json.dumps([pieces, unused]))


def worth_reading(pieces: Iterable[Piece]) -> list[Piece]:
    """Those that have rows; if none has, one for its columns."""
    given = list(pieces)
    return [piece for piece in given if piece.rows] or given[-1:]


def _look(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _copied(draft: Path, target: Path) -> Path:
    """It appears whole or not at all."""
    beside = draft_of(target)
    try:
        shutil.copyfile(draft, beside)
        share(beside)
        beside.replace(target)
    finally:
        beside.unlink(missing_ok=True)
    return target
