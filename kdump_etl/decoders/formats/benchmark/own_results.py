"""A team's own results: records of `case`, `metric` and `value`, with `unit` and `better` if they like."""

from collections import defaultdict

from kdump_etl.decoders.formats.benchmark.document import Document, Fields, Kind, mapping
from kdump_etl.decoders.formats.benchmark.naming import name_from_path
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import HIGHER, LOWER, Benchmark, as_number, is_setting, meaning_of, plain_name
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, Problem

UNKNOWN_DIRECTION = Problem(
    "unknown_direction", "warning", "A metric's `better` is neither `higher` nor `lower`, so it is not judged."
)

_CASE_KEYS = ("case", "case_name", "test", "test_name", "benchmark", "name")
_DIRECTIONS = {
    **dict.fromkeys(("higher", "high", "up", "max", "more", "larger", "bigger", "greater"), HIGHER),
    **dict.fromkeys(("lower", "low", "down", "min", "less", "smaller"), LOWER),
    **dict.fromkeys(("none", "unknown", "neither"), None),
}


def _text(fields: Fields, *keys: str) -> str:
    return next((str(fields[key]).strip() for key in keys if fields.get(key) not in (None, "")), "")


def read_records(documents: list[Document], source: Source, out: Output) -> None:
    """A setting may be a further key of a record, or a record of its own, which then holds for its whole case."""
    unnamed = name_from_path(source)
    records = []
    of_case: defaultdict[str, Fields] = defaultdict(dict)
    for document in documents:
        fields = {plain_name(key): value for key, value in document.fields.items()}
        case, metric = _text(fields, *_CASE_KEYS) or unnamed, _text(fields, "metric")
        if not metric:
            if as_number(fields.get("value")) is not None and case.casefold() not in ("total", "sum"):
                out.problem(MALFORMED, "the value has no metric", line_no=document.line_no)
        elif is_setting(metric) and not _text(fields, "better", "unit"):
            of_case[case][metric] = fields.get("value")
        else:
            records.append((case, metric, fields, document.line_no))
    for case, metric, fields, line_no in records:
        meaning = meaning_of(metric, _text(fields, "unit") or None)
        if better := _text(fields, "better"):
            word = plain_name(better).partition("_")[0]
            if word not in _DIRECTIONS:
                message = f"`better` of {metric!r:.100} is {better!r:.60}; expected higher or lower"
                out.problem(UNKNOWN_DIRECTION, message, line_no=line_no)
            meaning = meaning._replace(better=_DIRECTIONS.get(word))
        settings = {key: value for key, value in fields.items() if is_setting(key) and not mapping(value)}
        benchmark = Benchmark(out, "table", case, of_case[case] | settings | mapping(fields.get("config")), line_no)
        benchmark.result(metric, fields.get("value"), meaning, as_number(fields.get("target")))


KINDS = (Kind(("metric", "value"), read_records), Kind(("Metric", "Value"), read_records))
