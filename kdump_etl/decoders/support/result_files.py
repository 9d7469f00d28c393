"""Results as CSV and JSON, in the forms in which programs write them and people paste them."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.cells import lines_of, rows_of
from kdump_etl.decoders.support.limits import TABLE_MARKS, check_count, whole
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import without_colours
from kdump_etl.encoding import text_of
from kdump_etl.options import DecodeOptions
from kdump_etl.problems import TRUNCATED

#: A last line that only a quote left open can swallow.
_END = "\0"
_FENCE = "```"
#: Comments, and the fence of Markdown, above the JSON.
_BANNER = rf"(?:\s*+(?://|{_FENCE})[^\r\n]*+)*+"
_JSON_OPENING = re.compile(rb'(?:\xef\xbb\xbf)?%b\s*+(?:\[\s*+)?\{\s*+"' % _BANNER.encode())


def table_rows(source: Source, out: Output, delimiter: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row below the first `skipped` lines. Empty rows and comments are left out."""
    text = without_colours(text_of(whole(source, out.options, TABLE_MARKS))).replace("\0", "")
    reader, count = rows_of(chain(islice(lines_of(text), skipped, None), [_END]), delimiter), 0
    for cells in filter(None, reader):
        joined = "".join(cells)
        first_line = skipped + reader.line_num - joined.count("\n")
        if joined.endswith(_END):
            if cells != [_END]:
                out.problem(TRUNCATED, "a quote is never closed; the rows from here on are lost", line_no=first_line)
        elif joined.strip() and not cells[0].startswith(("#", _FENCE)):
            check_count(count := count + 1, "rows", out.options)
            yield first_line, cells


def opens_json(source: Source) -> bool:
    """Whether it starts with an object, or a list of objects."""
    return bool(_JSON_OPENING.match(source.head))


def json_text(source: Source, options: DecodeOptions) -> str:
    """Without what stands around the JSON. Its lines keep their numbers."""
    text = text_of(whole(source, options))
    if (banner := re.match(_BANNER, text)) and banner[0]:
        return "\n" * banner[0].count("\n") + text[banner.end() :].rstrip().removesuffix(_FENCE)
    return text
