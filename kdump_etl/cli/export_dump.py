"""`kdump export dump`."""

import os
from pathlib import Path

import click


@click.command("dump", short_help="Write an operator dump from an .npy array.")
@click.argument("array", metavar="X.npy", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path())
@click.option("--op-name", metavar="NAME", help="The operator's name.  [default: from OUT's name, else from X's]")
@click.option("--op-type", metavar="TYPE", default="Data", show_default=True, help="Its type, for a name in a folder.")
@click.option(
    "--role",
    type=click.Choice(["input", "output"], case_sensitive=False),
    default="output",
    show_default=True,
    help="What the array is to the operator.",
)
@click.option("--layout", metavar="FORMAT", default="ND", show_default=True, help="Names the axes, such as NCHW.")
@click.option("--dtype", metavar="TYPE", help="Store it as this type, such as bfloat16, if no value changes.")
def command(
    array: Path, out: str, op_name: str | None, op_type: str, role: str, layout: str, dtype: str | None
) -> None:
    """Write an operator dump that holds the array of X.npy, and print its path.

    OUT is the file to write. If it is a folder, or ends in a slash, the dump gets a name there of the form
    TYPE.NAME.task.stream.time, which the vendor's tools need.

    For a type that .npy lacks, unsigned integers of its width are taken as its bits, as `export npy` writes them.
    Name the type with --dtype, or in the file's name, as in x.bfloat16.npy.

    \b
      kdump export dump golden.npy dumps/ --op-type Add --op-name layer1/add
    """
    from kdump_etl.output.exports.dump import export_dump

    if out.endswith(("/", os.sep)):
        Path(out).mkdir(parents=True, exist_ok=True)
    click.echo(export_dump(array, Path(out), op_name=op_name, op_type=op_type, role=role, layout=layout, dtype=dtype))
