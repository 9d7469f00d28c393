"""`kdump compact`."""

import click

from kdump_etl.cli.options import lake_option
from kdump_etl.durations import duration_s
from kdump_etl.errors import KdumpError
from kdump_etl.options import GRACE_S


@click.command("compact")
@lake_option
@click.option(
    "--grace",
    type=duration_s,
    default=f"{GRACE_S // 3600}h",
    show_default=True,
    metavar="TIME",
    help="Keep replaced files this long, for the queries that still read them.",
)
def command(lake: str, grace: float) -> None:
    """Merge small files, and delete replaced files and what crashes left.

    No row changes. After --grace 0, a plain glob of a table's folder gives its stored rows.

    \b
    kdump compact --grace 0
    """
    from rich.filesize import decimal

    from kdump_etl.lake.compact import compact
    from kdump_etl.lake.layout import Layout
    from kdump_etl.wording import counted

    done = compact(Layout.existing(lake), grace)
    click.echo(
        f"{counted(done.merged, 'file')} merged into {done.written:,}; "
        f"{counted(done.deleted, 'file')} deleted ({decimal(done.freed_bytes)})"
    )
    if done.errors:
        raise KdumpError("; ".join(done.errors))
