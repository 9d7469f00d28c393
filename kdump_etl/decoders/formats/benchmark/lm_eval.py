"""`results_<time>.json` of lm-eval. Source: lm_eval/evaluator_utils.py."""

import re

from kdump_etl.decoders.formats.benchmark.document import Document, Kind, mapping
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import HIGHER, LOWER, Benchmark, Meaning, meaning_of
from kdump_etl.decoders.support.output import Output

_FRACTION = re.compile(r"acc(?:_\w+)?|\w+_acc|exact_match|f1|mcc|pass(?:@|_at_)\d+")


def _read(documents: list[Document], source: Source, out: Output) -> None:
    for document in documents:
        fields = document.fields
        for task, results in (mapping(fields.get("groups")) | mapping(fields["results"])).items():
            of_task = {key: mapping(value).get(task) for key, value in fields.items()}
            settings = {
                "model": fields.get("model_name"),
                "n-shot": of_task.get("n-shot"),
                "n-samples": mapping(of_task.get("n-samples")).get("effective"),
                "version": of_task.get("versions"),
            }
            benchmark = Benchmark(out, "lm_eval", task, settings, document.line_no)
            for key, value in mapping(results).items():
                metric, has_filter, _ = key.partition(",")
                if has_filter and not metric.endswith("_stderr"):
                    rises = mapping(of_task.get("higher_is_better")).get(metric)
                    better = (HIGHER if rises else LOWER) if isinstance(rises, bool) else meaning_of(metric).better
                    benchmark.result(key, value, Meaning("fraction" if _FRACTION.fullmatch(metric) else None, better))


KINDS = (Kind(("results", "higher_is_better"), _read), Kind(("results", "n-shot"), _read))
