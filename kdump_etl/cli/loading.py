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


#: Each heading of the help, and the flags under it. The other flags come first.
_HEADINGS = {
    "Facts about the run (you can also write them in its run.toml)": (
        *("--started-at", "--suite", "--branch", "--commit", "--cann", "--soc"),
        *("--host", "--tz", "--url", "--repository", "--label"),
    ),
    "Names of runs, jobs and cases": ("--run-pattern", "--job-pattern", "--case-pattern"),
    "What to keep": ("--log-level", "--values"),
    "Limits": ("--jobs", "--max-unpacked-bytes", "--max-nesting", "--max-files", "--max-line-bytes", "--max-records"),
}


class LoadCommand(click.Command):
    """Its options are too many for one list, so its help groups them."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (one for one in self.get_params(ctx) if isinstance(one, click.Option))
        records = {one.opts[0]: record for one in options if (record := one.get_help_record(ctx))}
        grouped = {heading: [records.pop(flag) for flag in flags] for heading, flags in _HEADINGS.items()}
        for heading, rows in {"Options": list(records.values()), **grouped}.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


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
    click.option("--started-at", metavar="TIME", help="When the run started, such as 2026-01-31T02:00+08:00."),
    click.option(
        "--suite",
        help="The test suite. Runs with the same --suite, --branch and --soc form one series. A run is compared only "
        "with its own series.",
    ),
    click.option("--branch", help="The branch that was tested."),
    click.option("--commit", help="The commit that was tested."),
    click.option("--cann", help="CANN version."),
    click.option("--soc", help="Chip model, such as 910B3."),
    click.option("--host", help="The machine that the run used."),
    click.option(
        "--tz", metavar="ZONE", help="The time zone for times that have none, such as Asia/Shanghai.  [default: UTC]"
    ),
    click.option("--url", metavar="URL", help="The run's web page at the CI service. Reports link to it."),
    click.option("--repository", metavar="URL", help="The repository's web address. Reports link to its commits."),
    click.option(
        "--label",
        "labels",
        type=_label,
        multiple=True,
        metavar="K=V",
        callback=lambda _context, _option, pairs: dict(pairs),
        help="A fact of your own, such as rack=7. You can repeat this option.",
    ),
)

keep_options = _all_of(
    click.option(
        "--log-level",
        type=click.Choice(LOG_LEVELS, case_sensitive=False),
        help="The lowest level of the lines to keep in the table log_lines. kdump still looks for faults and "
        "other facts in every line.  [default: warning]",
    ),
    click.option(
        "--values",
        type=click.Choice(VALUES, case_sensitive=False),
        help="`all` keeps the values of tensors. `none` keeps only their statistics.  [default: all]",
    ),
)

load_options = _all_of(
    fact_options,
    keep_options,
    click.option(
        "--job-pattern",
        metavar="REGEX",
        help="Your own rule for job names, such as '^ci/([^/]+)/'. It is searched in each file's path. Its first "
        "(group) is the job.",
    ),
    click.option(
        "--case-pattern",
        metavar="REGEX",
        help="Your own rule for case names, such as 'perf/([^/]+)/'. It is searched in each file's path. Its first "
        "(group) is the case.",
    ),
    click.option(
        "--run-pattern",
        metavar="REGEX",
        help="Your own rule for run names, such as '^(night-[0-9]+)'. It is searched in the name of each folder, "
        "archive or file. Its first (group) is the run.",
    ),
    click.option(
        "--attempt",
        type=click.IntRange(1, MOST_ATTEMPTS),
        metavar="N",
        help="Add a CI rerun to its run. The first rerun is 2. Jobs that did not run again keep their results.",
    ),
    click.option("--replace", is_flag=True, help="Delete what is stored of each run, and load the run again."),
    click.option(
        "--dry-run",
        is_flag=True,
        help="Only print the runs, series, jobs and cases that kdump finds. Nothing is written.",
    ),
    click.option("--strict", is_flag=True, help="Exit with 1 if a run has a damaged file."),
    click.option(
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        help="How many processes read files at the same time.  [default: one per CPU core]",
    ),
    _limit(
        "--max-unpacked-bytes",
        f"{Limits.max_unpacked_bytes >> 30}G",
        "The largest total size of a run's archives, after unpacking.",
    ),
    _limit("--max-nesting", Limits.max_nesting, "How deep archives may lie inside other archives."),
    _limit("--max-files", Limits.max_files, "The most files that one run may have."),
    _limit("--max-line-bytes", f"{Limits.max_line_bytes >> 20}M", "The longest line of text that is read."),
    _limit("--max-records", Limits.max_records, "The most test results or measurements that one file may have."),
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
