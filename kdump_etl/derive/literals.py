"""Text as SQL. A view cannot take parameters, so paths and settings go in as literals."""


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
