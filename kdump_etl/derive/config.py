"""A team's own files, and the small relations through which SQL sees them."""

import os
from collections.abc import Callable
from pathlib import Path

from kdump_etl.derive.catalog import view_statement
from kdump_etl.derive.literals import values
from kdump_etl.derive.settings import read_settings, settings_select
from kdump_etl.errors import KdumpError
from kdump_etl.tables.error_bits import named_bits

#: Each view or macro, and what gives its statement from the folder of the team's files. That text is part of the key of
#: every conclusion that reads the relation, so an edit takes effect at once.
RELATIONS: dict[str, Callable[[Path], str]] = {
    "settings": lambda folder: view_statement("settings", settings_select(read_settings(folder / "settings.toml"))),
    "internal.error_bit_names": lambda _: view_statement(
        "internal.error_bit_names", f"from {values(named_bits())} as bits (generation, bit, name, unit)"
    ),
}


def config_folder(lake: Path) -> Path:
    """Where `settings.toml` and the team's other files lie."""
    named = os.environ.get("KDUMP_CONFIG")
    if named and not Path(named).is_dir():
        raise KdumpError(f"$KDUMP_CONFIG names {named}, which is not a folder")
    return Path(named).absolute() if named else lake


class Config(dict[str, str]):
    """The statement of each relation. A file is read when a question first needs it."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, RELATIONS[name](self.folder))
