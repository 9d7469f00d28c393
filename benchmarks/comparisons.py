"""The work that is timed. Each comparison writes its inputs, and yields rows of the table."""

import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rich.filesize import decimal

from benchmarks import inputs_kernel, inputs_logs, inputs_operator, inputs_profiles
from benchmarks.measure import Command, Cost, kdump, measure
from synth.history import write_history

Rows = Iterator[tuple[object, object, object, object]]
MB, GB = 10**6, 10**9

# msaicerr runs one search over all logs for each thing that it wants to know. These are such things.
_SEARCHES = (
    *(r"\[ERROR\]", r"there is an? [a-z ]+ error", "The extend info", "fault kernel_name", "kernel execute failed"),
    *("DevMalloc: ", "DevFree: ", r"\[IMAS\]", r"\[ZCPY\]", r"AIC_INFO\] node_name", r"AIC_INFO\] (in|out)put:"),
    *("dev_func:", "tiling_key:", "tiling_data:", "block_dim:", "workspace_bytes", "args.*before execute"),
    *("args.*after execute", "dump exception to file", r"\[Dump\]\[Exception\]", "BuildSingleOp", r"module\["),
    *("ToCommandBody.*funcAddr", "devmm.*va=", "dha status 1", "AtomicLaunchKernelWithFlag", "ErrCode=[0-9]+"),
    *("exception_print", "tilingKey = [0-9]+", "D2H failed|maybe invalid"),
)


@dataclass(frozen=True)
class Bench:
    folder: Path
    scale: float
    repeats: int
    kernel_parser: Path | None
    msaccucmp: Path | None

    @property
    def lake(self) -> Path:
        return self.folder / "lake"

    def scaled(self, amount: float) -> int:
        return max(1, round(amount * self.scale))

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / name).mkdir()
        return self.folder / name

    def ingest(self, *paths: Path) -> Cost:
        """Into an empty lake. A run that is damaged or not recognised would be no measure, so that is checked."""
        cost = measure(
            kdump("ingest", *paths, "--lake", self.lake), repeats=self.repeats, before=lambda: self.fresh("lake")
        )
        unread = "select error(source || ' is ' || status) from files where status <> 'ok'"
        measure(kdump("sql", unread, "--lake", self.lake))
        return cost

    def ours(self, *arguments: str | Path) -> Cost:
        return measure(kdump(*arguments, "--lake", self.lake), repeats=self.repeats)

    def peer(self, command: Command, **env: str) -> Cost:
        return measure(command, repeats=self.repeats, before=lambda: self.fresh("out"), env=env)

    def run_msaccucmp(self, *arguments: str | Path) -> Cost | None:
        if self.msaccucmp is None:
            return None
        return self.peer([sys.executable, self.msaccucmp / "msaccucmp.py", *arguments, "-out", self.folder / "out"])

    def run_kernel_parser(self, run: Path) -> Cost | None:
        if self.kernel_parser is None:
            return None
        return self.peer(
            [sys.executable, "-m", "show_kernel_debug_data", run, self.folder / "out"],
            PYTHONPATH=str(self.kernel_parser),
            ASCEND_HOME_PATH=str(self.fresh("empty")),
        )


def _beside(name: str, peer: Cost | None, ours: Cost) -> tuple[str, str]:
    if peer is None:
        return f"`{name}` not given", ""
    return f"`{name}`: {peer}", f"{peer.seconds / ours.seconds:.1f} times as fast"


def kernel_dumps(bench: Bench) -> Rows:
    size = bench.scaled(256 * MB)
    for kind, write in (("tensor", inputs_kernel.write_tensor_heavy), ("print", inputs_kernel.write_print_heavy)):
        write(run := bench.fresh("run"), size, 1)
        ours, peer = bench.ingest(run), bench.run_kernel_parser(run)
        yield f"{decimal(size)} of kernel dumps, {kind}-heavy", ours, *_beside("show_kernel_debug_data", peer, ours)


def large_dumps(bench: Bench) -> Rows:
    size, base, changed = bench.scaled(GB), bench.fresh("base"), bench.fresh("changed")
    inputs_operator.write_float16_dumps(base, size, 1)
    ours, zstd = (
        bench.ingest(base),
        bench.peer(["zstd", "-1", "-q", "-r", base, "--output-dir-flat", bench.folder / "out"]),
    )
    yield (
        f"{decimal(size)} of float16 dumps",
        ours,
        f"`zstd -1`: {zstd}",
        f"{ours.seconds / zstd.seconds:.2f} times its time",
    )
    inputs_operator.write_float16_dumps(changed, size, 1, changed_fraction=0.1)
    measure(kdump("ingest", changed, "--lake", bench.lake))
    ours = bench.ours("diff", "base", "changed")
    peer = bench.run_msaccucmp("compare", "-m", _dump_folder(changed), "-g", _dump_folder(base))
    yield "`kdump diff` of two such runs, a tenth changed", ours, *_beside("msaccucmp compare", peer, ours)


