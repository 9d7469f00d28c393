"""What `ingest` and `nightly` share: their options, and how they end."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from kdump_etl.options import LOG_LEVELS, MOST_ATTEMPTS, VALUES, Limits, LoadOptions
from kdump_etl.sizes import size_bytes

if TYPE_CHECKING:
    from kdump_etl.intake.runs import RunRoots
    from kdump_etl.load.result import RunResult

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _label(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key or not equals:
        raise ValueError(f"{text!r} is not KEY=VALUE")
    return key, value


def _all_of(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _limit(flag: str, default: str | int, description: str) -> Decorator:
    kind: Any = size_bytes if flag.endswith("bytes") else click.IntRange(1)
    metavar = "SIZE" if flag.endswith("bytes") else "N"
    return click.option(flag, type=kind, default=default, show_default=True, metavar=metavar, help=description)


fact_options = _all_of(
    click.option("--started-at", metavar="TIME", help="When the run began, such as 2026-01-31T02:00+08:00."),
    click.option("--suite", help="Test suite. Suite, branch and SoC make the series."),
    click.option("--branch", help="Branch under test."),
    click.option("--commit", help="Commit under test."),
    click.option("--cann", help="CANN version."),
    click.option("--soc", help="Chip model, such as 910B3."),
    click.option("--host", help="Machine that ran it."),
    click.option("--tz", metavar="ZONE", help="Zone of times that name none, such as Asia/Shanghai.  [default: UTC]"),
    click.option("--url", metavar="URL", help="The run's page at the CI service, for links."),
    click.option("--repository", metavar="URL", help="Address of the repository, for links to ranges of commits."),
    click.option(
        "--label",
        "labels",
        type=_label,
        multiple=True,
        metavar="K=V",
        callback=lambda _context, _option, pairs: dict(pairs),
        help="A fact of your own; repeatable.",
    ),
)

keep_options = _all_of(
    click.option(
        "--log-level",
        type=click.Choice(LOG_LEVELS, case_sensitive=False),
        help="Least level kept in log_lines. Extraction reads every line.  [default: warning]",
    ),
    click.option(
        "--values",
        type=click.Choice(VALUES, case_sensitive=False),
        help="Keep tensor values, or only their statistics.  [default: all]",
    ),
)

load_options = _all_of(
    fact_options,
    keep_options,
    click.option("--job-pattern", metavar="REGEX", help="Its first group, found in a file's path, is the job's name."),
    click.option("--case-pattern", metavar="REGEX", help="Its first group, found in a file's path, is the case name."),
    click.option("--run-pattern", metavar="REGEX", help="Its first group, found in an entry's name, is the run id."),
    click.option(
        "--attempt",
        type=click.IntRange(1, MOST_ATTEMPTS),
        metavar="N",
        help="Load a CI rerun into its run. The jobs that it did not repeat stand.",
    ),
    click.option("--replace", is_flag=True, help="Drop what is stored of each run, and load it afresh."),
    click.option(
        "--dry-run", is_flag=True, help="Print the runs, series, jobs and cases that it would make; write nothing."
    ),
    click.option("--strict", is_flag=True, help="Exit 1 if any of the runs has a damaged file."),
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Worker processes.  [default: one per core]"),
    _limit("--max-unpacked-bytes", f"{Limits.max_unpacked_bytes >> 30}G", "Limit on what a run's archives unpack to."),
    _limit("--max-nesting", Limits.max_nesting, "Limit on archives within archives."),
    _limit("--max-files", Limits.max_files, "Limit on the files of a run."),
    _limit("--max-line-bytes", f"{Limits.max_line_bytes >> 20}M", "Limit on one line of text."),
)


def exit_status(results: list["RunResult"], lake: str, *, strict: bool) -> int:
    if any(result.error for result in results):
        return 2
    if not strict:
        return 0
    from kdump_etl.derive.opening import open_session

    # Also what an earlier load met: running a CI step again must not turn it green.
    session = open_session(lake).of_runs({result.run_id for result in results})
    return int(bool(session.rows("from problems where severity = 'error' limit 1")))


def dry_run_status(runs: list["RunRoots"], lake: str, options: LoadOptions) -> int:
    """Print what a load would do."""
    from kdump_etl.lake.layout import Layout
    from kdump_etl.load.preview import preview
    from kdump_etl.wording import terminal_text

    status = 0
    for item in preview(runs, Layout(lake), options):
        if isinstance(item, str):
            click.echo(terminal_text(item))
        else:
            click.echo(terminal_text(f"kdump: {item.run_id}: {item.error}"), err=True)
            status = 2
    return status
