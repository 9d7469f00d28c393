"""`kdump sql`."""

import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from kdump_etl.cli.options import format_option, lake_option
from kdump_etl.encoding import text_of
from kdump_etl.errors import KdumpError
from kdump_etl.wording import terminal_text

if TYPE_CHECKING:
    import duckdb


class _SqlCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A query that opens with a comment is not an option."""
        return super().parse_args(ctx, [f" {arg}" if re.match(r"--[^=\s]*\s", arg) else arg for arg in args])


@click.command("sql", cls=_SqlCommand)
@click.argument("query", required=False)
@click.option(
    "-f", "--file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Read the query from this file."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the rows to this .parquet, .csv or .json file.",
)
@lake_option
@format_option
def command(query: str | None, file: Path | None, output: Path | None, lake: str, output_format: str) -> None:
    """Query the lake with DuckDB SQL.

    \b
    Examples:
      kdump sql "from faults"
      kdump sql "select * from tensors where nan_count > 0" -o bad.parquet
      kdump sql -f morning.sql

    Give the query as QUERY, in a file, or on standard input. `kdump schema` lists the tables and views.
    """
    from kdump_etl.derive.json_values import json_rows
    from kdump_etl.derive.opening import open_session
    from kdump_etl.derive.typed_queries import plan_of, typed_query
    from kdump_etl.output.rows import print_rows

    written_as = output.suffix.lower().removeprefix(".") if output else None
    if written_as not in (None, "parquet", "csv", "json"):
        raise KdumpError(f"{output}: -o writes .parquet, .csv or .json")
    if output and not output.parent.is_dir():
        raise KdumpError(f"cannot write {output}: there is no folder {output.parent}")
    text = _query_text(query, file)
    session = open_session(lake)
    result = typed_query(session, text)
    if result is None:  # A statement such as COPY.
        if output:
            raise KdumpError(f"the query returns no rows to write to {output}")
    elif output is None and output_format == "table" and (plan := plan_of(result)):
        click.echo("\n".join(map(terminal_text, plan.splitlines())))
    elif output is None or written_as is None:
        print_rows(result.columns, session.within_memory(lambda: _begun(json_rows(result))), output_format)
    else:
        # A query can fail after its first rows, and must then leave the file as it was.
        with TemporaryDirectory(prefix=".kdump-", dir=output.parent) as folder:
            draft = Path(folder, output.name).absolute()
            session.within_memory(lambda: _write(result, written_as, draft))
            draft.replace(output)


def _begun(rows: Iterator[list[Any]]) -> Iterator[list[Any]]:
    """A query needs its memory before its first row, while it can still be tried again."""
    return chain(list(islice(rows, 1)), rows)


def _write(result: "duckdb.DuckDBPyRelation", written_as: str, path: Path) -> None:
    from kdump_etl.output.rows import print_relation

    if written_as == "parquet":
        result.write_parquet(str(path), compression="zstd")
    else:
        with path.open("w", encoding="utf-8", newline="") as stream:
            print_relation(result, written_as, stream)


def _query_text(query: str | None, file: Path | None) -> str:
    if file and query:
        raise KdumpError("give a query or -f, not both")
    if query is None or query == "-":
        content = file.read_bytes() if file else b"" if sys.stdin.isatty() and not query else sys.stdin.buffer.read()
        query = text_of(content)
    if not query.strip():
        raise KdumpError('there is no query; try kdump sql "from runs"')
    return query
