"""`kdump export trace`."""

import click

from kdump_etl.cli.options import lake_option


@click.command("trace", short_help="Write a run as a trace for Perfetto.")
@click.argument("run", required=False)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="-",
    help="The file to write.  [default: standard output]",
)
@click.option("--case", metavar="NAME", help="Only this case.")
@lake_option
def command(run: str | None, output: str, case: str | None, lake: str) -> None:
    """Write the spans, profiled kernels, logged launches, faults and live memory of RUN as Trace Event JSON.

    RUN defaults to the latest. Open the file at ui.perfetto.dev or chrome://tracing. No input ties the cores' counter
    to the host's clock, so in each case the first span, kernel and logged event all stand at time zero.

    \b
    Example:
      kdump export trace 2026-01-09 --case matmul -o trace.json
    """
    from kdump_etl.derive.opening import open_session
    from kdump_etl.output.exports.trace import Trace

    session = open_session(lake)
    trace = Trace(session, session.run_id(run), case)
    with click.open_file(output, "w", encoding="utf-8") as file:
        trace.write(file)
    for note in trace.notes:
        click.echo(note, err=True)
