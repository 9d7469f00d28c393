"""`kdump export fault`."""

from pathlib import Path

import click

from kdump_etl.cli.options import lake_option


@click.command("fault")
@click.argument("names", metavar="[RUN | FAULT_ID] OUT", nargs=-1)
@click.option("-o", "--output", metavar="OUT", help="Another way to give OUT.")
@click.option("--redact", is_flag=True, help="Leave out home paths, host names and network addresses.")
@lake_option
def command(names: tuple[str, ...], output: str | None, redact: bool, lake: str) -> None:
    """Write a folder for each fault, to give to a kernel's author.

    \b
    Example:
      kdump export fault 2026-01-09 handover/

    It exports all faults of RUN, or the one fault with FAULT_ID. The default is the latest run. It prints the path of
    each folder that it writes in OUT.

    \b
    A folder helps to replay the kernel or to disassemble it. If they were recorded, it holds:
      - the diagnosis;
      - the log lines about the error and about graph memory;
      - the firmware's log lines;
      - the inputs, as .npy files;
      - operator.json, with the module, shapes, attributes and tiling.
    """
    from kdump_etl.derive.opening import open_session
    from kdump_etl.output.exports.fault import export_faults

    given = names if output is None else (*names, output)
    if len(given) not in (1, 2):
        raise click.UsageError("give the output folder OUT last; before it you can give one run or one fault id")
    wanted = given[0] if len(given) == 2 else None
    for folder in export_faults(open_session(lake), wanted, Path(given[-1]), redact=redact):
        click.echo(folder)
