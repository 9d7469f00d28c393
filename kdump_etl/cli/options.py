"""Options that several commands share."""

from pathlib import Path

import click

lake_option = click.option(
    "--lake",
    type=click.Path(file_okay=False, path_type=Path),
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
