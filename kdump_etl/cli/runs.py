"""`kdump runs` and `kdump runs set`."""

from typing import Any

import click
from click.core import ParameterSource

from kdump_etl.cli.loading import fact_options
from kdump_etl.cli.options import format_option, lake_option

_LISTING = """
from (
    select runs.* exclude (labels, series, detected, pruned, tz, url, repository),
        count(file_id) as files,
        count(*) filter (status = 'skipped') as skipped,
        count(*) filter (status in ('partial', 'failed')) as damaged,
        any_value(labels) as labels
    from runs left join files using (run_id)
    group by all
)
order by started_at nulls first, internal.name_order(run_id)
"""


@click.group("runs", invoke_without_command=True)
@lake_option
@format_option
@click.pass_context
def command(context: click.Context, lake: str, output_format: str) -> None:
    """List the loaded runs, or correct their facts.

    \b
    Example:
      kdump runs --format json

    The oldest run comes first.
    """
    if context.invoked_subcommand is None:
        from kdump_etl.derive.opening import open_session
        from kdump_etl.output.rows import print_relation

        print_relation(open_session(lake).sql(_LISTING), output_format)


@command.command("set")
@click.argument("run_ids", metavar="RUN...", nargs=-1, required=True)
@lake_option
@fact_options
@click.option("--job-pattern", metavar="REGEX", help="Rename the jobs with this rule. See `kdump ingest --help`.")
@click.option("--case-pattern", metavar="REGEX", help="Rename the cases with this rule.")
@click.pass_context
def set_facts(
    context: click.Context, /, run_ids: tuple[str, ...], lake: str, labels: dict[str, str], **flags: Any
) -> None:
    """Correct the facts of loaded runs, such as their branch.

    \b
    Examples:
      kdump runs set night-412 --branch main --label board=rack7
      kdump runs set night-412 --branch ""

    An empty value removes a fact or a pattern. The run's input files are not needed.
    """
    from kdump_etl import facts
    from kdump_etl.lake.layout import Layout
    from kdump_etl.lake.run_row import correct_facts
    from kdump_etl.load.placing import correct_places
    from kdump_etl.options import LoadOptions

    if context.parent and context.parent.get_parameter_source("lake") is ParameterSource.COMMANDLINE:
        lake = context.parent.params["lake"]
    patterns = {name: text or None for name in ("job_pattern", "case_pattern") if (text := flags.pop(name)) is not None}
    LoadOptions(job_pattern=patterns.get("job_pattern"), case_pattern=patterns.get("case_pattern"))  # Checks them.
    given = flags | {facts.LABEL + key: value for key, value in labels.items()}
    corrections = {name: facts.checked(name, value) for name, value in given.items() if value is not None}
    if not corrections and not patterns:
        raise click.UsageError("name a fact to set, such as --branch main")
    layout = Layout.existing(lake)
    if patterns:
        correct_places(layout, list(run_ids), patterns)
    if corrections:
        correct_facts(layout, run_ids, corrections)
    click.echo(f"set {', '.join([*corrections, *patterns])} of {', '.join(run_ids)}", err=True)
