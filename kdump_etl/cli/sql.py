"""`kdump sql`."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from kdump_etl.cli.options import format_option, lake_option
from kdump_etl.encoding import text_of
from kdump_etl.errors import KdumpError


class _SqlCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A query that opens with a comment is not an option."""
        return super().parse_args(ctx, [f" {arg}" if re.match(r"--[^=\s]*\s", arg) else arg for arg in args])


@click.command("sql", cls=_SqlCommand)
@click.argument("query", required=False)
@click.option(
    "-f", "--file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Read the query from it."
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write a .parquet, .csv or .json."
)
@lake_option
@format_option
def command(query: str | None, file: Path | None, output: Path | None, lake: str, output_format: str) -> None:
    """Query the lake with DuckDB SQL.

    The query is the argument, a file, or standard input. `kdump schema` lists what it can read.

    \b
    kdump sql "from faults"
    kdump sql "select * from tensors where nan_count > 0" -o bad.parquet
    """
    import duckdb

    from kdump_etl.derive.opening import open_session
    from kdump_etl.derive.reference import entry
    from kdump_etl.output.rows import print_relation

    written_as = output.suffix.lower().removeprefix(".") if output else None
    if written_as not in (None, "parquet", "csv", "json"):
        raise KdumpError(f"{output}: -o writes .parquet, .csv or .json")
    if output and not output.parent.is_dir():
        raise KdumpError(f"cannot write {output}: there is no folder {output.parent}")
    text = _query_text(query, file)
    try:
        result = open_session(lake).sql(text)
    except duckdb.CatalogException as error:
        # DuckDB suggests only among the views created so far.
        if unknown := re.search(r"Table with name (\S+) does not exist", str(error)):
            entry(unknown[1])
        raise
    if result is None:  # A statement such as COPY.
        if output:
            raise KdumpError(f"the query returns no rows to write to {output}")
    elif output is None or written_as is None:
        print_relation(result, output_format)
    else:
        # A query can fail after its first rows, and must then leave the file as it was.
        with TemporaryDirectory(prefix=".kdump-", dir=output.parent) as folder:
            draft = Path(folder, output.name).absolute()
            if written_as == "parquet":
                result.write_parquet(str(draft), compression="zstd")
            else:
                with draft.open("w", encoding="utf-8", newline="") as stream:
                    print_relation(result, written_as, stream)
            draft.replace(output)


def _query_text(query: str | None, file: Path | None) -> str:
    if file and query:
        raise KdumpError("give a query or -f, not both")
    if query is None or query == "-":
        content = file.read_bytes() if file else b"" if sys.stdin.isatty() and not query else sys.stdin.buffer.read()
        query = text_of(content)
    if not query.strip():
        raise KdumpError('there is no query; try kdump sql "from runs"')
    return query