def small_dumps(bench: Bench) -> Rows:
    count = bench.scaled(20_000)
    inputs_operator.write_small_dumps(run := bench.fresh("run"), count, 1)
    ours, peer = bench.ingest(run), bench.run_msaccucmp("convert", "-d", _dump_folder(run))
    yield f"{count:,} dumps of 4 KB", ours, *_beside("msaccucmp convert", peer, ours)


def _dump_folder(run: Path) -> Path:
    return next(path for path in run.rglob("*") if path.is_file()).parent


def logs(bench: Bench) -> Rows:
    size = bench.scaled(GB)
    inputs_logs.write_info_logs(run := bench.fresh("run"), size, 1)
    ours = bench.ingest(run)
    passes = 'folder=$1; shift; for pattern; do grep -rnaE -- "$pattern" "$folder"; done'
    peer, result = _beside("grep -E", bench.peer(["sh", "-c", passes, "sh", run, *_SEARCHES]), ours)
    yield (
        f"{decimal(size)} of INFO logs",
        ours,
        f"{len(_SEARCHES)} x {peer}",
        f"{result}, {size / ours.seconds / MB:.0f} MB/s",
    )


def profiles(bench: Bench) -> Rows:
    count = bench.scaled(1_000_000)
    cost = bench.ingest(inputs_profiles.one_large_profile(bench.fresh("run"), count))
    yield f"A profile of {count:,} launches in 46 columns", cost, "", f"{count / cost.seconds:,.0f} launches/s"
    yield "`kdump diff --kernels` of it with itself", bench.ours("diff", "--kernels", "run", "run"), "", ""


def year(bench: Bench) -> Rows:
    write_history(drop := bench.fresh("drop"), nights=bench.scaled(400), cases=100)  # Some nights have no run.
    runs = sorted(drop.iterdir())[: bench.scaled(365)]
    tenth, first = bench.ingest(*runs[: max(1, len(runs) // 10)]), bench.ingest(*runs)
    yield f"{len(runs)} runs of 100 cases", first, f"a tenth of them: {tenth}", _growth(first, tenth)
    again, start_up = bench.ours("ingest", *runs), bench.ours("ingest", runs[0])
    share = (again.seconds - start_up.seconds) / (first.seconds - start_up.seconds)
    yield "A second pass over them", again, f"start-up: {start_up.seconds:.2f} s", f"{share:.1%} of the first"
    yield '`kdump sql "from runs"` on them', bench.ours("sql", "from runs"), "", ""
    yield "`kdump check` on them", bench.ours("check"), "", ""


def _growth(large: Cost, small: Cost) -> str:
    return f"{large.seconds / small.seconds:.1f} times the time"


def growth(bench: Bench) -> Rows:
    """Ten times the input."""

    def one_file(run: Path, size: int, seed: int) -> None:
        inputs_kernel.write_tensor_heavy(run, size, seed, cores=1)

    for work, write, usual in (
        ("One kernel dump of {:,} bytes", one_file, 256 * MB),
        ("{:,} dumps of 4 KB", inputs_operator.write_small_dumps, 20_000),
        ("A log of {:,} allocations", inputs_logs.write_allocations, 200_000),
    ):
        loads, queries = [], []
        for amount in (bench.scaled(usual), 10 * bench.scaled(usual)):
            write(run := bench.fresh("run"), amount, 1)
            loads.append(bench.ingest(run))
            if write is inputs_logs.write_allocations:
                queries.append(bench.ours("sql", "from memory_peaks"))
        yield work.format(amount), loads[1], f"a tenth of it: {loads[0]}", _growth(loads[1], loads[0])
        if queries:
            yield "`memory_peaks` of it", queries[1], f"a tenth of it: {queries[0]}", _growth(queries[1], queries[0])


COMPARISONS: dict[str, Callable[[Bench], Rows]] = {
    function.__name__.replace("_", "-"): function
    for function in (kernel_dumps, large_dumps, small_dumps, logs, profiles, year, growth)
}
