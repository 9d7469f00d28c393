"""`kdump export fault`."""

from pathlib import Path

import click

from kdump_etl.cli.options import lake_option


@click.command("fault", short_help="Write a folder to hand over for each device fault.")
@click.argument("names", metavar="[RUN | FAULT_ID] OUT", nargs=-1)
@click.option("-o", "--output", metavar="OUT", help="Another way to give OUT.")
@click.option("--redact", is_flag=True, help="Leave out home paths, host names and network addresses.")
@lake_option
def command(names: tuple[str, ...], output: str | None, redact: bool, lake: str) -> None:
    """Write a folder under OUT for each fault of RUN, by default the latest, or for one fault. Print their paths.

    It holds what replay and disassembly need, as far as it was recorded: the diagnosis, the error and graph memory
    lines, the firmware excerpt, the inputs as .npy, and operator.json with module, shapes, attributes and tiling.

    \b
    Example:
      kdump export fault 2026-01-09 handover/
    """
    from kdump_etl.derive.opening import open_session
    from kdump_etl.output.exports.fault import export_faults

    given = names if output is None else (*names, output)
    if len(given) not in (1, 2):
        raise click.UsageError("give the folder OUT, after at most one run or fault id")
    wanted = given[0] if len(given) == 2 else None
    for folder in export_faults(open_session(lake), wanted, Path(given[-1]), redact=redact):
        click.echo(folder)
