"""The JSON objects of a result file, and what a kind of result is."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.limits import BrokenRecords
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.result_files import json_text
from kdump_etl.options import DecodeOptions

Fields = dict[str, Any]
_NEXT_VALUE = re.compile(r"[^\s,\0]")
_NEXT_OBJECT = re.compile(r"^\{", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Document:
    line_no: int
    fields: Fields


@dataclass(frozen=True)
class Kind:
    """The results of one tool."""

    #: Keys that its objects have at the top. The first of them stands near the start of the file.
    keys: tuple[str, ...]
    #: Reads all such objects of one file.
    read: Callable[[list[Document], Source, Output], None]
    #: A key further down, where those at the top are common words.
    inner_key: str | None = None

    def shows_in(self, source: Source) -> bool:
        first, *others = (f'"{key}"'.encode() for key in (*self.keys, self.inner_key) if key)
        return first in source.head and all(map(source.contains, others))

    def fits(self, document: Document) -> bool:
        return all(key in document.fields for key in self.keys)


def documents(source: Source, options: DecodeOptions) -> Iterator[Document | json.JSONDecodeError]:
    """One object, a list of them, or one after another. After damage, it goes on at a line that opens an object."""
    text, parser = json_text(source, options), json.JSONDecoder()
    end, counted, line_no, broken = 0, 0, 1, BrokenRecords()
    while found := _NEXT_VALUE.search(text, end):
        start = found.start()
        line_no, counted = line_no + text.count("\n", counted, start), start
        try:
            value, end = parser.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            yield error if isinstance(error, json.JSONDecodeError) else json.JSONDecodeError(str(error), text, start)
            broken.add(start)
            resumed = _NEXT_OBJECT.search(text, start + 1)
            end = resumed.start() if resumed else len(text)
        else:
            yield from (Document(line_no, fields) for fields in objects(value if isinstance(value, list) else [value]))


def mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def picked(fields: Fields, *names: str) -> Fields:
    return {name: fields.get(name) for name in names}
