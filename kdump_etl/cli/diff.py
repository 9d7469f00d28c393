"""`kdump diff`."""

import math
from collections.abc import Callable
from pathlib import Path

import click

from kdump_etl.cli.options import format_option, lake_option


def tensor_filters(command: Callable[..., object]) -> Callable[..., object]:
    """The options that make a `Filters`."""
    job = click.option("--job", metavar="NAME", help="Only this job; may be a glob pattern.")
    case = click.option("--case", metavar="NAME", help="Only this case; may be a glob pattern.")
    op = click.option("--op", metavar="NAME", help="Only operators of this name or type; may be a glob pattern.")
    key = click.option("--key", metavar="KEY", help="Only tensors with this tensor_key, such as '*block0/desc5#*'.")
    return job(case(op(key(command))))


def _tolerance(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not (math.isfinite(value) and value >= 0):
        raise click.BadParameter(f"{value} is not a number of 0 or more")
    return value


@click.command("diff", short_help="Compare the tensors or profiles of two runs, folders or files.")
@click.argument("run_a")
@click.argument("run_b")
@click.option("--kernels", is_flag=True, help="Compare profiles instead: which kernels added time, and why.")
@tensor_filters
@click.option("--rtol", type=float, callback=_tolerance, help="Relative tolerance of floats.  [default: by type]")
@click.option("--atol", type=float, callback=_tolerance, help="Absolute tolerance.  [default: by type]")
@click.option(
    "--map",
    "map_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Pair names that differ: msprobe's YAML, or a CSV of tested name and reference name.",
)
@click.option(
    "--exit-code", is_flag=True, help="Exit with 1 if a tensor differs, changed shape or is missing; or kernels slowed."
)
@click.option("--dtype", metavar="TYPE", help="Type of the values in a bare .bin or a .txt, such as float16.")
@click.option("--shape", metavar="SIZES", help="Their shape, such as 8,2048.  [default: flat]")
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
    """Compare the tensors of RUN_B with those of the reference RUN_A, with the likeliest culprit on top.

    They are two runs of the lake, or two folders, archives or files, which need no lake. A dump can be compared with
    its golden: .npy, .pt, .safetensors, numbers in a .txt, or a bare .bin with --dtype. The golden is the reference in
    either order. The tiles that a kernel dumped are each placed in a golden of the whole tensor.

    CSV and JSON give every row and column of `tensor_diff`, or with --kernels of `kernel_diff`. Without --exit-code,
    a difference exits with 0.

    \b
    kdump diff 2026-03-01 2026-03-02 --case resnet --op 'layer3/*'
    kdump diff good_dumps/ bad_dumps/ --format csv
    kdump diff --kernels profile_before/ profile_after/
    kdump diff gpu/ npu/ --map names.csv --rtol 0.01 --exit-code
    kdump diff golden.bin Add.add.4.2.1767225600000000 --dtype float16 --shape 8,2048
    """
    if kernels:
        from kdump_etl.cli.diff_kernels import diff_kernels

        if any(given is not None for given in (job, key, dtype, shape, rtol, atol, map_file)):
            raise click.UsageError("--job, --key, --dtype, --shape, --rtol, --atol and --map do not go with --kernels")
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
