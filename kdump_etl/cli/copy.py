"""`kdump copy`."""

import click

from kdump_etl.cli.options import LakeName
from kdump_etl.errors import KdumpError


@click.command("copy")
@click.argument("source", metavar="FROM", type=LakeName(file_okay=False))
@click.argument("target", metavar="TO", type=LakeName(file_okay=False))
@click.option(
    "--replace", is_flag=True, help="Overwrite what is different in TO: runs, and your own files such as settings.toml."
)
def command(source: str, target: str, replace: bool) -> None:
    """Copy a lake to another folder or bucket.

    \b
    Examples:
      kdump copy lake s3://ci/nightly
      kdump copy s3://ci/nightly /backup/lake

    Each file is checked when it is read, and again after it is written. Run the command again to continue a copy that
    stopped, or to add newer runs.
    """
    from rich.filesize import decimal

    from kdump_etl.derive.bundles import share_conclusions
    from kdump_etl.lake.copy import copy_other_files, copy_runs
    from kdump_etl.lake.layout import Layout
    from kdump_etl.wording import counted, terminal_text

    origin = Layout.existing(source)
    if origin.root.resolve() == Layout(target).root.resolve():
        raise KdumpError("FROM and TO are the same lake")
    copy = Layout.create(target)
    runs = []
    for run in copy_runs(origin, copy, overwrite=replace):
        runs.append(run)
        if run.status == "copied":
            click.echo(terminal_text(f"{run.name}: copied, {decimal(run.size_bytes)}"), err=True)
    failed = [item for item in (*runs, *copy_other_files(origin, copy, overwrite=replace)) if item.error]
    share_conclusions(copy, made_for=origin)
    statuses = [run.status for run in runs]
    click.echo(
        f"{counted(statuses.count('copied'), 'run')} copied and checked "
        f"({decimal(sum(run.size_bytes for run in runs))}); {statuses.count('present'):,} already there"
    )
    if failed:
        raise KdumpError(terminal_text("; ".join(f"{item.name}: {item.error}" for item in failed)))
