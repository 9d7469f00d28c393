"""CI reruns: which run they belong to, and which attempt wrote a file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kdump_etl.intake.inputs import Input
from kdump_etl.intake.names import is_run_toml
from kdump_etl.intake.runs import RunRoots, root_name
from kdump_etl.intake.walk import Root
from kdump_etl.typed_files import keyword, toml_of, typed_text

#: `<branch>-<date>-<time>-<run id>-<attempt>`.
SGLANG_RUN = re.compile(r"(?P<branch>.+)-20\d{6}-\d{4}-(?P<number>\d{6,})-(?P<attempt>[1-9]\d?)")
_MOST_TOML_BYTES = 1 << 20


def with_reruns_joined(runs: Iterable[RunRoots], stored: Collection[str]) -> list[RunRoots]:
    """A run that is named as a later attempt of another becomes a part of that, unless it is stored by itself."""
    given = list(runs)
    firsts: dict[str, str] = {}
    for name in filter(None, map(SGLANG_RUN.fullmatch, sorted({*stored, *(run.run_id for run in given)}))):
        if name["attempt"] == "1":
            firsts[name["number"]] = name[0]
    joined: dict[str, list[Root]] = defaultdict(list)
    for run in given:
        run_id = run.run_id
        if (later := SGLANG_RUN.fullmatch(run_id)) and run_id not in stored:
            run_id = firsts.get(later["number"], f"{run_id.rpartition('-')[0]}-1")
        joined[run_id] += run.roots if run_id == run.run_id else map(_as_part, run.roots)
    return [RunRoots(run_id, tuple(roots)) for run_id, roots in sorted(joined.items())]


def _as_part(root: Root) -> Root:
    """Its name is its part, which keeps its files apart from the first attempt's and tells which attempt they are."""
    return replace(root, part=root.part or root_name(root.path))


class StatedAttempts:
    """The `attempt` of each `run.toml`. A file's identity depends on it, so it is read before anything is decoded."""

    def __init__(self, stored: Iterable[tuple[str, str, int]], inputs: Iterable[Input]) -> None:
        """`stored` gives the part, source and attempt of those that were loaded before."""
        self._by_folder = {(part, source.rpartition("/")[0]): n for part, source, n in sorted(stored)}
        for item in inputs:
            if is_run_toml(item.name) and not item.problem and (attempt := _attempt_in(Path(item.path))):
                self._by_folder[item.part, item.source.rpartition("/")[0]] = attempt

    def of(self, item: Input) -> int | None:
        """What the nearest `run.toml` above the file states."""
        folder = item.source if self._by_folder else ""
        while folder:
            folder = folder.rpartition("/")[0]
            if attempt := self._by_folder.get((item.part, folder)):
                return attempt
        return None


def _attempt_in(path: Path) -> int | None:
    with suppress(OSError, ValueError), path.open("rb") as file:  # Its decoder reports what is wrong with it.
        content = toml_of(typed_text(file.read(_MOST_TOML_BYTES)))
        tables = (
            content,
            *(table for key, table in content.items() if keyword(key) == "run" and isinstance(table, dict)),
        )
        stated = (str(value).strip() for table in tables for key, value in table.items() if keyword(key) == "attempt")
        return next((int(text) for text in stated if re.fullmatch("[1-9][0-9]{0,2}", text)), None)
    return None
