"""A team's own files, and the small relations through which SQL sees them."""

from collections.abc import Callable
from pathlib import Path

from kdump_etl.derive import known_issues, owners
from kdump_etl.derive.catalog import view_statement
from kdump_etl.derive.failure_rules import FAILURE_RULES
from kdump_etl.derive.literals import values
from kdump_etl.derive.metric_rules import metric_rules_view
from kdump_etl.derive.settings import read_settings, settings_select
from kdump_etl.derive.tolerances import tolerance_macro
from kdump_etl.tables.error_bits import named_bits

#: Each view or macro, and what gives its statement from the folder of the team's files. That text is part of the key of
#: every conclusion that reads the relation, so an edit takes effect at once.
RELATIONS: dict[str, Callable[[Path], str]] = {
    "settings": lambda folder: view_statement("settings", settings_select(read_settings(folder / "settings.toml"))),
    "internal.stated_tolerance": tolerance_macro,
    "internal.metric_rules": metric_rules_view,
    "internal.error_bit_names": lambda _: view_statement(
        "internal.error_bit_names", f"from {values(named_bits())} as bits (generation, bit, name, unit)"
    ),
    known_issues.RELATION: known_issues.statement_in,
    owners.RELATION: owners.statement_in,
    **FAILURE_RULES,
}


class Config(dict[str, str]):
    """The statement of each relation. A file is read when a question first needs it."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, RELATIONS[name](self.folder))
