"""The files in `sql/`: what each view or macro is called, what it means and how it is kept.

A file holds one statement, `create view NAME as` or `create macro NAME(...) as`, and is named after it. A helper is
called `internal.NAME`. The comment that opens the file is its documentation: first what a row is, then, after an empty
comment line, a `-- column: meaning` line for each column that `tables/common.py` does not already explain. Lines such
as `-- @stored per run` are tags; docs/architecture.md explains them.

A stored table is `internal.stored_NAME`. It is also the view NAME, unless a file here defines that with more columns.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path

from kdump_etl.tables import TABLES

STORED = "internal.stored_"
_CREATE = re.compile(r"^create (view|macro) ([\w.]+)(\(.*?\))? as\b(\s+table\b)?", re.MULTILINE | re.DOTALL | re.I)
_COLUMN_DOC = re.compile(r"^([a-z][a-z0-9_]*): (.*(?:\n +.*)*)", re.MULTILINE)
_TAG = re.compile(r"^-- @(\w+) *(.*(?:\n--  +.*)*)\n", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    """One view or macro."""

    name: str
    #: `view`, `table macro` or `macro`.
    kind: str
    body: str
    #: A macro's parameter list, with its brackets.
    parameters: str = ""
    #: The top folder of its file. It reads only its own layer and those that sort before it.
    layer: str = ""
    comment: str = ""
    tags: dict[str, list[str]] = field(default_factory=dict)

    @property
    def is_public(self) -> bool:
        return not self.name.startswith("internal.")

    @property
    def short_name(self) -> str:
        return self.name.removeprefix("internal.")

    def tag(self, name: str) -> str | None:
        return self.tags.get(name, [None])[0]

    @property
    def doc(self) -> str:
        first_column = _COLUMN_DOC.search(self._prose)
        return " ".join(self._prose[: first_column.start() if first_column else None].split())

    @property
    def column_docs(self) -> dict[str, str]:
        return {name: " ".join(doc.split()) for name, doc in _COLUMN_DOC.findall(self._prose)}

    @cached_property
    def _prose(self) -> str:
        return re.sub(r"(?m)^-- ?", "", _TAG.sub("", self.comment))


def parse(text: str, layer: str) -> Definition:
    if not (create := _CREATE.search(text)):
        raise ValueError("expected `create view NAME as` or `create macro NAME(...) as` at the start of a line")
    comment, tags = text[: create.start()], defaultdict(list)
    for name, value in _TAG.findall(comment):
        tags[name].append(" ".join(value.replace("\n--", " ").split()))
    kind = "table macro" if create[4] else create[1].lower()
    body = text[create.end() :].strip().removesuffix(";")
    return Definition(create[2].lower(), kind, body, create[3] or "", layer, comment, dict(tags))


def sql_files() -> Iterator[Definition]:
    root = str(files("kdump_etl.sql"))
    for folder, _, names in sorted(os.walk(root)):
        layer = folder[len(root) + 1 :].partition(os.sep)[0]
        for path in (Path(folder, name) for name in sorted(names) if name.endswith(".sql")):
            try:
                definition = parse(path.read_text(encoding="utf-8"), layer)
            except ValueError as error:
                raise ValueError(f"{path}: {error}") from None
            if definition.short_name != path.stem:
                raise ValueError(f"{path} must create a view or macro called {path.stem}")
            yield definition


def gathered(written: Iterable[Definition]) -> dict[str, Definition]:
    """These, the plain views of stored tables, and the views that others add their rows to."""
    found: dict[str, Definition] = {}
    members = defaultdict(list)
    for definition in written:
        if found.setdefault(definition.name, definition) is not definition:
            raise ValueError(f"{definition.name} is defined twice")
        if union := _union_of(definition):
            members[union].append(definition)
    for name, parts in members.items():
        if name in found:
            raise ValueError(f"{name} is defined twice: by a file, and by the views that add to it")
        body = "\nunion all by name ".join(
            f"select *, '{part.short_name}' as added_by, {part.tag('order') or 'null'} as added_order from {part.name}"
            for part in parts
        )
        found[name] = Definition(name, "view", body, layer=max(part.layer for part in parts))
    plain = {name: Definition(name, "view", f"from {STORED}{name}") for name, table in TABLES.items() if table.public}
    return plain | found


def _union_of(definition: Definition) -> str | None:
    """The view that its `@adds to` tag names."""
    return (definition.tag("adds") or "").removeprefix("to ") or None


@cache
def definitions() -> dict[str, Definition]:
    return gathered(sql_files())


def members_of(union: str) -> list[Definition]:
    """The views that add to it under their own name, by their `@order`."""
    members = [one for one in definitions().values() if _union_of(one) == union and one.tag("order")]
    return sorted(members, key=lambda one: float(one.tags["order"][0]))
