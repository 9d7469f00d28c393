"""pytest-benchmark's `--benchmark-json`. Source: src/pytest_benchmark/stats.py."""

from kdump_etl.decoders.formats.benchmark.document import Document, Kind, mapping, objects
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import HIGHER, LOWER, Benchmark, Meaning
from kdump_etl.decoders.support.output import Output

_RESULTS = {**dict.fromkeys(("median", "mean", "min", "max"), Meaning("s", LOWER)), "ops": Meaning("1/s", HIGHER)}


def _read(documents: list[Document], source: Source, out: Output) -> None:
    for document in documents:
        for test in objects(document.fields["benchmarks"]):
            # A parameter that is an object is written with its address, which changes.
            settings = {
                name: value for name, value in mapping(test.get("params")).items() if " at 0x" not in str(value)
            }
            name = str(test.get("fullname") or test.get("name"))
            benchmark = Benchmark(out, "pytest_benchmark", name, settings, document.line_no)
            benchmark.results(mapping(test.get("stats")), _RESULTS)


KINDS = (Kind(("machine_info", "benchmarks"), _read),)
