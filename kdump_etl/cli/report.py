"""`kdump report`."""

from pathlib import Path

import click

from kdump_etl.cli.options import against_option, baseline_option, lake_option


@click.command("report")
@click.argument("run", required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="report.html",
    show_default=True,
    help="The file to write: .html or .md. With -, Markdown is printed.",
)
@lake_option
@baseline_option
@against_option
def command(run: str | None, output: Path, lake: str, baseline: str | None, against: str | None) -> None:
    """Write the verdict, with charts and evidence, as one file.

    \b
    Examples:
      kdump report -o report.html
      kdump report pr-812 --against main -o - >> "$GITHUB_STEP_SUMMARY"

    The HTML report opens without a network or other files. The Markdown report is for pasting into an issue or a pull
    request.

    Without RUN, the report is about the latest run of each series that ran recently. Series that fail come first.
    """
    from kdump_etl.derive.bundles import share_conclusions
    from kdump_etl.derive.opening import open_session
    from kdump_etl.lake.layout import Layout
    from kdump_etl.output.report import renderer_for, report_on, write_report

    if baseline is not None and against is not None:
        raise click.UsageError("give --baseline or --against, not both")
    render = renderer_for(output)  # A wrong name is refused before the work.
    session = open_session(lake)
    report = report_on(session, run, baseline=baseline, against=against)
    if output == Path("-"):
        click.echo(render(report), nl=False)
    else:
        write_report(report, output)
        click.echo(f"Wrote {output}", err=True)
    share_conclusions(Layout(lake))
