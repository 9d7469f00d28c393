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
def command(run: str | None, output: Path, lake: str) -> None:
    """Write the verdict on a run, with charts and evidence, as one file.

    HTML needs no network and no other file. Markdown is for pasting. RUN defaults to the latest.

    \b
    kdump report -o report.html
    kdump report 2026-09-07 -o - >> "$GITHUB_STEP_SUMMARY"
    """
    from kdump_etl.derive.bundles import share_conclusions
    from kdump_etl.derive.opening import open_session
    from kdump_etl.lake.layout import Layout
    from kdump_etl.output.report import Report, template_for, write_report

    session = open_session(lake)
    run_id = session.run_id(run)
    if output == Path("-"):
        click.echo(template_for(output).render(report=Report(session, run_id)), nl=False)
    else:
        write_report(session, run_id, output)
        click.echo(f"Wrote {output}", err=True)
    share_conclusions(Layout(lake))
