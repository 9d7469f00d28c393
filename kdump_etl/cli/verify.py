"""`kdump verify`."""

import click

from kdump_etl.cli.options import format_option, lake_option


@click.command("verify")
@lake_option
@format_option
def command(lake: str, output_format: str) -> int:
    """Check that no file of the lake is damaged.

    \b
    Example:
      kdump verify --lake /srv/lake

    It compares each stored file with the size and checksum that were recorded for it. It exits with 1 if a file is
    damaged or missing.
    """
    from kdump_etl.lake.layout import Layout
    from kdump_etl.lake.verify import verify
    from kdump_etl.output.rows import print_rows
    from kdump_etl.wording import counted

    found = verify(Layout.existing(lake))
    if found.damaged or output_format != "table":
        print_rows(("run_id", "damage"), [(item.run_id, item.message) for item in found.damaged], output_format)
    summary = f"{counted(found.run_count, 'run')}, {counted(found.file_count, 'file')}: {len(found.damaged)} damaged."
    if found.damaged:
        summary += (
            " Restore the damaged files from a backup, or load their runs again with --replace. Or delete those "
            "files, to keep the rest of their runs."
        )
    click.echo(summary, err=output_format != "table")
    return int(bool(found.damaged))
