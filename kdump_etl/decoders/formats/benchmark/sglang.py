"""sglang's results. Source: test/ascend/e2e/test_npu_performance_utils.py and scripts/ci/utils/save_metrics.py."""

from collections import defaultdict
from pathlib import PurePosixPath

from kdump_etl.decoders.formats.benchmark.document import Document, Fields, Kind, mapping, objects, picked
from kdump_etl.decoders.formats.benchmark.naming import name_from_path
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import HIGHER, LOWER, Benchmark, Meaning, as_number, meaning_of
from kdump_etl.decoders.support.outcomes import Attempt, write_tests
from kdump_etl.decoders.support.output import Output

_TOKENS_A_SECOND, _MILLISECONDS = Meaning("tokens/s", HIGHER), Meaning("ms", LOWER)
_ASCEND_RESULTS = {
    "throughput": _TOKENS_A_SECOND,
    "accept_rate": Meaning("fraction", HIGHER),
    "accuracy": Meaning("fraction", HIGHER),
    **dict.fromkeys(("ttft", "tpot", "e2e_latency"), _MILLISECONDS),
}
_GPU_RESULTS = {
    **dict.fromkeys(("input_throughput", "output_throughput", "overall_throughput"), _TOKENS_A_SECOND),
    "acc_length": Meaning("tokens", HIGHER),
    **dict.fromkeys(("latency_ms", "ttft_ms"), _MILLISECONDS),
}
_TARGET_SUFFIX = "_baseline"
_TOLERANCE = 0.02
_SHORT_TPOT_MS, _SHORT_TPOT_TOLERANCE_MS = 50, 1
#: Accuracy's tolerance depends on the data set, which the file does not name. The widest is 2 questions of 30.
_WIDEST_ACCURACY_TOLERANCE = 2 / 30


def _meaning(metric: str) -> Meaning:
    return Meaning("%", HIGHER) if metric.endswith("_hit_rate") else _ASCEND_RESULTS.get(metric) or meaning_of(metric)


def _misses(metric: str, value: float, target: float) -> bool:
    """As the test itself decides. The file holds the target, but neither its tolerance nor the verdict."""
    if metric == "tpot" and target < _SHORT_TPOT_MS:
        return value > target + _SHORT_TPOT_TOLERANCE_MS
    if metric == "accuracy":
        return value < target - _WIDEST_ACCURACY_TOLERANCE * (100 if target > 1 else 1)
    if metric == "accept_rate" or metric.endswith("_hit_rate"):
        return value <= target
    better = _meaning(metric).better
    return (
        value > target * (1 + _TOLERANCE) if better == LOWER else better == HIGHER and value < target * (1 - _TOLERANCE)
    )


def _write(benchmark: Benchmark, results: Fields, targets: Fields) -> Attempt:
    missed = []
    for metric, stated in results.items():
        value, target = as_number(stated), as_number(targets.get(metric))
        benchmark.result(metric, stated, _meaning(metric), target)
        if value is not None and target is not None and _misses(metric, value, target):
            missed.append(f"{metric} is {value:g}, and its target {target:g}")
    return Attempt("failed" if missed else "passed", benchmark.line_no, message="; ".join(missed))


def _read_case(documents: list[Document], source: Source, out: Output) -> None:
    for document in documents:
        name = str(document.fields["test_case"])
        results, targets = mapping(document.fields["metrics"]), mapping(document.fields.get("baselines"))
        verdict = _write(Benchmark(out, "sglang", name, {}, document.line_no), results, targets)
        # A case that broke before it measured leaves an empty file, which is no pass.
        if results and targets:
            write_tests(out, "json", {name: [verdict]})


def _read_lines(documents: list[Document], source: Source, out: Output) -> None:
    """What a killed case leaves, so it shows no pass. As in `metrics.json`, the folder names it and a retry wins."""
    folder = PurePosixPath(source.name).parent.name
    cases: defaultdict[str, Fields] = defaultdict(dict)
    for document in documents:
        name = folder if folder.startswith("test") else str(document.fields.get("test_case") or folder)
        cases[name][str(document.fields["metric_name"])] = document.fields["value"]
    for name, values in cases.items():
        results = {metric: value for metric, value in values.items() if not metric.endswith(_TARGET_SUFFIX)}
        targets = {metric: values.get(metric + _TARGET_SUFFIX) for metric in results}
        verdict = _write(Benchmark(out, "sglang", name, {}, documents[0].line_no), results, targets)
        if verdict.outcome == "failed":
            write_tests(out, "json", {name: [verdict]})


def _read_gpu(documents: list[Document], source: Source, out: Output) -> None:
    for document in documents:
        for model in objects(document.fields["results"]):
            name = str(model.get("model") or name_from_path(source))
            shared = picked(model, "variant", "server_args", "gpu_config")
            for results in objects(model.get("benchmarks")):
                settings = shared | picked(results, "batch_size", "input_len", "output_len")
                Benchmark(out, "sglang", name, settings, document.line_no).results(results, _GPU_RESULTS)


KINDS = (
    Kind(("test_case", "metrics"), _read_case),
    Kind(("metric_name", "value"), _read_lines, "test_case"),
    Kind(("results",), _read_gpu, "benchmarks"),
)
