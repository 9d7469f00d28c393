"""The wordings of failures, as data: this folder's, and a team's own in `rules.toml`.

Nothing here classifies. `derive/failure_rules.py` turns the entries into SQL, so they apply to every stored run.
"""

import logging
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from kdump_etl.errors import KdumpError
from kdump_etl.typed_files import keyword, toml_of, typed_text, with_plain_keys

ROLES = ("cause", "wait", "reason", "vague", "plain", "harmless")
#: Of a regular expression: an escape, a class, or the opening of a group that captures.
_TOKENS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\(\?P<\w+>|\((?!\?)")


@dataclass(frozen=True, kw_only=True)
class Pattern:
    """A regular expression for one line, in the syntax that Python and RE2 share."""

    pattern: str
    example: str = ""
    name: str = ""

    def group_no(self, name: str) -> int | None:
        """Without compiling the pattern: every question asks this of every wording."""
        groups = [token for token in _TOKENS.findall(self.pattern) if token.startswith("(")]
        return groups.index(opening) + 1 if (opening := f"(?P<{name}>") in groups else None


@dataclass(frozen=True, kw_only=True)
class Wording(Pattern):
    kind: str = "other"
    role: str = "cause"
    #: A pattern that some line of the same report must match too.
    also: str = ""
    title: str = ""
    advice: str = ""
    #: Its words are too few to tell two failures apart, so the test or function joins its signature.
    is_placed: bool = False


@dataclass(frozen=True, kw_only=True)
class Detail(Pattern):
    field: str
    #: The kinds of failure that it is looked for in; none means all.
    kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rules:
    wordings: list[Wording] = field(default_factory=list)
    harmless: list[Pattern] = field(default_factory=list)
    wrappers: list[Pattern] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)


class Code(NamedTuple):
    #: `_` stands for any character.
    code: str
    #: A kind of failure, or `wrapper`.
    kind: str
    meaning: str
    is_wait: bool


_TABLES: dict[str, type[Pattern]] = {"wording": Wording, "harmless": Pattern, "wrapper": Pattern, "detail": Detail}
_TEAM_TABLES = ("wording", "harmless", "wrapper")


@cache
def _packaged(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def kinds() -> dict[str, tuple[str, str]]:
    """The title and advice of each kind of failure."""
    return {name: (kind["title"], kind["advice"]) for name, kind in _packaged("codes").items() if "title" in kind}


@cache
def codes() -> list[Code]:
    """Of the entries that fit a code, the first counts."""
    listed = [
        Code(code, name, meaning, name == "hang" or code in kind.get("waits", ()))
        for name, kind in _packaged("codes").items()
        for code, meaning in kind.get("codes", {}).items()
    ]
    return sorted(listed, key=lambda entry: (entry.code.count("_"), entry.kind != "wrapper"))


@cache
def meaning_of(code: str) -> str | None:
    return next((entry.meaning for entry in codes() if re.fullmatch(entry.code.replace("_", "."), code)), None)


@cache
def built_in_rules() -> Rules:
    return _rules(_packaged("wordings") | _packaged("context"))


def team_rules(folder: Path) -> Rules:
    """Those of `rules.toml` in this folder, which need not exist."""
    path = folder / "rules.toml"
    try:
        stated = with_plain_keys(toml_of(typed_text(path.read_bytes())))
    except FileNotFoundError:
        return Rules()
    except (OSError, ValueError) as error:
        raise KdumpError(f"{path}: {error}") from None
    stated = {table: _plain_entries(entries) for table, entries in stated.items()}
    if mistake := next(_mistakes(stated), None):
        raise KdumpError(f"{path}: {mistake}")
    return _rules(stated)


def _plain_entries(entries: Any) -> Any:
    """`[wording]` is one entry, and `Out of memory` a kind."""
    listed = entries if isinstance(entries, list) else [entries]
    return [
        entry | {key: keyword(str(entry[key])) for key in ("kind", "role") if key in entry}
        if type(entry) is dict
        else entry
        for entry in listed
    ]


def patterns_to_keep(folder: Path) -> tuple[str, ...]:
    """Those of the team's wordings, to be found anywhere in a line as it was written."""
    try:
        wordings = team_rules(folder).wordings
    except KdumpError as error:  # The night's files will not wait until it is mended.
        logging.getLogger("kdump").warning("kdump: loading without your own wordings: %s", error)
        return ()
    patterns = (pattern for wording in wordings for pattern in (wording.pattern, wording.also) if pattern)
    return tuple(any_of([re.sub(r"(?<![\[\\])\^", "", pattern)]) for pattern in patterns)


def _rules(stated: Mapping[str, Any]) -> Rules:
    entries: list[Any] = [[form(**entry) for entry in stated.get(table, ())] for table, form in _TABLES.items()]
    return Rules(*entries)


def _mistakes(stated: Mapping[str, Any]) -> Iterator[str]:
    for table, entries in stated.items():
        if table not in _TEAM_TABLES or not all(type(it) is dict for it in entries):
            yield f"expected entries under [[wording]], [[harmless]] or [[wrapper]], found {table!r}"
        for number, entry in enumerate(entries, 1):
            place = f"[[{table}]] {number}" + (f" ({entry['name']})" if "name" in entry else "")
            yield from (f"{place}: {mistake}" for mistake in _entry_mistakes(entry, _TABLES[table]))


def _entry_mistakes(entry: Mapping[str, Any], form: type[Pattern]) -> Iterator[str]:
    """Only the first is sound to ask for."""
    types = {key.name: str if key.default is MISSING else type(key.default) for key in fields(form)}
    for key, value in entry.items():
        if key not in types:
            yield f"there is no key {key!r}; the keys are {', '.join(types)}"
        if type(value) is not types[key]:
            yield f"{key} must be {'text in quotes' if types[key] is str else 'true or false'}, not {value!r}"
    if "pattern" not in entry:
        yield "it has no pattern"
    for key, allowed in (("kind", list(kinds())), ("role", list(ROLES))):
        if entry.get(key, allowed[0]) not in allowed:
            yield f"{key} must be one of {', '.join(allowed)}, not {entry[key]!r}"
    for key in sorted(entry.keys() & {"pattern", "also"}):
        if mistake := _pattern_mistake(entry[key]):
            yield f"{key} {entry[key]!r} {mistake}"
        if "example" in entry and not re.search(entry[key], entry["example"], re.MULTILINE):
            yield f"{key} {entry[key]!r} does not match the example"


def _pattern_mistake(pattern: str) -> str | None:
    """Python applies a pattern while a run is loaded, and RE2 when it is asked about."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if "\b" in pattern:
        return "holds a backspace, which is what \\b means between double quotes; write it between single quotes"
    try:
        regex = re.compile(pattern)
    except re.error as error:
        return f"is no regular expression: {error}"
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        return f"uses syntax that RE2 does not have, such as a look-ahead or a back-reference ({error})"
    if regex.groupindex.get("subject", 0) > 9:
        return "has more than eight groups before its group `subject`"
    return "matches an empty line, so it would match every line" if regex.search("") else None


def any_of(patterns: list[str]) -> str:
    """One pattern for them all. Each keeps its flags to itself, and loses its groups' names, which may repeat."""
    unnamed = (re.sub(r"\(\?P<\w+>", "(?:", pattern) for pattern in patterns)
    return "|".join(re.sub(r"^(?:\(\?([ims]+)\))?", r"(?\1:", pattern, count=1) + ")" for pattern in unnamed)
