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
    help="Keep replaced files for this long, because running queries may still read them.",
)
def command(lake: str, grace: float) -> None:
    """Merge small files, and free unused space.

    \b
    Example:
      kdump compact --grace 0

    No row changes. It deletes the files that were replaced, and the files that a crashed load left behind. After
    --grace 0, the Parquet files in a table's folder hold exactly its stored rows. Other tools can then read that folder
    directly.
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
