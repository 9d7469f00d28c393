"""Google Benchmark's `--benchmark_format=json`. Source: src/json_reporter.cc."""

from collections import defaultdict

from kdump_etl.decoders.formats.benchmark.document import Document, Fields, Kind, objects
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import HIGHER, LOWER, Benchmark, Meaning
from kdump_etl.decoders.support.outcomes import Attempt, write_tests
from kdump_etl.decoders.support.output import Output

_COUNTERS = {"bytes_per_second": Meaning("bytes/s", HIGHER), "items_per_second": Meaning("items/s", HIGHER)}
_NO_RESULTS = ("iterations", "threads", "repetitions")


def _telling_rows(rows: list[Fields]) -> list[Fields]:
    """The median of the repetitions, else each of them, else their mean. Spreads and fitted curves are no times."""
    of_kind = ([row for row in rows if row.get("aggregate_name") == kind] for kind in ("median", None, "mean"))
    return next(filter(None, of_kind), [])


def _write(benchmark: Benchmark, row: Fields) -> None:
    time = Meaning(str(row.get("time_unit", "ns")), LOWER)
    for key, value in row.items():
        if type(value) in (int, float) and key not in _NO_RESULTS and not key.endswith("_index"):
            benchmark.result(key, value, time if key in ("real_time", "cpu_time") else _COUNTERS.get(key, Meaning()))


def _read(documents: list[Document], source: Source, out: Output) -> None:
    for document in documents:
        runs: defaultdict[str, list[Fields]] = defaultdict(list)
        for row in objects(document.fields["benchmarks"]):
            runs[str(row.get("run_name") or row.get("name"))].append(row)
        for name, rows in runs.items():
            measured = _telling_rows([row for row in rows if not (row.get("error_occurred") or row.get("skipped"))])
            for row in measured:
                _write(Benchmark(out, "google_benchmark", name, {}, document.line_no), row)
            if broken := next((row for row in rows if row.get("error_occurred")), None):
                verdict = Attempt("error", document.line_no, message=str(broken.get("error_message", "")))
            elif measured or any(row.get("skipped") for row in rows):
                verdict = Attempt("passed" if measured else "skipped", document.line_no)
            else:
                continue
            write_tests(out, "json", {name: [verdict]})


KINDS = (Kind(("context", "benchmarks"), _read),)
