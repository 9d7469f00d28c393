"""`vllm bench serve`, `throughput` and `latency`. Source: vllm/benchmarks/."""

import re

from kdump_etl.decoders.formats.benchmark.appended import EARLIER_RESULT, ONE_NIGHT, date_of
from kdump_etl.decoders.formats.benchmark.document import Document, Fields, Kind, mapping, picked
from kdump_etl.decoders.formats.benchmark.naming import name_from_path
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import HIGHER, LOWER, Benchmark, Meaning, as_number, is_setting
from kdump_etl.decoders.support.outcomes import Attempt, write_tests
from kdump_etl.decoders.support.output import Output

_REQUESTS_A_SECOND, _TOKENS_A_SECOND = Meaning("requests/s", HIGHER), Meaning("tokens/s", HIGHER)
_SECONDS = Meaning("s", LOWER)
_SERVE_RESULTS = {
    "output_throughput": _TOKENS_A_SECOND,
    "total_token_throughput": _TOKENS_A_SECOND,
    "max_output_tokens_per_s": _TOKENS_A_SECOND,
    "request_throughput": _REQUESTS_A_SECOND,
    "request_goodput": _REQUESTS_A_SECOND,
    "duration": _SECONDS,
    "completed": Meaning("requests", HIGHER),
    "failed": Meaning("requests", LOWER),
}
_SERVE_LATENCY = re.compile(r"(?:mean|median|p[\d.]+)_(?:ttft|tpot|itl|e2el|e2e_latency)_ms")
_SERVE_SETTINGS = ("tokenizer_id", "endpoint_type", "label", "burstiness")


def _failed_requests(fields: Fields) -> float:
    """Older versions count only the requests that were completed."""
    failed, asked, completed = (as_number(fields.get(key)) for key in ("failed", "num_prompts", "completed"))
    if failed is None and asked is not None and completed is not None:
        return asked - completed
    return failed or 0


def _read_serve(documents: list[Document], source: Source, out: Output) -> None:
    name, verdict = name_from_path(source), Attempt("passed", documents[0].line_no)
    newest = max(filter(None, (date_of(document.fields.get("date")) for document in documents)), default=None)
    for document in documents:
        fields, line_no = document.fields, document.line_no
        if newest and (date := date_of(fields.get("date"))) and newest - date > ONE_NIGHT:
            out.problem(
                EARLIER_RESULT,
                f"this result is from {date}, and the newest in the file is from {newest}",
                line_no=line_no,
            )
            continue
        # `--metadata` adds keys of the user's own, which may be settings or a commit.
        settings = picked(fields, *_SERVE_SETTINGS, *filter(is_setting, fields))
        latencies = dict.fromkeys(filter(_SERVE_LATENCY.fullmatch, fields), Meaning("ms", LOWER))
        Benchmark(out, "vllm_serve", name, settings, line_no).results(fields, _SERVE_RESULTS | latencies)
        if (failed := _failed_requests(fields)) > 0:
            total = failed + (as_number(fields.get("completed")) or 0)
            verdict = Attempt("failed", line_no, message=f"{failed:.0f} of {total:.0f} requests failed")
    write_tests(out, "json", {name: [verdict]})


def _read_throughput(documents: list[Document], source: Source, out: Output) -> None:
    results = {"tokens_per_second": _TOKENS_A_SECOND, "requests_per_second": _REQUESTS_A_SECOND}
    for document in documents:
        settings = picked(document.fields, "num_requests", "total_num_tokens")
        benchmark = Benchmark(out, "vllm_throughput", name_from_path(source), settings, document.line_no)
        benchmark.results(document.fields, results | {"elapsed_time": _SECONDS})


def _read_latency(documents: list[Document], source: Source, out: Output) -> None:
    for document in documents:
        benchmark = Benchmark(out, "vllm_latency", name_from_path(source), {}, document.line_no)
        benchmark.result("avg_latency", document.fields["avg_latency"], _SECONDS)
        for percent, value in mapping(document.fields.get("percentiles")).items():
            benchmark.result(f"percentiles.{percent}", value, _SECONDS)


KINDS = (
    Kind(("completed", "output_throughput"), _read_serve),
    Kind(("request_throughput", "output_throughput"), _read_serve),
    Kind(("elapsed_time", "tokens_per_second"), _read_throughput),
    Kind(("avg_latency",), _read_latency),
)
