"""What the formats of benchmark results share: what a name says of its number, and the rows of `metrics`."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import Problem
from kdump_etl.tables.performance import METRICS

NO_RESULT = Problem("no_result", "warning", "A benchmark's result is not a finite number. It gets no row.")
NONFINITE_RESULT = Problem(
    "nonfinite_result", "error", "A result that kdump judges, such as an accuracy or a loss, is NaN or infinite."
)

HIGHER, LOWER = "higher", "lower"
#: Of JUnit: a name, its value, and its line.
Property = tuple[str, str, int]


class Meaning(NamedTuple):
    unit: str | None = None
    better: str | None = None


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{words})(?:_|$)")


_UNITS = {
    re.compile(rf"(?:^|_)(?:{ending})$"): unit
    for ending, unit in {
        "(?:tokens?|toks?)_(?:per_)?(?:s|sec|second)": "tokens/s",
        "(?:requests?|reqs?)_(?:per_)?(?:s|sec|second)|qps|rps": "requests/s",
        "bytes_per_(?:s|sec|second)": "bytes/s",
        "gb_(?:per_)?s": "GB/s",
        "mb_(?:per_)?s": "MB/s",
        "per_(?:s|sec|second)|(?:samples|images|imgs?|items|it|iters|steps|ops|frames)_s|fps": "1/s",
        "s|secs?|seconds": "s",
        "ms|millis|milliseconds": "ms",
        "us|μs|microseconds": "us",
        "ns|nanoseconds": "ns",
        "cycles": "cycles",
        "bytes": "bytes",
        "mi?b": "MB",
        "gi?b": "GB",
        "pct|percent": "%",
        "tflops": "TFLOPS",
        "gflops": "GFLOPS",
    }.items()
}
_TIME_UNITS = ("s", "ms", "us", "ns", "cycles", "sec", "seconds", "min", "h", "μs")
_RISING = _any_word(
    "throughput|goodput|bandwidth|speedup|[tg]?flops|mfu|tps|accuracy|acc|f1|recall|auc|bleu|rouge[12l]?|psnr"
    "|exact_match|hit_rate|pass_rate|accept_rate|cosine"
)
_FALLING = _any_word("latency|duration|elapsed|time|ttft|tpot|itl|e2el|loss|perplexity|ppl|errors?|err|wer|mse|mae")
_MEMORY = re.compile(r"(?=.*(?:mem|hbm|rss))(?=.*(?:peak|max|used|usage|allocated|reserved))")
_SPREAD = _any_word("std|stddev|stdev|stderr|variance|cv|iqr|saved|saving|reduction|free")
_SETTING = re.compile(
    r"(?:(?:max|num|n|random|global|micro)_)*"
    r"(?:batch(?:_?size)?|bs|(?:seq|sequence|input|output|prompt|context|model)_?len(?:gth)?|concurrency|prompts"
    r"|request_rate|threads|workers|[tpde]p(?:_size)?|\w+_parallel(?:_size)?|world_size|hidden_size|block_dim|heads"
    r"|layers|d?type|shape|format|layout|model(?:_name|_id)?|dataset(?:_name)?|backend|quant(?:ization)?|mode|variant"
    r"|config|params?|size|[mnk])"
)
#: Numbers that say when, where or how often, and change freely.
_BOOKKEEPING = _any_word(
    "id|pid|port|seed|timestamp|ts|date|(?:start|end)_time|started|finished|version|commit|sha|build|rank|attempt"
    "|retry|retries|reruns|timeout|line|lineno|iterations|rounds|warmups?|threshold|baseline|target|[ar]tol|tolerance"
    "|priority|cann|soc|driver|host|hostname"
)


def plain_name(name: str) -> str:
    """In lower case, with one underscore between words."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name[:200]).casefold()))


def is_setting(name: str) -> bool:
    return bool(_SETTING.fullmatch(plain_name(name)))


def is_bookkeeping(name: str) -> bool:
    return bool(_BOOKKEEPING.search(plain_name(name))) and meaning_of(name).unit is None


def meaning_of(name: str, unit: str | None = None) -> Meaning:
    """What a name and a unit say. Where their words point both ways, or neither, the direction is unknown."""
    plain = plain_name(name)
    unit = unit or next((found for ending, found in _UNITS.items() if ending.search(plain)), None)
    lower_unit = (unit or "").casefold()
    rises = bool(_RISING.search(plain)) or lower_unit.endswith(("/s", "/sec", "flops"))
    falls = bool(_FALLING.search(plain) or _MEMORY.match(plain)) or lower_unit.partition("/")[0] in _TIME_UNITS
    is_clear = rises != falls and not _SPREAD.search(plain)
    return Meaning(unit, (HIGHER if rises else LOWER) if is_clear else None)


def as_number(value: object) -> float | None:
    """A JSON number, or text that spells one."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        return float(value)
    except (ValueError, OverflowError):
        return None


def config_text(settings: Mapping[str, Any]) -> str:
    """Equal for equal settings, in whichever order and spelling: 1, 1.0 and "1" are one value."""

    def spelled(value: Any) -> str:
        if (number := as_number(value)) is not None:
            return f"{number:.15g}"
        return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)

    given = {name: value for name, value in settings.items() if value not in (None, "", [], {})}
    return ", ".join(f"{name}={spelled(given[name])}" for name in sorted(given))


@dataclass
class Benchmark:
    """One thing that was measured, under one set of settings."""

    out: Output
    origin: str
    test_id: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    line_no: int | None = None

    def result(self, metric: str, value: object, meaning: Meaning, target: float | None = None) -> None:
        """A null was not measured, and is passed over."""
        number = as_number(value)
        if number is not None and math.isfinite(number):
            self.out.row(
                METRICS,
                line_no=self.line_no,
                test_id=self.test_id,
                origin=self.origin,
                metric=metric,
                value=number,
                unit=meaning.unit,
                better=meaning.better,
                config=config_text(self.settings),
                target=target,
            )
        elif value is not None:
            message = f"{metric!r:.100} of {self.test_id!r:.200} is {value!r:.60}; expected a finite number"
            self.out.problem(
                NONFINITE_RESULT if number is not None and meaning.better else NO_RESULT, message, line_no=self.line_no
            )

    def results(self, values: Mapping[str, Any], meanings: Mapping[str, Meaning]) -> None:
        """Those of the known results that are there."""
        for metric, meaning in meanings.items():
            self.result(metric, values.get(metric), meaning)


def write_properties(out: Output, test_id: str, properties: list[Property]) -> None:
    """The numbers among the properties of one test or suite are its results, unless they are its settings."""
    settings = {name: value for name, value, _ in properties if is_setting(name)}
    for name, value, line_no in properties:
        if name and name not in settings and as_number(value) is not None and not is_bookkeeping(name):
            Benchmark(out, "junit", test_id, settings, line_no).result(name, value, meaning_of(name))
