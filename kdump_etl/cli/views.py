"""`kdump views`."""

import click

from kdump_etl.cli.options import lake_option


@click.command("views")
@lake_option
def command(lake: str) -> None:
    """Print SQL that opens the lake in any DuckDB client.

    \b
    Example:
      kdump views > lake.sql && duckdb -init lake.sql

    The SQL creates the same tables and views that `kdump sql` has. It names each file of the lake by its full path. So
    print it again after you load a run or move the lake.
    """
    from kdump_etl.derive.opening import open_session
    from kdump_etl.derive.script import script

    for statement in script(open_session(lake).conclusions):
        click.echo(f"{statement}\n;")  # A statement can end in a comment.
