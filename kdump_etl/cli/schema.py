"""`kdump schema`."""

import textwrap

import click

from kdump_etl.cli.options import format_option, lake_option


@click.command("schema")
@click.argument("name", required=False)
@lake_option
@format_option
def command(name: str | None, lake: object, output_format: str) -> None:
    """Explain the tables and views, and their columns.

    \b
    Examples:
      kdump schema             # list all tables and views
      kdump schema faults      # the columns of one
      kdump schema problems    # also explains each problem code
      kdump schema settings    # the thresholds, and their defaults

    Every lake has the same tables and views, so no lake is needed.
    """
    from kdump_etl.derive import reference
    from kdump_etl.output.rows import print_rows

    for_people = output_format == "table"
    if name is None:
        rows = [
            (item.name, item.kind, item.parameters, item.summary if for_people else item.doc)
            for item in reference.entries().values()
        ]
        if for_people:
            print_rows(("name", "kind", "doc"), [(n + given, kind, doc) for n, kind, given, doc in rows], output_format)
        else:
            print_rows(("name", "kind", "parameters", "doc"), rows, output_format)
        return
    item = reference.entry(name)
    if for_people:
        click.echo(textwrap.fill(f"{item.name}{item.parameters}: {item.doc}", 110) + "\n")
    print_rows(("name", "type", "doc"), reference.columns(item), output_format)
    if for_people and item.name == "problems":
        click.echo()
        codes = [(problem.code, problem.severity, problem.doc) for problem in reference.problem_codes()]
        print_rows(("code", "severity", "doc"), codes, output_format)
