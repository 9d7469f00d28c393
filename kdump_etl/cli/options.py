"""Options that several commands share."""

from pathlib import Path
from typing import Any

import click

from kdump_etl.lake.address import lake_address


class NamedPath(click.Path):
    """An empty argument, as from an unset variable in CI, must not stand for the current folder."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("the path is empty; write . for the current folder", param, ctx)
        return super().convert(value, param, ctx)


class LakeName(NamedPath):
    """A folder or a bucket. It stays text, since a `Path` would spoil a URL."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        address = lake_address(value)
        return super().convert(value, param, ctx) if isinstance(address, Path) else str(address)


baseline_option = click.option(
    "--baseline",
    metavar="RUN",
    help="Compare with this run. Without it, each case is compared with the last run that had it.",
)
against_option = click.option(
    "--against", metavar="BRANCH", help="Compare with the latest run of this branch. Use it for a pull request."
)
lake_option = click.option(
    "--lake",
    type=LakeName(file_okay=False),
    default="lake",
    envvar="KDUMP_LAKE",
    metavar="LAKE",
    help="The lake: a folder, or s3://bucket/prefix.  [default: $KDUMP_LAKE, else ./lake]",
)

notify_option = click.option(
    "--notify",
    multiple=True,
    metavar="URL",
    help="Send new incidents to this Apprise URL or Prefect block (TYPE/NAME). You can repeat this option.  "
    "[default: $KDUMP_NOTIFY]",
)

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print rows.",
)
