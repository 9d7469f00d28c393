"""Loading kernel dumps and operator dumps, beside the vendor's tools."""

import sys
from itertools import product
from pathlib import Path

import click
from rich.filesize import decimal

from benchmarks import inputs_kernel, inputs_operator
from benchmarks.bench import GB, MB, Bench, Rows, beside, beside_a_tenth
from benchmarks.measure import Cost


def _msaccucmp(bench: Bench, *arguments: str | Path) -> Cost | None:
    if bench.msaccucmp is None:
        return None
    return bench.peer([sys.executable, bench.msaccucmp / "msaccucmp.py", *arguments, "-out", bench.folder / "out"])


def _kernel_parser(bench: Bench, run: Path) -> Cost | None:
    if bench.kernel_parser is None:
        return None
    return bench.peer(
        [sys.executable, "-m", "show_kernel_debug_data", run, bench.folder / "out"],
        PYTHONPATH=str(bench.kernel_parser),
        ASCEND_HOME_PATH=str(bench.fresh("empty")),
    )


def _dump_folder(run: Path) -> Path:
    return next(path for path in run.rglob("*") if path.is_file()).parent


def kernel_dumps(bench: Bench) -> Rows:
    size = bench.scaled(256 * MB)
    for kind, write in (("tensor", inputs_kernel.write_tensor_heavy), ("print", inputs_kernel.write_print_heavy)):
        write(run := bench.fresh("run"), size, 1)
        work = f"{decimal(size)} of kernel dumps, {kind}-heavy"
        yield beside(work, bench.ingest(run), "`show_kernel_debug_data`", _kernel_parser(bench, run))


def small_kernel_dumps(bench: Bench) -> Rows:
    count = bench.scaled(5000)
    for container, mix in product(("fifo", "legacy"), inputs_kernel.MIXES):
        inputs_kernel.write_small_dumps(run := bench.fresh("run"), count, 1, mix=mix, container=container)
        yield bench.ingest_beside_release(f"{count:,} kernel dumps of 20 KB: {container}, {mix}", run)


def large_dumps(bench: Bench) -> Rows:
    size, base, changed = bench.scaled(GB), bench.fresh("base"), bench.fresh("changed")
    inputs_operator.write_float16_dumps(base, size, 1)
    ours = bench.ingest(base)
    zstd = bench.peer(["zstd", "-1", "-q", "-r", base, "--output-dir-flat", bench.folder / "out"])
    result = f"{ours.seconds / zstd.seconds:.2f} times its time"
    yield f"{decimal(size)} of float16 dumps", ours, f"`zstd -1`: {zstd}", result
    inputs_operator.write_float16_dumps(changed, size, 1, changed_fraction=0.1)
    bench.ours.run("ingest", changed)
    ours = bench.ask("diff", "base", "changed")
    peer = _msaccucmp(bench, "compare", "-m", _dump_folder(changed), "-g", _dump_folder(base))
    yield beside("`kdump diff` of two such runs, a tenth changed", ours, "`msaccucmp compare`", peer)


def small_dumps(bench: Bench) -> Rows:
    count = bench.scaled(20_000)
    inputs_operator.write_small_dumps(run := bench.fresh("run"), count, 1)
    work, ours = f"{count:,} dumps of 4 KB", bench.ingest(run)
    yield beside(work, ours, "the release", bench.release.load(run, repeats=bench.repeats))
    peer = _msaccucmp(bench, "convert", "-d", _dump_folder(run))
    if peer and (arrays := len(list((bench.folder / "out").glob("*.npy")))) != 2 * count:
        raise click.ClickException(f"msaccucmp wrote {arrays:,} arrays, but the dumps hold {2 * count:,}")
    yield beside(work, ours, "`msaccucmp convert`", peer)


def dump_growth(bench: Bench) -> Rows:
    """Ten times the input."""

    def one_file(run: Path, size: int, seed: int) -> None:
        inputs_kernel.write_tensor_heavy(run, size, seed, cores=1)

    for work, write, usual in (
        ("One kernel dump of {:,} bytes", one_file, 256 * MB),
        ("{:,} dumps of 4 KB", inputs_operator.write_small_dumps, 20_000),
    ):
        loads = []
        for amount in (bench.scaled(usual), 10 * bench.scaled(usual)):
            write(run := bench.fresh("run"), amount, 1)
            loads.append(bench.ingest(run))
        yield beside_a_tenth(work.format(amount), loads[1], loads[0])


COMPARISONS = (kernel_dumps, small_kernel_dumps, large_dumps, small_dumps, dump_growth)
