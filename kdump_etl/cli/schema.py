"""`kdump schema`."""

import textwrap

import click

from kdump_etl.cli.options import format_option, lake_option


@click.command("schema")
@click.argument("name", required=False)
@lake_option
@format_option
def command(name: str | None, lake: object, output_format: str) -> None:
    """Explain the tables and views, or the columns of one.

    They are the same in every lake, so none is needed. `kdump schema problems` also explains each problem code.

    \b
    kdump schema faults
    """
    from kdump_etl.derive import reference
    from kdump_etl.output.rows import print_rows

    for_people = output_format == "table"
    if name is None:
        rows = [
            (item.name, item.kind, item.parameters, item.doc.partition(". ")[0] if for_people else item.doc)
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
