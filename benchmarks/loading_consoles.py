"""Loading consoles, and small archives that hold very many or very long lines."""

import tarfile
from datetime import datetime
from io import BytesIO

from rich.filesize import decimal

from benchmarks import inputs_consoles, inputs_logs
from benchmarks.bench import GB, MB, Bench, Row, Rows
from benchmarks.measure import Cost
from synth.logs import Fault, HostLog

#: The share of each mix in a night's bytes. That of `pytest -v` holds 400,000 tests in a gigabyte.
_NIGHT = {"server": 0.4, "pytest -s": 0.4, "tracebacks": 0.15, "pytest -v": 0.05}
_ERROR = b"[ERROR] RUNTIME(5,python3):2026-01-05-02:00:00.000.000 [api.cc:1]5 It failed."
#: A line, and how often it stands in a console and in a host log.
_FLOODS = {
    "short lines": (b"a\n", 12_000_000),
    "ERROR lines": (_ERROR + b"\n", 2_000_000),
    "lines of 15 MB": (b"x" * 15 * MB + b"\n", 20),
    "lines of colour codes": (b"\x1b[0m" * 3 * MB + b"\n", 10),
}


def _host_logs(bench: Bench) -> Cost:
    inputs_logs.write_real_logs(run := bench.fresh("run"), bench.shared / "samples/logs", bench.scaled(GB))
    return bench.ingest(run)


def _beside_host_logs(bench: Bench, work: str, shares: dict[str, float], host_logs: Cost) -> Row:
    run, size = bench.fresh("run"), bench.scaled(GB)
    for mix, share in shares.items():
        inputs_consoles.write_consoles(run, mix, round(size * share), 1)
    ours = bench.ingest(run)
    result = f"{ours.seconds / host_logs.seconds:.1f} times the time, {size / ours.seconds / MB:.0f} MB/s"
    return f"{decimal(size)} of consoles: {work}", ours, f"as much of real host logs: {host_logs}", result


def consoles(bench: Bench) -> Rows:
    yield _beside_host_logs(bench, "vLLM and pytest", _NIGHT, _host_logs(bench))


def console_mixes(bench: Bench) -> Rows:
    host_logs = _host_logs(bench)
    for mix in inputs_consoles.MIXES:
        yield _beside_host_logs(bench, mix, {mix: 1}, host_logs)


def small_archive(bench: Bench) -> Rows:
    yield bench.ingest_beside_release(
        "A small archive of empty lines and redrawings", *bench.hard_night("small-archive")
    )
    _expect_faults(bench, 3)


def floods(bench: Bench) -> Rows:
    for name, (line, count) in _FLOODS.items():
        path = bench.fresh("run") / "night.tar.gz"
        with tarfile.open(path, "w:gz") as archive:
            for pid, member in enumerate(("job/console.log", "host/plog-1_20260105020000000.log")):
                fault = HostLog(pid, datetime(2026, 1, 5, 2, pid)).fault(Fault(f"Add_{pid}")).text().encode()
                start = _ERROR + b"\n" if pid else b"Traceback (most recent call last):\n"
                content, entry = start + line * bench.scaled(count) + fault, tarfile.TarInfo(member)
                entry.size = len(content)
                archive.addfile(entry, BytesIO(content))
        work = f"An archive of {decimal(path.stat().st_size)}: two files of {bench.scaled(count):,} {name}"
        yield work, bench.ingest(path), "", ""
        _expect_faults(bench, 2)


def _expect_faults(bench: Bench, count: int) -> None:
    bench.ours.run("sql", f"select error('found ' || count(*) || ' faults') from aic_errors having count(*) <> {count}")


COMPARISONS = (consoles, console_mixes, small_archive, floods)
