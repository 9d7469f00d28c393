"""`kdump show`."""

from pathlib import Path

import click

from kdump_etl.cli.loading import keep_options
from kdump_etl.cli.options import format_option


@click.command("show")
@click.argument("path", type=click.Path(exists=True, path_type=Path, readable=False))
@click.option(
    "--table", "names", multiple=True, metavar="NAME", help="Only this table or view. You can repeat this option."
)
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help="Rows per table; 0 for all.  [default: 50 in a table]"
)
@keep_options
@format_option
def command(
    path: Path, names: tuple[str, ...], limit: int | None, log_level: str | None, values: str | None, output_format: str
) -> None:
    """Print what a file, folder or archive holds, without a lake.

    \b
    Examples:
      kdump show asc_kernel_data_aiv_0.bin
      kdump show ~/ascend/log --table faults --format json

    CSV and JSON give the rows of all tables as one list. Its column `table` says where each row belongs.
    """
    from kdump_etl.derive.reference import entry
    from kdump_etl.derive.scratch import scratch_session
    from kdump_etl.intake.runs import root_name
    from kdump_etl.options import LoadOptions
    from kdump_etl.output.contents import print_contents

    wanted = [entry(name).name for name in names]
    with scratch_session({root_name(path): [path]}, LoadOptions(log_level=log_level, values=values)) as session:
        print_contents(session, wanted, limit, output_format)
