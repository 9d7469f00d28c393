"""Text that stays text wherever it is written."""

import json
import re
from typing import Any

from kdump_etl.wording import terminal_text

_MARKDOWN = re.compile(r"[\\`*\[\]|~$@#]|(?<![^\W_])_|_(?![^\W_])")
_WITHIN_LINES = re.compile(r"[^\n\t]+")


def cell_text(value: Any) -> str:
    """A JSON value as the text of one cell."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    is_formula = text.startswith(("=", "+", "-", "@", "\t", "\r")) and text != "-Infinity"
    return f"'{text}" if is_formula else text


def page_text(text: str) -> str:
    """Text that keeps its lines and tabs. Any other control character is spelled out."""
    return text if text.isprintable() else _WITHIN_LINES.sub(lambda match: terminal_text(match[0]), text)


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is, also in a table cell."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", terminal_text(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
