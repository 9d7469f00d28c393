"""`kdump report`."""

from pathlib import Path

import click

from kdump_etl.cli.options import lake_option


@click.command("report")
@click.argument("run", required=False)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="report.html",
    show_default=True,
    help="A .html or .md file; - prints Markdown.",
)
@lake_option
@click.option("--baseline", metavar="RUN", help="Compare with this run, not with the last in which each case ran.")
@click.option("--against", metavar="BRANCH", help="Compare with the latest run of this branch, for a pull request.")
def command(run: str | None, output: Path, lake: str, baseline: str | None, against: str | None) -> None:
    """Write the verdict on a run, with charts and evidence, as one file.

    HTML needs no network and no other file. Markdown is for pasting. With no RUN it is on the latest nightly
    run, and also gives the verdict on every other live series.

    \b
    kdump report -o report.html
    kdump report pr-812 --against main -o - >> "$GITHUB_STEP_SUMMARY"
    """
    from kdump_etl.derive.bundles import share_conclusions
    from kdump_etl.derive.opening import open_session
    from kdump_etl.lake.layout import Layout
    from kdump_etl.output.report import report_on, template_for, write_report

    if baseline is not None and against is not None:
        raise click.UsageError("give --baseline or --against, not both")
    template = template_for(output)  # A wrong name is refused before the work.
    session = open_session(lake)
    report = report_on(session, run, baseline=baseline, against=against)
    if output == Path("-"):
        click.echo(template.render(report=report), nl=False)
    else:
        write_report(report, output)
        click.echo(f"Wrote {output}", err=True)
    share_conclusions(Layout(lake))
