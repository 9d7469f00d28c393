"""`kdump export trace`."""

import click

from kdump_etl.cli.options import lake_option


@click.command("trace")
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
    """Write a run as a timeline for Perfetto.

    \b
    Example:
      kdump export trace 2026-01-09 --case matmul -o trace.json

    The file is Trace Event JSON. Open it at ui.perfetto.dev or chrome://tracing. It shows the spans between kernel
    timestamps, the profiled kernels, the logged launches, the faults and the memory in use. The default RUN is the
    latest.

    No input says how the counter of the cores relates to the clock of the host. So in each case, the first span, the
    first profiled kernel and the first logged event all start at time zero.
    """
    from kdump_etl.derive.opening import open_session
    from kdump_etl.output.exports.trace import Trace

    session = open_session(lake)
    trace = Trace(session, session.run_id(run), case)
    with click.open_file(output, "w", encoding="utf-8") as file:
        trace.write(file)
    for note in trace.notes:
        click.echo(note, err=True)
