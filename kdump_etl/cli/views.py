"""`kdump views`."""

import click

from kdump_etl.cli.options import lake_option


@click.command("views")
@lake_option
def command(lake: str) -> None:
    """Print the SQL that gives any DuckDB client the same tables and views.

    It lists the files committed now, by their full paths: print it again after a load or a move.

    \b
    kdump views > lake.sql && duckdb -init lake.sql
    """
    from kdump_etl.derive.opening import open_session
    from kdump_etl.derive.script import script

    for statement in script(open_session(lake).conclusions):
        click.echo(f"{statement}\n;")  # A statement can end in a comment.
