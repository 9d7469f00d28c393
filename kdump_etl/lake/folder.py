"""A lake in a folder."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from kdump_etl.lake.disk import file_digest, make_folder, replace_bytes, share, sync
from kdump_etl.lake.store import Entry, Store


class FolderStore(Store):
    is_remote = False

    def __init__(self, folder: Path) -> None:
        self.name, self.folder = str(folder), folder.absolute()

    def list_under(self, prefix: str) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.folder / prefix) as entries:
            for entry in entries:
                name = f"{prefix}/{entry.name}"
                if entry.is_dir():
                    found |= self.list_under(name)
                    continue
                with suppress(FileNotFoundError):
                    status = entry.stat()
                    found[name] = Entry(status.st_size, status.st_ctime, f"{status.st_ino}-{status.st_mtime_ns}")
        return found

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes()
        except FileNotFoundError:
            return None

    def digest(self, name: str) -> str | None:
        try:
            return file_digest(self.folder / name)
        except FileNotFoundError:
            return None

    def download(self, name: str, path: Path) -> bool:
        try:
            shutil.copyfile(self.folder / name, path)
        except FileNotFoundError:
            return False
        return True

    def fetch(self, name: str) -> None:
        """It is here already."""

    def write(self, name: str, content: bytes) -> None:
        replace_bytes(self.folder / name, content)

    def put(self, files: Mapping[str, Path]) -> None:
        for name, path in files.items():
            make_folder((self.folder / name).parent)
            share(path)
            path.replace(self.folder / name)
        for folder in {folder for name in files for folder in Path(name).parents}:
            sync(self.folder / folder)

    def delete(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)
