"""`kdump diff --kernels`."""

from kdump_etl.answers.kernel_diff import compare_kernels
from kdump_etl.output.kernel_diff import print_kernel_diff
from kdump_etl.output.rows import print_relation


def diff_kernels(
    run_a: str, run_b: str, lake: str, *, case: str | None, op: str | None, limit: int | None, output_format: str
) -> bool:
    """Print the comparison. Returns whether a kernel got slower or is new, or none could be compared."""
    with compare_kernels(run_a, run_b, lake, case=case, op=op) as diff:
        if output_format == "table":
            print_kernel_diff(diff, 20 if limit is None else limit)
        else:
            print_relation(diff.rows.limit(limit) if limit else diff.rows, output_format)
        statuses = {status for (status,) in diff.rows.filter("not is_communication").select("status").fetchall()}
        return not statuses or not statuses.isdisjoint(("slower", "new"))
