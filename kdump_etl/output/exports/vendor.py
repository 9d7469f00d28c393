"""The tree that Huawei's `show_kernel_debug_data` writes, for scripts that were built on it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from kdump_etl.decoders.formats.kernel_dump.layout import FIFO_NAME
from kdump_etl.decoders.formats.kernel_dump.model import Dump
from kdump_etl.decoders.formats.kernel_dump.reader import container_of_file
from kdump_etl.decoders.support.base import read_source
from kdump_etl.errors import KdumpError
from kdump_etl.output.exports.vendor_dump import DumpWriter, WrittenTensor
from kdump_etl.problems import Problem

Show = Callable[[str], object]
#: Hidden folders, which the tool does not search either, and its own earlier output.
_PASSED_OVER = re.compile(r"\..*|PARSER_\d{20}")


@dataclass
class _Tree:
    """One `dump_data` folder. Where the tool would overwrite a file, the later dump goes to another."""

    folder: Path
    #: The dump that gave each file.
    owners: dict[Path, Path] = field(default_factory=dict)
    fifo_folders: dict[str, Path] = field(default_factory=dict)
    tensors: list[WrittenTensor] = field(default_factory=list)

    def accepts(self, dump: Path, files: list[Path], neighbours: set[str]) -> bool:
        """The FIFO files of one folder stay together."""
        if any(self.fifo_folders[name] != dump.parent for name in neighbours & self.fifo_folders.keys()):
            return False
        return all(file not in self.owners or self._is_twin(file, dump) for file in files)

    def _is_twin(self, file: Path, dump: Path) -> bool:
        """A cube core and a vector core of one number have one name for their timestamps."""
        owner = self.owners[file]
        return owner.parent == dump.parent and all(FIFO_NAME.fullmatch(path.name) for path in (owner, dump))

    def take(self, dump: Path, staging: Path, files: list[Path]) -> None:
        for core in staging.iterdir():
            (self.folder / core.name).mkdir(parents=True, exist_ok=True)
        for file in files:
            target = self.folder / file
            if file in self.owners:
                target.rename(target.with_name(f"{self.owners[file].stem}_{file.name}"))
            target.parent.mkdir(exist_ok=True)
            (staging / file).rename(target)
            self.owners[file] = dump
        if FIFO_NAME.fullmatch(dump.name):
            self.fifo_folders[dump.name] = dump.parent

    def write_dtypes(self) -> None:
        """Each desc has the type of its last tensor. If it had several, each of its tensors is listed too."""
        dtypes = {str(tensor.desc): tensor.dtype for tensor in self.tensors}
        mixed = {tensor.desc for tensor in self.tensors if tensor.dtype != dtypes[str(tensor.desc)]}
        dtypes |= {tensor.stem: tensor.dtype for tensor in self.tensors if tensor.desc in mixed}
        if dtypes:
            (self.folder / "index_dtype.json").write_text(json.dumps(dtypes, indent=4), encoding="utf-8")


class _Export:
    def __init__(self, root: Path, show: Show, warn: Show) -> None:
        self._root, self._show, self._warn = root, show, warn
        self.trees: list[_Tree] = []

    def add(self, path: Path, neighbours: set[str]) -> bool:
        """Export one file, and say whether it was a kernel dump."""

        def report(problem: Problem, message: str, *, byte_offset: int | None = None) -> None:
            self._note(problem.severity, f"{path}, byte {byte_offset}: {message}")

        try:
            data = read_source(path.name, path, path.stat().st_size).data
        except OSError as error:
            self._note("error", f"{path}: {error.strerror}")
            return False
        if not (container := container_of_file(data, path.name)):
            self._note("error", f"{path}: not a kernel dump; it starts with {data[:16]!r}")
            return False
        with TemporaryDirectory(dir=self._root) as name:
            staging = Path(name)
            writer = DumpWriter(Dump(data, 0, len(data), container, report, path.name), staging, self._show)
            writer.write()
            files = [file.relative_to(staging) for file in staging.rglob("*") if file.is_file()]
            tree = (
                next((tree for tree in self.trees if tree.accepts(path, files, neighbours)), None) or self._new_tree()
            )
            tree.take(path, staging, files)
        tree.tensors += writer.tensors
        if tree is not self.trees[0]:
            self._note("warning", f"{path}: written to {tree.folder.name}, as another dump has the same names")
        return True

    def _new_tree(self) -> _Tree:
        self.trees.append(_Tree(self._root / (f"dump_data_{len(self.trees) + 1}" if self.trees else "dump_data")))
        return self.trees[-1]

    def _note(self, severity: str, text: str) -> None:
        self._warn(f"{severity}: {text}")
        if severity == "error":  # The tool's default log level.
            with (self._root / "parser.log").open("a", encoding="utf-8", errors="replace") as log:
                log.write(f"[ERROR] {text}\n")


def export_vendor(path: Path, out: Path, *, show: Show, warn: Show) -> None:
    """Export a dump, or each `.bin` under a folder. `show` gets the tool's standard output, and `warn` the damage."""
    inputs = _bin_files(path) if path.is_dir() else [path]
    if not inputs:
        raise KdumpError(f"{path} holds no .bin file")
    root = out.absolute() / f"PARSER_{datetime.now(UTC):%Y%m%d%H%M%S%f}"
    root.mkdir(parents=True)
    show(f"log file saves to  {root / 'parser.log'}\n")
    names_in: dict[Path, set[str]] = {}
    for file in inputs:
        names_in.setdefault(file.parent, set()).add(file.name)
    export = _Export(root, show, warn)
    refused = [file for file in inputs if not export.add(file, names_in[file.parent])]
    for tree in export.trees:
        tree.write_dtypes()
    if refused:
        raise KdumpError(f"{len(refused)} of {len(inputs)} files could not be read as kernel dumps, first {refused[0]}")


def _bin_files(folder: Path) -> list[Path]:
    found = (file for file in folder.rglob("*.bin") if file.is_file())
    return sorted(
        (file for file in found if not any(map(_PASSED_OVER.fullmatch, file.relative_to(folder).parts))), key=str
    )
