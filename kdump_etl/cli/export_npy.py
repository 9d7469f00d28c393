"""`kdump export npy`."""

from pathlib import Path

import click

from kdump_etl.cli.diff import tensor_filters
from kdump_etl.cli.options import lake_option


@click.command("npy", short_help="Write tensors as .npy files, bit for bit.")
@click.argument("arguments", nargs=-1, required=True, metavar="[RUN | TENSOR_ID | PATH] OUT")
@tensor_filters
@click.option(
    "--float32", "widen", is_flag=True, help="Write types that NumPy lacks as float32, which holds them exactly."
)
@lake_option
def command(
    arguments: tuple[str, ...],
    job: str | None,
    case: str | None,
    op: str | None,
    key: str | None,
    widen: bool,
    lake: str,
) -> None:
    """Write tensors as .npy files in their logical shape, bit for bit, and print their paths.

    They are the tensors of a RUN (default: the latest), one TENSOR_ID, or those in a PATH, which needs no lake.
    OUT is a folder, where files are named by job, case and tensor key; for one tensor it may be a .npy file.

    A type that NumPy lacks is written as unsigned integers that hold its bits, one element each, and is named in the
    file name: read x.bfloat16.npy with np.load(...).view(ml_dtypes.bfloat16). An unknown type is written as bytes.

    \b
    kdump export npy 2026-03-02 arrays/ --case resnet --op layer3/conv1
    kdump export npy dump_folder/ arrays/ --float32
    """
    from kdump_etl.answers.comparison.diff import Filters
    from kdump_etl.output.exports.npy import export
    from kdump_etl.wording import terminal_text

    if len(arguments) > 2:
        raise click.UsageError("give one run, tensor id or path, then OUT")
    what = arguments[0] if len(arguments) == 2 else None
    paths, left_out = export(what, Path(arguments[-1]), lake, Filters(case, op, key, job), widen=widen)
    click.echo("\n".join(terminal_text(str(path)) for path in paths))
    if left_out:
        click.echo(f"kdump: {left_out:,} more tensors have only statistics, and no values to write", err=True)
