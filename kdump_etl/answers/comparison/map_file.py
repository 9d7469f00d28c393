"""The file of `kdump diff --map`: msprobe's YAML, or two columns of names, with the tested name first."""

import csv
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kdump_etl.decoders.support.cells import rows_of
from kdump_etl.errors import KdumpError
from kdump_etl.typed_files import LOOKALIKES, typed_text

_MAX_BYTES = 64 << 20
_YAML_SUFFIXES = (".yaml", ".yml", ".json")
_DELIMITERS = "\t;,|"
#: Brackets and stops are left alone, since a name can hold them.
_PUNCTUATION = str.maketrans({mark: LOOKALIKES[mark] for mark in "“”，；"} | {"：": ": "})
#: What can only be a name, and no heading or title.
_NAME = re.compile(r"[^\s./]+[./]\S+")
_REFERENCE_HEADING = re.compile(r"(reference|ref|bench|golden|baseline)([ _]names?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """Two names of a tensor, of a call, or of a part of the names of several calls."""

    tested: str
    reference: str
    #: Where msprobe's `api_mapping` gives them: for a role, the reference's position of each tested position.
    positions: dict[str, dict[str, str]] = field(default_factory=dict)
    #: It stands above the first row that is sure to hold names.
    may_be_heading: bool = False


@dataclass(frozen=True)
class NameMap:
    path: Path
    entries: list[Entry]


def read_map(path: Path) -> NameMap:
    if path.stat().st_size > _MAX_BYTES:
        raise KdumpError(f"{path} is larger than {_MAX_BYTES >> 20} MiB, the limit for a map of names")
    text = typed_text(path.read_bytes()).translate(_PUNCTUATION)
    if "\0" in text:
        raise KdumpError(f"{path} is not text; save the map as CSV or YAML")
    is_yaml = path.suffix.lower() in _YAML_SUFFIXES or not any(mark in text for mark in _DELIMITERS)
    entries = _from_yaml(path, text) if is_yaml else _from_columns(path, text)
    if not entries:
        raise KdumpError(f"{path} holds no pair of names; write one pair per line: tested name, reference name")
    return NameMap(path, entries)


def _from_columns(path: Path, text: str) -> list[Entry]:
    lines = text.splitlines()
    reader = rows_of(lines, max(_DELIMITERS, key=lambda mark: sum(mark in line for line in lines)))
    entries: list[Entry] = []
    has_begun = is_reversed = False
    lone = None
    try:
        for row in reader:
            cells = [cell for cell in map(str.strip, row) if cell]
            if len(cells) > 2 and cells[0].isdecimal():  # A spreadsheet's or a data frame's row number.
                cells = cells[1:]
            if not cells or cells[0].startswith("#"):
                continue
            if len(cells) >= 2:
                has_begun |= any(map(_NAME.fullmatch, cells[:2]))
                is_reversed |= not entries and not has_begun and _REFERENCE_HEADING.fullmatch(cells[0]) is not None
                tested, reference = cells[1::-1] if is_reversed else cells[:2]
                entries.append(Entry(tested, reference, may_be_heading=not has_begun))
            elif _NAME.fullmatch(cells[0]):
                lone = f"{path}, line {reader.line_num}: {cells[0]!r:.100} has no second name"
                if has_begun:
                    raise KdumpError(lone)
    except csv.Error as error:
        raise KdumpError(f"{path}, line {reader.line_num}: {error}") from None
    if lone and not has_begun:  # Above pairs of names it would be a title.
        raise KdumpError(lone)
    return entries


def _from_yaml(path: Path, text: str) -> list[Entry]:
    import yaml

    try:
        document = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))  # Only text, lists and maps.
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        raise KdumpError(f"{path} is not YAML: {cause:.300}") from None
    items = document if isinstance(document, list) else [document or {}]
    return [entry for item in items for entry in _yaml_entries(path, item)]


def _yaml_entries(path: Path, item: Any) -> list[Entry]:
    if not isinstance(item, dict):
        raise KdumpError(f"{path}: expected lines like `tested name: reference name`, or two columns in a .csv")
    if "ms_api" in item and "pt_api" in item:
        keys = {"input": "args", "output": "output"}
        positions = {role: _positions(path, item, key) for role, key in keys.items() if item.get(f"ms_{key}")}
        return [Entry(_name(path, "ms_api", item["ms_api"]), _name(path, "pt_api", item["pt_api"]), positions)]
    return [Entry(key.strip(), _name(path, key, value)) for key, value in item.items()]


def _name(path: Path, key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise KdumpError(f"{path}: {key!r:.100} must be followed by one name")
    return value.strip()


def _positions(path: Path, item: dict[str, Any], key: str) -> dict[str, str]:
    tested, reference = item[f"ms_{key}"], item.get(f"pt_{key}")
    if not (isinstance(tested, list) and isinstance(reference, list) and len(tested) == len(reference)):
        raise KdumpError(f"{path}: ms_{key} and pt_{key} must be lists of equal length")
    return {_name(path, key, one): _name(path, key, other) for one, other in zip(tested, reference, strict=True)}
