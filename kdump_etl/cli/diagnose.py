"""`kdump diagnose`."""

import json
from collections.abc import Iterable
from typing import Any

import click

from kdump_etl.cli.options import lake_option
from kdump_etl.errors import KdumpError

_COLUMNS = (
    *("run_id", "case_name", "fault_id", "signature", "kind", "cause", "next_step"),
    *("kernel_name", "device_id", "stream_id", "task_id", "pc_offset", "is_first", "is_stale"),
    *("job", "failure_id", "code", "is_root"),
)


@click.command("diagnose")
@click.argument("names", metavar="[RUN | PATH... | -]", nargs=-1)
@lake_option
@click.option("--fault", metavar="ID", help="Show only the fault or failure with this id, or all with this signature.")
@click.option("--case", metavar="NAME", help="Only this case.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "text", "markdown", "md", "json", "csv"], case_sensitive=False),
    default="text",
    metavar="[text|markdown|json|csv]",
    show_default=True,
    help="JSON has one object for each fault or root failure. CSV has their main fields. With both, remarks on "
    "harmless errors and old faults go to standard error.",
)
def command(names: tuple[str, ...], lake: str, fault: str | None, case: str | None, output_format: str) -> None:
    """Explain each failure, and say what to try next.

    \b
    Examples:
      kdump diagnose                                         # the latest run in the lake
      kdump diagnose job.log ~/ascend/log --format markdown  # files; no lake is needed
      pbpaste | kdump diagnose -                             # pasted text

    It shows the likely cause, the evidence, and the failures that followed from it. For a RUN in the lake, it also
    shows the history of each failure.

    A PATH is a log, a console, a folder or an archive. Several paths are read as one run.
    """
    from kdump_etl.answers.diagnosis.causes import causes_of
    from kdump_etl.answers.diagnosis.inputs import open_subject
    from kdump_etl.answers.diagnosis.model import explain, whole_records
    from kdump_etl.answers.diagnosis.ranks import failed_launches
    from kdump_etl.output.diagnosis.rendering import to_markdown, to_text
    from kdump_etl.output.escaping import markdown_text
    from kdump_etl.output.rows import print_rows
    from kdump_etl.wording import terminal_text

    with open_subject(names, lake, fault) as subject:
        found = explain(subject.session, subject.run_id, with_history=subject.in_lake)
        if fault is not None:
            found = [one for one in found if fault in one.ids]
        if case is not None:
            found = [one for one in found if case in one.case_names]
        launches = failed_launches(subject.session, subject.run_id)
        if fault is not None or case is not None:
            ids = {name for one in found for name in one.ids}
            launches = [launch for launch in launches if ids & launch.failure_ids]
        is_whole = fault is None and case is None
        causes = causes_of(subject.session, subject.run_id) if is_whole and len(found) > 1 else []
        if not found and (fault is not None or case is not None):
            wanted = " and ".join(repr(text) for text in (fault, case) if text is not None)
            raise KdumpError(
                f"no failure of {subject.run_id} matches {wanted}; leave out --fault and --case to see all"
            )
        nothing = "" if found else subject.nothing_found()
        damage, doubt = subject.damage(), subject.doubt()

        if output_format in ("json", "csv"):
            verdicts = {failure_id: launch.verdict for launch in launches for failure_id in launch.failure_ids}
            blaming = whole_records([one for one in found if not one.is_remark])
            records = (record | {"rank_verdict": verdicts.get(record["failure_id"])} for record in blaming)
            if output_format == "json":
                _print_json(records)
            else:
                print_rows(_COLUMNS, ([record.get(name) for name in _COLUMNS] for record in records), "csv")
            if remarks := to_text([one for one in found if one.is_remark]) or terminal_text(nothing):
                click.echo(remarks, err=True)
        elif output_format in ("markdown", "md"):
            click.echo(to_markdown(found, launches, causes) or markdown_text(nothing))
        else:
            click.echo(to_text(found, launches, causes) or terminal_text(nothing))
    if doubt:
        click.echo(terminal_text(doubt), err=output_format in ("json", "csv"))
    for line in damage:
        click.echo(f"damaged input: {terminal_text(line)}", err=True)


def _print_json(records: Iterable[dict[str, Any]]) -> None:
    """One at a time, since a storm's do not fit in memory together."""
    click.echo("[", nl=False)
    for number, record in enumerate(records):
        click.echo(",\n" * bool(number) + json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False), nl=False)
    click.echo("]")
