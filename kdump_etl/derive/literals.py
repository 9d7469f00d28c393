"""Text as SQL. A view cannot take parameters, so paths and settings go in as literals."""

from collections.abc import Iterable


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted_list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(quote, sorted(texts)))}]::varchar[]"


def values(rows: Iterable[tuple[str | int, ...]]) -> str:
    """At least one row."""
    listed = (", ".join(quote(cell) if isinstance(cell, str) else str(cell) for cell in row) for row in rows)
    return f"(values {', '.join(f'({row})' for row in listed)})"
