"""Options that several commands share."""

from pathlib import Path
from typing import Any

import click


class NamedPath(click.Path):
    """An empty argument, as from an unset variable in CI, must not stand for the current folder."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("the path is empty; write . for the current folder", param, ctx)
        return super().convert(value, param, ctx)


lake_option = click.option(
    "--lake",
    type=NamedPath(file_okay=False, path_type=Path),
    default="lake",
    envvar="KDUMP_LAKE",
    metavar="DIR",
    help="The lake.  [default: $KDUMP_LAKE, else ./lake]",
)

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print rows.",
)
