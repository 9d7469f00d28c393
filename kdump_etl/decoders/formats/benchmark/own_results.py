"""A team's own results: records of `case`, `metric` and `value`, with `unit` and `better` if they like."""

from collections import defaultdict
from datetime import datetime

from kdump_etl.decoders.formats.benchmark.appended import EARLIER_RESULT, ONE_NIGHT, date_of
from kdump_etl.decoders.formats.benchmark.document import Document, Fields, Kind, mapping
from kdump_etl.decoders.formats.benchmark.naming import name_from_path
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.metrics import (
    HIGHER,
    LOWER,
    Benchmark,
    as_number,
    config_text,
    is_setting,
    meaning_of,
    plain_name,
)
from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED, Problem

UNKNOWN_DIRECTION = Problem(
    "unknown_direction", "warning", "A metric's `better` is neither `higher` nor `lower`, so it is not judged."
)

_CASE_KEYS = ("case", "case_name", "test", "test_name", "benchmark", "name")
_DATE_KEYS = ("timestamp", "datetime", "ts", "date", "run_date", "day", "night", "time")
#: As a `metric` some of these are results. Beside one, they say what was measured.
_SETTING_KEYS = ("qps", "rps", "rate", "precision", "hardware", "soc", "chip", "scenario", "task", "split", "op")
_DIRECTIONS = {
    **dict.fromkeys(("higher", "high", "up", "max", "more", "larger", "bigger", "greater"), HIGHER),
    **dict.fromkeys(("lower", "low", "down", "min", "less", "smaller"), LOWER),
    **dict.fromkeys(("none", "unknown", "neither"), None),
}


def _text(fields: Fields, *keys: str) -> str:
    return next((str(fields[key]).strip() for key in keys if fields.get(key) not in (None, "")), "")


def _of_the_last_night(documents: list[Document], out: Output) -> list[Document]:
    """A night may cross midnight, so a result of yesterday stays unless today has one for the same thing."""
    dated: list[tuple[Document, datetime | None, tuple[str, ...]]] = []
    newest_of: dict[tuple[str, ...], datetime] = {}
    for document in documents:
        fields = document.fields
        date = next(filter(None, (date_of(fields[key]) for key in _DATE_KEYS if key in fields)), None)
        thing = (_text(fields, *_CASE_KEYS), _text(fields, "metric"), config_text(_settings(fields)))
        dated.append((document, date, thing))
        if date:
            newest_of[thing] = max(date, newest_of.get(thing, date))
    newest = max(newest_of.values(), default=datetime.min)
    kept = [
        document
        for document, date, thing in dated
        if not date or (newest_of[thing] - date <= ONE_NIGHT and newest - date <= 2 * ONE_NIGHT)
    ]
    if earlier_count := len(documents) - len(kept):
        out.problem(EARLIER_RESULT, f"the newest result is from {newest}; earlier results left out: {earlier_count}")
    return kept


def _settings(fields: Fields) -> Fields:
    named = {
        key: value for key, value in fields.items() if (is_setting(key) or key in _SETTING_KEYS) and not mapping(value)
    }
    return named | mapping(fields.get("config"))


def read_records(documents: list[Document], source: Source, out: Output) -> None:
    """A setting may be a further key of a record, or a record of its own, which then holds for its whole case."""
    unnamed = name_from_path(source)
    records = []
    of_case: defaultdict[str, Fields] = defaultdict(dict)
    plain = [Document(one.line_no, {plain_name(key): value for key, value in one.fields.items()}) for one in documents]
    for document in _of_the_last_night(plain, out):
        fields = document.fields
        case, metric = _text(fields, *_CASE_KEYS) or unnamed, _text(fields, "metric")
        if not metric:
            if as_number(fields.get("value")) is not None and case.casefold() not in ("total", "sum"):
                out.problem(MALFORMED, "the row has a value, but no metric name", line_no=document.line_no)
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
        benchmark = Benchmark(out, "table", case, of_case[case] | _settings(fields), line_no)
        benchmark.result(metric, fields.get("value"), meaning, as_number(fields.get("target")))


KINDS = (Kind(("metric", "value"), read_records), Kind(("Metric", "Value"), read_records))
