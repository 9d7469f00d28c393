"""Names on disk as text."""

import re

_ARCHIVE_SUFFIX = re.compile(r"(?<=.)(?:\.(?:zip|tar|tgz|tzst|txz|tbz2|gz|zst|zstd|xz|bz2))+$", re.IGNORECASE)


def as_text(name: str) -> str:
    """Bytes that are not UTF-8 are spelt out as `\\xNN`: Arrow holds only UTF-8, and two such names must differ."""
    if name.isascii():
        return name
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def without_archive_suffix(name: str) -> str:
    return _ARCHIVE_SUFFIX.sub("", name)


def is_same_name(first: str, second: str) -> bool:
    """Whatever joins their words."""
    return len(first) == len(second) and re.split("[-_. ]", first) == re.split("[-_. ]", second)


def is_run_toml(name: str) -> bool:
    return name[-9:].lower() in ("run.toml", "/run.toml")
