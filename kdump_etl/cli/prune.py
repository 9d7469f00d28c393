"""`kdump prune`."""

import sys
from datetime import UTC, datetime, timedelta

import click

from kdump_etl.cli.options import lake_option
from kdump_etl.durations import duration_s
from kdump_etl.errors import KdumpError


@click.command("prune")
@click.argument("run_ids", metavar="[RUN]...", nargs=-1)
@lake_option
@click.option("--older-than", metavar="TIME", help="Only runs that are older than this, such as 90d.")
@click.option(
    "--before",
    metavar="DATE",
    help="Only runs that started before this date, such as 2026-01-31. A date with no time zone is in UTC.",
)
@click.option(
    "--keep-last", type=click.IntRange(0), metavar="N", help="Leave the newest N runs of each series as they are."
)
@click.option(
    "--whole",
    is_flag=True,
    help="Delete the runs completely. They are not loaded again, unless you load them with --replace.",
)
@click.option("--yes", is_flag=True, help="Do it without asking.")
@click.option("--dry-run", is_flag=True, help="Only show what would be deleted.")
def command(
    run_ids: tuple[str, ...],
    lake: str,
    older_than: str | None,
    before: str | None,
    keep_last: int | None,
    whole: bool,
    yes: bool,
    dry_run: bool,
) -> None:
    """Delete the large data of old runs, or whole runs.

    \b
    Examples:
      kdump prune --older-than 90d --yes
      kdump prune night-412 --whole

    Without --whole, it deletes only tensor values and log lines. Statistics, faults and test results stay, so no
    verdict changes. If you give several conditions, a run must meet all of them.

    It shows what it would delete, and then asks you. In a script it cannot ask, so add --yes.
    """
    from rich.filesize import decimal

    from kdump_etl.answers.old_runs import old_runs
    from kdump_etl.derive.opening import open_session
    from kdump_etl.lake.layout import Layout
    from kdump_etl.lake.prune import plan_pruning, prune
    from kdump_etl.output.rows import print_rows
    from kdump_etl.wording import counted

    limit = _limit(older_than, before)
    if not run_ids and limit is None and keep_last is None:
        raise click.UsageError("say which runs: name them, or give --older-than, --before or --keep-last")
    layout = Layout.existing(lake)
    by_age = limit is not None or keep_last is not None
    old = old_runs(open_session(lake), before=limit, keep_last=keep_last) if by_age else None
    plans = plan_pruning(layout, run_ids, old, whole=whole)
    if not plans:
        click.echo("nothing to prune")
        return
    rows = [
        (
            plan.run_id,
            "the whole run" if whole else ", ".join(sorted({file.table for file in plan.files})),
            decimal(sum(file.size_bytes for file in plan.files)),
        )
        for plan in plans
    ]
    print_rows(("run_id", "to delete", "size"), rows, "table")
    if dry_run or not (yes or (sys.stdin.isatty() and click.confirm("Delete these? This cannot be undone.", err=True))):
        click.echo("nothing was deleted" + ("" if dry_run else "; add --yes to delete these"))
        return
    errors = []
    for plan in plans:
        try:
            prune(layout, plan)
        except KdumpError as error:
            errors.append(f"{plan.run_id}: {error}")
    click.echo(
        f"{counted(len(plans) - len(errors), 'run')} pruned; `kdump compact` frees the space once its --grace time "
        "has passed"
    )
    if errors:
        raise KdumpError("; ".join(errors))


def _limit(older_than: str | None, before: str | None) -> datetime | None:
    from kdump_etl.facts import moment

    limits = [when.replace(tzinfo=when.tzinfo or UTC) for when in map(moment, [] if before is None else [before])]
    if older_than is not None:
        try:
            # `--older-than 30` taken as seconds would prune everything.
            if not older_than[-1:].isalpha():
                raise ValueError(f"{older_than!r} needs a unit, such as 30d")
            limits.append(datetime.now(UTC) - timedelta(seconds=duration_s(older_than)))
        except (ValueError, OverflowError) as error:
            raise click.BadParameter(str(error), param_hint="--older-than") from None
    return min(limits, default=None)
