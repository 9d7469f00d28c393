"""`kdump diff`."""

from collections.abc import Callable

import click

from kdump_etl.cli.options import format_option, lake_option


def tensor_filters(command: Callable[..., None]) -> Callable[..., None]:
    """The options that make a `Filters`."""
    case = click.option("--case", metavar="NAME", help="Only this case; may be a glob pattern.")
    op = click.option("--op", metavar="NAME", help="Only operators of this name or type; may be a glob pattern.")
    key = click.option("--key", metavar="KEY", help="Only tensors with this tensor_key, such as '*block0/desc5#*'.")
    return case(op(key(command)))


@click.command("diff", short_help="Compare the tensors or profiles of two runs, folders or files.")
@click.argument("run_a")
@click.argument("run_b")
@click.option("--kernels", is_flag=True, help="Compare profiles instead: which kernels added time, and why.")
@tensor_filters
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
    case: str | None,
    op: str | None,
    key: str | None,
    dtype: str | None,
    shape: str | None,
    limit: int | None,
    output_format: str,
    lake: str,
) -> None:
    """Compare the tensors of RUN_B with those of the reference RUN_A, with the first divergence on top.

    They are two runs of the lake, or two folders, archives or files, which need no lake. A dump can be compared with
    its golden: .npy, numbers in a .txt, or a bare .bin with --dtype. The golden is the reference in either order.

    CSV and JSON give every row and column of `tensor_diff`, or with --kernels of `kernel_diff`. The exit status is 0
    whether or not they differ.

    \b
    kdump diff 2026-03-01 2026-03-02 --case resnet --op 'layer3/*'
    kdump diff good_dumps/ bad_dumps/ --format csv
    kdump diff --kernels profile_before/ profile_after/
    kdump diff golden.bin Add.add.4.2.1767225600000000 --dtype float16 --shape 8,2048
    """
    if kernels:
        from kdump_etl.cli.diff_kernels import diff_kernels

        if key or dtype or shape:
            raise click.UsageError("--key, --dtype and --shape describe tensors, and do not go with --kernels")
        diff_kernels(run_a, run_b, lake, case=case, op=op, limit=limit, output_format=output_format)
        return
    from kdump_etl.answers.comparison.diff import Filters, compare
    from kdump_etl.answers.comparison.sides import opened, warn_of_damage
    from kdump_etl.output.comparison import print_comparison
    from kdump_etl.output.rows import print_relation

    with opened(run_a, run_b, lake, dtype, shape) as (session, sides):
        warn_of_damage(session, {sides.run_a: sides.name_a, sides.run_b: sides.name_b})
        rows = compare(session, sides, Filters(case, op, key))
        if output_format == "table":
            print_comparison(session, sides, rows, 20 if limit is None else limit)
        else:
            print_relation(rows.limit(limit) if limit else rows, output_format)
