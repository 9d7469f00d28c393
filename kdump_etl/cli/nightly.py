"""`kdump nightly`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kdump_etl.cli.loading import LoadCommand, dry_run_status, exit_status, load_options
from kdump_etl.cli.options import lake_option, notify_option
from kdump_etl.durations import duration_s
from kdump_etl.errors import KdumpError
from kdump_etl.lake.address import absolute
from kdump_etl.options import SETTLE_S, LoadOptions
from kdump_etl.wording import terminal_text

if TYPE_CHECKING:
    from kdump_etl.load.result import RunResult


@click.command("nightly", cls=LoadCommand)
@click.argument("drop", type=click.Path(exists=True, file_okay=False, path_type=Path))
@lake_option
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the report.  [default: report.html in the lake]",
)
@click.option("--cron", metavar="EXPR", help="Keep running, and load on this schedule. Needs a Prefect server.")
@click.option("--cron-tz", metavar="ZONE", help="Time zone of --cron.  [default: --tz, else UTC]")
@click.option("--dask", metavar="ADDRESS", help="Load on a Dask cluster. ADDRESS is its scheduler.")
@notify_option
@click.option(
    "--settle",
    type=duration_s,
    default=f"{SETTLE_S:g}s",
    show_default=True,
    metavar="TIME",
    help="Load a run only if its files have not changed for this long.",
)
@load_options
def command(cron: str | None, cron_tz: str | None, dry_run: bool, strict: bool, **arguments: Any) -> int:
    """Load the new runs in DROP, print the verdict, and write the report.

    \b
    Examples:
      kdump nightly data/nightlies
      kdump nightly /srv/ci/drop --cron "0 7 * * *" --cron-tz Asia/Shanghai

    DROP is the folder where your CI puts its output. Each folder, archive or recognised file in it is one run. If a
    loaded run gets more files, they are added.

    The work is a Prefect flow. It uses your server at PREFECT_API_URL. If you have none, it starts a temporary server
    when there is something to load.

    A bad verdict does not change the exit status. To fail CI, run `kdump check` afterwards.
    """
    from kdump_etl.lake.layout import Layout

    options = LoadOptions.among(arguments)
    if cron is None and cron_tz:
        raise click.UsageError("--cron-tz needs --cron")
    if cron is not None and (dry_run or strict or options.replace):
        raise click.UsageError("--cron cannot be combined with --dry-run, --strict or --replace")
    drop, lake = arguments["drop"], arguments["lake"]
    if dry_run:
        from kdump_etl.intake.runs import runs_of
        from kdump_etl.load.entries import entries_of

        entries, _ = entries_of(drop, Layout(lake).root)
        return dry_run_status(runs_of(entries, run_pattern=arguments["run_pattern"]), lake, options)
    if Layout(lake).store.is_remote:
        Layout.create(lake)  # What is wrong with the bucket is told before Prefect starts.
    arguments |= _without_secrets(arguments["notify"], options)
    if cron is not None:
        from kdump_etl.pipelines.schedule import serve

        parameters = {
            name: str(value.absolute()) if isinstance(value, Path) else value for name, value in arguments.items()
        }
        serve(cron, cron_tz or arguments["tz"] or "UTC", parameters | {"lake": absolute(lake)})
        return 0
    # Prefect's logs still reach its server. The terminal gets our lines instead.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    results, was_delivered = _one_pass(arguments)
    return exit_status(results, lake, strict=strict) or (0 if was_delivered else 2)


def _without_secrets(notify: tuple[str, ...], options: LoadOptions) -> dict[str, str | None]:
    """Prefect stores a flow's arguments, so a URL reaches the flow in the environment."""
    from kdump_etl.output.notify.targets import is_block_name
    from kdump_etl.pipelines.notifying import VARIABLE

    are_blocks = all(map(is_block_name, notify))
    if not are_blocks:
        os.environ[VARIABLE] = "\n".join(notify)
    links = {name: options.facts.get(name) for name in ("url", "repository")}
    return {"notify": "\n".join(notify) if notify and are_blocks else None, **links}


def _one_pass(arguments: dict[str, Any]) -> tuple[list["RunResult"], bool]:
    """The results, and whether every notification was delivered."""
    from kdump_etl.load.progress import listen
    from kdump_etl.output.progress import ShownProgress
    from kdump_etl.pipelines.notifying import NotDeliveredError
    from kdump_etl.pipelines.passes import run_pass

    try:
        with ShownProgress("starting") as progress:
            listen(progress)
            run_pass(arguments)
    except NotDeliveredError as error:
        click.echo(terminal_text(f"kdump: {error}"), err=True)
        return progress.results, False
    except KdumpError:
        if not any(result.error for result in progress.results):  # Those were told as they happened.
            raise
    finally:
        if progress.conclusion:
            click.echo(progress.conclusion)
    return progress.results, True
