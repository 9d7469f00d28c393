"""`kdump check`: the CI gate."""

from datetime import timedelta
from pathlib import Path

import click

from kdump_etl.cli.options import NamedPath, against_option, baseline_option, lake_option, notify_option
from kdump_etl.durations import duration

_OUTPUT_FILE = NamedPath(dir_okay=False, path_type=Path)


def _age(text: str) -> timedelta:
    return duration(text, needs_unit=True)


@click.command("check")
@click.argument("run", required=False)
@lake_option
@baseline_option
@against_option
@click.option(
    "--fail-on",
    type=click.Choice(["new", "ongoing"], case_sensitive=False),
    default="new",
    show_default=True,
    help="`new` fails only the first run that has a regression. `ongoing` fails every run that has it.",
)
@click.option("--require-baseline", is_flag=True, help="Fail if nothing could be compared.")
@click.option("--max-age", type=_age, metavar="AGE", help="Fail if the run is older than this, such as 26h.")
@click.option(
    "--known-issues",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML or CSV file of regressions that must not fail CI. It is used instead of known_issues.toml.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json", "markdown", "junit"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the verdict.",
)
@click.option("--junit", type=_OUTPUT_FILE, help="Also write the verdict to this file, as JUnit XML.")
@click.option("--markdown", type=_OUTPUT_FILE, help="Also write the verdict to this file, as Markdown.")
@notify_option
def command(
    run: str | None,
    lake: str,
    baseline: str | None,
    against: str | None,
    fail_on: str,
    require_baseline: bool,
    max_age: timedelta | None,
    known_issues: Path | None,
    output_format: str,
    junit: Path | None,
    markdown: Path | None,
    notify: tuple[str, ...],
) -> int:
    """Print the verdict, and fail CI if a run got worse.

    \b
    Examples:
      kdump check
      kdump check --max-age 26h --junit gate.xml
      kdump check pr-812 --against main --markdown "$GITHUB_STEP_SUMMARY"

    Without RUN, it judges the latest run of each series. It groups the regressions by cause, into incidents. It also
    says what it compared, and what it could not judge.

    \b
    It exits with 1 if:
      - the run has a new regression;
      - a job is missing or died;
      - kdump recognised no file of the run;
      - data was lost when the run was loaded.
    """
    from kdump_etl.answers.gate.policy import Policy, check
    from kdump_etl.derive.bundles import share_conclusions
    from kdump_etl.derive.known_issues import RELATION, read_known_issues, statement
    from kdump_etl.derive.opening import open_session
    from kdump_etl.lake.layout import Layout
    from kdump_etl.output.gate import rendering
    from kdump_etl.output.notify.news import news_of
    from kdump_etl.output.rows import print_rows
    from kdump_etl.pipelines.notifying import notify_all

    if baseline is not None and against is not None:
        raise click.UsageError("give --baseline or --against, not both")
    session = open_session(lake)
    if known_issues:
        session.conclusions.config[RELATION] = statement(read_known_issues(known_issues))
    policy = Policy(baseline, against, require_baseline, fail_on == "ongoing", max_age)
    verdicts = check(session, run, policy)

    documents = {
        "table": "\n\n".join(map(rendering.to_text, verdicts)),
        "markdown": "\n\n".join(map(rendering.to_markdown, verdicts)),
        "junit": rendering.to_junit(verdicts),
    }
    if output_format in documents:
        click.echo(documents[output_format])
    else:
        click.echo(documents["table"], err=True)  # Rows have no place for what was compared.
        print_rows(
            rendering.COLUMNS, (row for verdict in verdicts for row in rendering.to_rows(verdict)), output_format
        )
    for name, path in (("junit", junit), ("markdown", markdown)):
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(documents[name] + "\n", encoding="utf-8")
    undelivered = notify_all(Layout(lake), news_of(verdicts), notify)
    for error in undelivered:
        click.echo(f"kdump: {error}", err=True)
    share_conclusions(Layout(lake))
    if not all(verdict.passed for verdict in verdicts):
        return 1
    return 2 if undelivered else 0
