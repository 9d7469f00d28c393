"""`kdump export npy`."""

from pathlib import Path

import click

from kdump_etl.cli.diff import tensor_filters
from kdump_etl.cli.options import lake_option


@click.command("npy")
@click.argument("arguments", nargs=-1, required=True, metavar="[RUN | TENSOR_ID | PATH] OUT")
@tensor_filters
@click.option(
    "--float32", "widen", is_flag=True, help="Write types that NumPy does not have as float32. No value changes."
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
    """Write tensors as .npy files, bit for bit.

    \b
    Examples:
      kdump export npy 2026-03-02 arrays/ --case resnet --op layer3/conv1
      kdump export npy dump_folder/ arrays/ --float32

    It exports the tensors of a RUN, one TENSOR_ID, or the tensors in a PATH. A PATH needs no lake. The default is the
    latest run. Each array has the tensor's logical shape, without padding.

    OUT is a folder. The files in it are named by job, case and tensor key. For one tensor, OUT can be an .npy file. The
    command prints the path of each file.

    NumPy has no bfloat16. So kdump writes the bits of each element as an unsigned integer, and puts the type in the
    file's name. Read x.bfloat16.npy with np.load(...).view(ml_dtypes.bfloat16). Other types that NumPy does not have
    work in the same way. An unknown type is written as bytes.
    """
    from kdump_etl.answers.comparison.diff import Filters
    from kdump_etl.output.exports.npy import export
    from kdump_etl.wording import terminal_text

    if len(arguments) > 2:
        raise click.UsageError("give the output OUT last; before it you can give one run, tensor id or path")
    what = arguments[0] if len(arguments) == 2 else None
    paths, left_out = export(what, Path(arguments[-1]), lake, Filters(case, op, key, job), widen=widen)
    click.echo("\n".join(terminal_text(str(path)) for path in paths))
    if left_out:
        click.echo(f"kdump: {left_out:,} more tensors have only statistics, and no values to write", err=True)
