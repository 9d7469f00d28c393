"""The `<job>.json` of vllm-ascend's nightlies. Source: tests/e2e/nightly/multi_node/scripts/benchmark_results.py."""

import json
import re

import xxhash

from kdump_etl.decoders.formats import environment
from kdump_etl.decoders.formats.benchmark.document import Document, Fields, Kind, mapping, objects, picked
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import HIGHER, LOWER, Benchmark, Meaning, as_number, config_text, meaning_of
from kdump_etl.decoders.support.outcomes import Attempt, outcome_named, report_unknown, write_tests
from kdump_etl.decoders.support.output import Output
from kdump_etl.facts import without_dates

#: The results that a task's target is about.
_TARGETED = ("accuracy", "Output_Token_Throughput(OTT)")
#: Addresses, ports and the ids of a CI run are handed out anew each night.
_ADDRESS = re.compile(r"""(?i)\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|(?:port|host|address)[\\"']*[\s=:,]+[\\"']*[\w.:-]+""")
_CHANGING_VARIABLE = re.compile(
    r"^(?:GITHUB|CI|RUNNER|BUILD)_"
    r"|(?:^|_)(?:PORT|IPS?|HOST(?:NAME)?|ADDR(?:ESS)?|IFNAME|NIC|PATH|DIR|DEVICES|ID|SHA|COMMIT|DATE)(?:_|$)"
)


def _meaning(metric: str) -> Meaning:
    if metric == "accuracy":
        return Meaning("%", HIGHER)
    if "Token_Throughput" in metric:
        return Meaning("tokens/s", HIGHER)
    return Meaning("ms", LOWER) if metric.startswith("Benchmark_Duration") else meaning_of(metric)


def _server_digest(fields: Fields) -> str | None:
    """The command and its environment fill a screen, so a digest stands for them."""
    variables = mapping(fields.get("environment"))
    stated = config_text({name: value for name, value in variables.items() if not _CHANGING_VARIABLE.search(name)})
    if command := fields.get("serve_cmd"):
        stated += json.dumps(command, sort_keys=True)
    return "#" + xxhash.xxh32_hexdigest(_ADDRESS.sub("", stated).encode(errors="replace")) if stated else None


def _why_failed(task: Fields) -> str:
    results, target = mapping(task.get("metrics")), mapping(task.get("target"))
    if not results:
        return f"{task.get('name')} gave no result"
    measured = config_text(picked(results, *_TARGETED))
    return f"{task.get('name')} missed its target ({config_text(target)}): {measured}"


def _verdict(name: str, word: object, tasks: list[Fields], line_no: int, out: Output) -> list[Attempt]:
    words = [stated for stated in (word, *(task.get("pass_fail") for task in tasks)) if stated is not None]
    outcomes = [outcome_named(str(stated)) for stated in words]
    if bad := next((outcome for outcome in outcomes if outcome in ("failed", "error", "timeout")), None):
        failed = [task for task in tasks if outcome_named(str(task.get("pass_fail"))) == bad]
        return [Attempt(bad, line_no, message="; ".join(map(_why_failed, failed)))]
    if None in outcomes:
        report_unknown(out, name, words[outcomes.index(None)], line_no)
        return []
    return [Attempt(outcome, line_no) for outcome in outcomes[:1] if outcome]


def _read(documents: list[Document], source: Source, out: Output) -> None:
    """The file is one case, with one verdict. Its tasks are told apart by their settings."""
    name = without_dates(source.basename.removesuffix(".json")).strip("-_. ")
    attempts: list[Attempt] = []
    for document in documents:
        fields, tasks = document.fields, objects(document.fields.get("tasks"))
        shared = picked(fields, "model_name", "hardware", "dtype", "feature") | {"server": _server_digest(fields)}
        for task in tasks:
            settings = shared | mapping(task.get("test_input")) | {"task": task.get("name")}
            benchmark = Benchmark(out, "vllm_ascend", name, settings, document.line_no)
            baseline = as_number(mapping(task.get("target")).get("baseline"))
            for metric, value in mapping(task.get("metrics")).items():
                benchmark.result(metric, value, _meaning(metric), baseline if metric in _TARGETED else None)
        attempts += _verdict(name, fields.get("pass_fail"), tasks, document.line_no, out)
    write_tests(out, "json", {name: attempts})
    environment.DECODER.decode(source, out)


KINDS = (Kind(("hardware",), _read, "pass_fail"), Kind(("model_name", "tasks"), _read, "pass_fail"))
