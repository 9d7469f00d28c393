"""`kdump export vendor`."""

import sys
from pathlib import Path

import click


@click.command("vendor")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path), default=".")
def command(path: Path, out: Path) -> None:
    """Write kernel dumps as Huawei's show_kernel_debug_data does.

    \b
    Example:
      kdump export vendor dumps/printf out/

    It writes the same files as that tool, and prints the same text. No lake is needed. PATH is a kernel dump, or a
    folder with .bin files. The files go to OUT/PARSER_<time>/dump_data. The default OUT is the current folder.

    If a dump is damaged, its good records are still written. The damage is reported on standard error.
    """
    from kdump_etl.output.exports.vendor import export_vendor
    from kdump_etl.wording import terminal_text

    export_vendor(path, out, show=sys.stdout.write, warn=lambda text: click.echo(terminal_text(text), err=True))
