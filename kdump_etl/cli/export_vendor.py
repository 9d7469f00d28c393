"""`kdump export vendor`."""

import sys
from pathlib import Path

import click


@click.command("vendor", short_help="Write kernel dumps as show_kernel_debug_data does.")
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path), default=".")
def command(path: Path, out: Path) -> None:
    """Write the tree that Huawei's show_kernel_debug_data writes, and print what it prints. No lake is needed.

    PATH is a kernel dump, or a folder to search for .bin files. The tree goes to OUT/PARSER_<time>/dump_data, by
    default under the current folder. Damage is reported on standard error, and everything sound is still written.

    \b
    Example:
      kdump export vendor dumps/printf out/
    """
    from kdump_etl.output.exports.vendor import export_vendor
    from kdump_etl.wording import terminal_text

    export_vendor(path, out, show=sys.stdout.write, warn=lambda text: click.echo(terminal_text(text), err=True))
