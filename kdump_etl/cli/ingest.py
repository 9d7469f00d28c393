"""`kdump ingest`."""

from pathlib import Path
from typing import Any

import click

from kdump_etl.cli.loading import LoadCommand, dry_run_status, exit_status, load_options
from kdump_etl.cli.options import NamedPath, lake_option
from kdump_etl.errors import KdumpError
from kdump_etl.options import LoadOptions


@click.command("ingest", cls=LoadCommand)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=NamedPath(path_type=Path, readable=False))
@lake_option
@click.option("--run-id", metavar="ID", help="Load all PATHs as parts of one run with this name.")
@load_options
def command(
    paths: tuple[Path, ...],
    lake: str,
    run_id: str | None,
    run_pattern: str | None,
    dry_run: bool,
    strict: bool,
    jobs: int | None,
    **flags: Any,
) -> int:
    """Load runs into the lake, without a verdict.

    \b
    Examples:
      kdump ingest artifacts/2026-01-31 --suite ops --branch main
      kdump ingest shard-1.zip shard-2.zip --run-id night-412

    Each PATH is a folder, a file or an archive. It becomes one run, with the same name. If you load a run again, only
    what is new is added. This command does not use Prefect.
    """
    from kdump_etl.intake.runs import runs_of
    from kdump_etl.lake.layout import Layout
    from kdump_etl.load.many import load_runs
    from kdump_etl.load.result import summary_line
    from kdump_etl.output.progress import ShownProgress

    options = LoadOptions.among(flags)
    missing = "; ".join(f"{path} does not exist" for path in paths if not path.exists())
    present = [path for path in paths if path.exists()]
    # A missing run does not stop the others, but half a run must not stand in for the whole.
    if missing and (not present or run_id is not None):
        raise KdumpError(missing)
    runs = runs_of(present, run_id=run_id, run_pattern=run_pattern)
    if dry_run:
        status = dry_run_status(runs, lake, options)
    else:
        with ShownProgress() as progress:
            results = load_runs(runs, Layout.create(lake), options, progress, jobs)
        if any(result.status != "failed" for result in results):
            click.echo(summary_line(results))
        status = exit_status(results, lake, strict=strict)
    if missing:
        raise KdumpError(missing)
    return status
