"""Files that people type or paste by hand: their text, keys and values, and advice on a line that is not TOML."""

import difflib
import logging
import math
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from kdump_etl.encoding import text_of
from kdump_etl.wording import terminal_text

#: What a Chinese keyboard or a word processor writes, and the ASCII character that was meant.
LOOKALIKES = dict(zip("“”‘’＂＇，、；：＝（）【】［］＃＊。", "\"\"''\"',,;:=()[][]#*.", strict=True))
_COMMENT_OR_STRING = re.compile(r"""#.*|"(?:\\.|[^"\\])*"|'[^']*'""")


def typed_text(data: bytes) -> str:
    """Without what pasting adds: other line ends, special spaces, and a Markdown fence. Line numbers stay."""
    text = re.sub(r"\r\n?", "\n", text_of(data))
    return re.sub(r"(?m)^```.*", "", re.sub("[\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}]", " ", text))


def toml_of(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Raises a `ValueError` that starts with `line N`, quotes that line and says how to correct it."""
    try:
        return tomllib.loads(text + "\n", parse_float=parse_float)
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        cause, _, place = str(error).rpartition(" (at ")
        line_no = int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(lines)
        line = "".join(lines[line_no - 1 : line_no]).strip()
        shown = terminal_text(line[:100]) + "..." * (len(line) > 100)
        raise ValueError(f"line {line_no} is not valid TOML: `{shown}`; {_advice(line, cause)}") from None


def _advice(line: str, cause: str) -> str:
    syntax = _COMMENT_OR_STRING.sub(lambda found: "" if found[0].startswith("#") else '""', line).strip()
    if advice := lookalike_advice(syntax):
        return advice
    if cause.startswith("Cannot"):
        return "this name is given twice; for several entries, start each with double brackets, like [[name]]"
    if "\\" in cause or "hex value" in cause:
        return "write text that has a backslash between single quotes, like 'a\\d'"
    if syntax.startswith("["):
        return cause
    if not (value := re.fullmatch(r'[\w."-]+\s*=\s*(.*)', syntax)):
        return 'write it like my_key = "value", or start a comment with #'
    if re.search("[\"'\\[{]", value[1]):
        return "check its quotes, brackets and commas"
    return "put text and dates in quotes, and write other values like 0.2, 30 or true"


def lookalike_advice(text: str) -> str:
    """Empty if the text has no lookalike."""
    swaps = [f"{plain} in place of {mark}" for mark, plain in LOOKALIKES.items() if mark in text]
    return f"type {', and '.join(swaps)}" if swaps else ""


def keyword(text: str) -> str:
    """A key, or a value from a fixed list, in one spelling: `Out of memory` is `out_of_memory`."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", text).strip(' \t\n".').lower())


def with_plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table, and the tables in it, with each key as a `keyword`."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(plain, value))
        return with_plain_keys(value) if isinstance(value, dict) else value

    found: dict[str, Any] = {}
    for key, value in table.items():
        if keyword(key) in found:
            raise ValueError(f"{keyword(key)} is given in two spellings; keep one")
        found[keyword(key)] = plain(value)
    return found


def nearest(word: str, known: Iterable[str]) -> str:
    return difflib.get_close_matches(word, list(known), n=1, cutoff=0)[0]


def amount_in(value: object) -> float | None:
    """A finite number of 0 or more, also if it is in quotes or a percentage. None for anything else."""
    text = unicodedata.normalize("NFKC", str(value)).strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if math.isfinite(number) and number >= 0 else None


@cache
def warn_once(message: str) -> None:
    """For what is valid, but probably not what was meant. One command can read a file many times."""
    logging.getLogger("kdump").warning("kdump: %s", message)
