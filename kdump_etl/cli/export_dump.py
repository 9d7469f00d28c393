"""`kdump export dump`."""

import os
from pathlib import Path

import click


@click.command("dump")
@click.argument("array", metavar="X.npy", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path())
@click.option("--op-name", metavar="NAME", help="The operator's name.  [default: from the name of OUT, else of X.npy]")
@click.option(
    "--op-type",
    metavar="TYPE",
    default="Data",
    show_default=True,
    help="The operator's type. It is used in the file's name if OUT is a folder.",
)
@click.option(
    "--role",
    type=click.Choice(["input", "output"], case_sensitive=False),
    default="output",
    show_default=True,
    help="Whether the array is an input or an output of the operator.",
)
@click.option(
    "--layout", metavar="FORMAT", default="ND", show_default=True, help="The order of the axes, such as NCHW."
)
@click.option(
    "--dtype",
    metavar="TYPE",
    help="Store the array as this type, such as bfloat16. It is refused if a value would change.",
)
def command(
    array: Path, out: str, op_name: str | None, op_type: str, role: str, layout: str, dtype: str | None
) -> None:
    """Write an operator dump from an .npy array.

    \b
    Example:
      kdump export dump golden.npy dumps/ --op-type Add --op-name layer1/add

    OUT is the file to write, or a folder. A name that ends with a slash is a folder. In a folder, the dump is named
    TYPE.NAME.task.stream.time, because Huawei's tools need such a name. The command prints the path of the dump.

    An .npy file cannot hold some types, such as bfloat16. Save their bits as unsigned integers of the same width, as
    `kdump export npy` does. Then name the real type with --dtype, or in the file's name: x.bfloat16.npy.
    """
    from kdump_etl.output.exports.dump import export_dump

    if out.endswith(("/", os.sep)):
        Path(out).mkdir(parents=True, exist_ok=True)
    click.echo(export_dump(array, Path(out), op_name=op_name, op_type=op_type, role=role, layout=layout, dtype=dtype))
