"""`owners.toml`: whose each incident is."""

from dataclasses import astuple, dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from kdump_etl.decoders.messages.wordings import kinds
from kdump_etl.derive.catalog import view_statement
from kdump_etl.derive.definitions import members_of
from kdump_etl.derive.entries import read_entries
from kdump_etl.derive.literals import values
from kdump_etl.typed_files import keyword

RELATION = "internal.owners"
_PATTERNS = ("job", "case", "kernel", "kind", "signature", "message")


@dataclass(frozen=True)
class Owner:
    """Owns what fits all the patterns that it gives. With none, it owns what no earlier entry does."""

    name: str = ""
    job: str = ""
    case: str = ""
    kernel: str = ""
    kind: str = ""
    signature: str = ""
    message: str = ""


def _owner(name: str = "", case: str = "", kind: str = "", **patterns: str) -> Owner:
    """All patterns but the case's are in lower case; a message may stand anywhere."""
    if not name:
        raise ValueError('give the owner\'s name, as name = "Li Wei"')
    known = [*(one.short_name for one in members_of("internal.worse")), *kinds()]
    if kind and not any(fnmatchcase(one, keyword(kind)) for one in known):
        raise ValueError(f"there is no kind {kind!r}; the kinds are {', '.join(known)}")
    lowered = {key: " ".join(text.lower().split()) for key, text in patterns.items()}
    owner = Owner(name, case=case, kind=keyword(kind), **lowered)
    return replace(owner, message=owner.message and f"*{owner.message}*")


def statement_in(folder: Path) -> str:
    path = folder / "owners.toml"
    owners = read_entries(path, "owner", conditions=_PATTERNS, notes=("name",), make=_owner) if path.exists() else []
    # The blank one gives an empty list its columns.
    rows = values((number, *astuple(owner)) for number, owner in enumerate([Owner(), *owners]))
    columns = "owner_no, name, job, case_name, kernel, kind, signature, message"
    return view_statement(RELATION, f"from {rows} as owners ({columns}) where owner_no > 0")
