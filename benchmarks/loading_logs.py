"""Loading CANN's host logs."""

from pathlib import Path

from rich.filesize import decimal

from benchmarks import inputs_logs
from benchmarks.bench import GB, MB, Bench, Row, Rows, beside, beside_a_tenth
from benchmarks.measure import Cost

# msaicerr runs one search over all logs for each thing that it wants to know. These are such things.
_SEARCHES = (
    *(r"\[ERROR\]", r"there is an? [a-z ]+ error", "The extend info", "fault kernel_name", "kernel execute failed"),
    *("DevMalloc: ", "DevFree: ", r"\[IMAS\]", r"\[ZCPY\]", r"AIC_INFO\] node_name", r"AIC_INFO\] (in|out)put:"),
    *("dev_func:", "tiling_key:", "tiling_data:", "block_dim:", "workspace_bytes", "args.*before execute"),
    *("args.*after execute", "dump exception to file", r"\[Dump\]\[Exception\]", "BuildSingleOp", r"module\["),
    *("ToCommandBody.*funcAddr", "devmm.*va=", "dha status 1", "AtomicLaunchKernelWithFlag", "ErrCode=[0-9]+"),
    *("exception_print", "tilingKey = [0-9]+", "D2H failed|maybe invalid"),
)


def _beside_grep(bench: Bench, work: str, run: Path, ours: Cost) -> Row:
    size = sum(path.stat().st_size for path in run.rglob("*.log"))
    passes = 'folder=$1; shift; for pattern; do grep -rnaE -- "$pattern" "$folder"; done'
    grep = bench.peer(["sh", "-c", passes, "sh", run, *_SEARCHES])
    *row, result = beside(f"{decimal(size)} of {work}", ours, f"{len(_SEARCHES)} passes of `grep -E`", grep)
    return row[0], row[1], row[2], f"{result}, {size / ours.seconds / MB:.0f} MB/s"


def info_logs(bench: Bench) -> Rows:
    inputs_logs.write_info_logs(run := bench.fresh("run"), bench.scaled(GB), 1)
    yield _beside_grep(bench, "INFO logs", run, bench.ingest(run))


def real_logs(bench: Bench) -> Rows:
    count = inputs_logs.write_real_logs(run := bench.fresh("run"), bench.shared / "samples/logs", bench.scaled(GB))
    yield _beside_grep(bench, f"real host logs in {count:,} files", run, bench.ingest(run))


def storm(bench: Bench) -> Rows:
    work = f"A storm: 16 ranks, 48 cores, {bench.scaled(100)} faults each"
    yield bench.ingest_beside_release(work, *bench.hard_night("storm"))


def allocations(bench: Bench) -> Rows:
    loads, queries = [], []
    for count in (bench.scaled(200_000), bench.scaled(2_000_000)):
        inputs_logs.write_allocations(run := bench.fresh("run"), count, 1)
        loads.append(bench.ingest(run))
        queries.append(bench.ask("sql", "from memory_peaks"))
    yield beside_a_tenth(f"A log of {count:,} allocations", loads[1], loads[0])
    yield beside_a_tenth("`memory_peaks` of it", queries[1], queries[0])


COMPARISONS = (info_logs, real_logs, storm, allocations)
