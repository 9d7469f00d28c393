"""`kdump diff`."""

import math
from collections.abc import Callable
from pathlib import Path

import click

from kdump_etl.cli.options import format_option, lake_option


def tensor_filters(command: Callable[..., object]) -> Callable[..., object]:
    """The options that make a `Filters`."""
    job = click.option("--job", metavar="NAME", help="Only this job. * stands for any text.")
    case = click.option("--case", metavar="NAME", help="Only this case. * stands for any text.")
    op = click.option("--op", metavar="NAME", help="Only operators with this name or type. * stands for any text.")
    key = click.option("--key", metavar="KEY", help="Only tensors with this tensor_key, such as '*block0/desc5#*'.")
    return job(case(op(key(command))))


def _tolerance(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not (math.isfinite(value) and value >= 0):
        raise click.BadParameter(f"{value} is not a number of 0 or more")
    return value


@click.command("diff")
@click.argument("run_a")
@click.argument("run_b")
@click.option("--kernels", is_flag=True, help="Compare profiles, not tensors. Shows which kernels added time, and why.")
@tensor_filters
@click.option(
    "--rtol", type=float, callback=_tolerance, help="Relative tolerance for floats.  [default: depends on the type]"
)
@click.option("--atol", type=float, callback=_tolerance, help="Absolute tolerance.  [default: depends on the type]")
@click.option(
    "--map",
    "map_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file that pairs tensors with different names. It is msprobe's YAML, or a CSV with the tested name "
    "first and the reference name second.",
)
@click.option(
    "--exit-code",
    is_flag=True,
    help="Exit with 1 if a tensor differs, has another shape or is missing. With --kernels: if a kernel is "
    "slower or new.",
)
@click.option("--dtype", metavar="TYPE", help="The type of the values in a raw .bin or a .txt, such as float16.")
@click.option("--shape", metavar="SIZES", help="The shape of those values, such as 8,2048.  [default: one dimension]")
@click.option(
    "--limit", type=click.IntRange(0), metavar="N", help="Rows to print; 0 for all.  [default: 20 in a table]"
)
@format_option
@lake_option
def command(
    run_a: str,
    run_b: str,
    kernels: bool,
    job: str | None,
    case: str | None,
    op: str | None,
    key: str | None,
    rtol: float | None,
    atol: float | None,
    map_file: Path | None,
    exit_code: bool,
    dtype: str | None,
    shape: str | None,
    limit: int | None,
    output_format: str,
    lake: str,
) -> int:
    """Compare the tensors or profiles of two runs, folders or files.

    \b
    Examples:
      kdump diff 2026-03-01 2026-03-02 --case resnet --op 'layer3/*'
      kdump diff good_dumps/ bad_dumps/ --format csv
      kdump diff --kernels profile_before/ profile_after/
      kdump diff gpu/ npu/ --map names.csv --rtol 0.01 --exit-code
      kdump diff golden.bin Add.add.4.2.1767225600000000 --dtype float16 --shape 8,2048

    RUN_A is the reference, and RUN_B is tested against it. They are two runs in the lake. They can also be two folders,
    archives or files, which need no lake. The operator that most likely caused the difference comes first.

    You can compare a dump with a golden, which is a file of expected values. A golden is an .npy, .pt or .safetensors
    file, numbers in a .txt, or a raw .bin with --dtype. It is always the reference, even if you name it second. If a
    kernel dumped a tensor in tiles, kdump finds the place of each tile in the golden.

    CSV and JSON give all rows and columns of `tensor_diff`, or of `kernel_diff` with --kernels. A difference gives exit
    status 0, unless you add --exit-code.
    """
    if kernels:
        from kdump_etl.cli.diff_kernels import diff_kernels

        if any(given is not None for given in (job, key, dtype, shape, rtol, atol, map_file)):
            raise click.UsageError(
                "--kernels cannot be used with --job, --key, --dtype, --shape, --rtol, --atol or --map"
            )
        is_slower = diff_kernels(run_a, run_b, lake, case=case, op=op, limit=limit, output_format=output_format)
        return int(exit_code and is_slower)
    from kdump_etl.answers.comparison.diff import Filters, Tolerance
    from kdump_etl.answers.comparison.map_file import read_map
    from kdump_etl.answers.comparison.sides import damaged_dump, opened, warn_of_damage
    from kdump_etl.errors import KdumpError
    from kdump_etl.output.differences import report_differences

    name_map = read_map(map_file) if map_file else None
    with opened(run_a, run_b, lake, dtype, shape) as (session, sides):
        warn_of_damage(session, {sides.run_a: sides.name_a, sides.run_b: sides.name_b})
        filters, tolerance = Filters(case, op, key, job), Tolerance(rtol, atol)
        differs = report_differences(session, sides, filters, tolerance, name_map, limit, output_format)
        if exit_code and not differs and (damaged := damaged_dump(session, sides, filters)):
            raise KdumpError(f"{damaged!r} is damaged, so --exit-code cannot say that the two agree")
    if exit_code and differs is None:
        raise KdumpError("nothing could be compared, so --exit-code cannot say that the two agree")
    return int(exit_code and bool(differs))
