"""Results as JSON: a list of tests with `nodeid` and a status."""

import json
import re
from collections import defaultdict
from typing import Any

from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.metrics import as_number
from kdump_etl.decoders.support.outcomes import Attempt, outcome_named, report_unknown, write_tests
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.result_files import json_text, opens_json
from kdump_etl.problems import MALFORMED

_OUTCOME_KEY = re.compile(rb'"(?:status|outcome)"\s*:')


def _recognises(source: Source) -> bool:
    return bool(opens_json(source) and b'"nodeid"' in source.head and _OUTCOME_KEY.search(source.head))


def _tests(document: Any) -> list[dict[str, Any]]:
    """pytest-json-report lists its collectors too, with the same keys."""
    lists = [document.get(key) for key in ("cases", "tests", "results")] if isinstance(document, dict) else [document]
    return [test for found in lists if isinstance(found, list) for test in found if isinstance(test, dict)]


def _attempts(test_id: str, test: dict[str, Any], out: Output) -> list[Attempt]:
    word = test.get("status", test.get("outcome"))
    if not (outcome := outcome_named(str(word))):
        report_unknown(out, test_id, word, None)
        return []
    call = test["call"] if isinstance(test.get("call"), dict) else test
    duration, message = as_number(call.get("duration")), test.get("message")
    duration_s = duration if duration is not None and 0 <= duration < 1e9 else None
    last = Attempt(outcome, None, duration_s, message if isinstance(message, str) else None)
    # A passing retry overwrites the failed attempt's XML and log, and only this key remembers it.
    first = outcome_named(str(test.get("first_attempt_status")))
    return [Attempt(first, None), last] if first and first not in ("passed", "skipped") else [last]


def _decode(source: Source, out: Output) -> None:
    try:
        document = json.loads(json_text(source, out.options))
    except (ValueError, RecursionError) as error:
        out.problem(MALFORMED, f"the JSON is broken: {error}", line_no=getattr(error, "lineno", None))
        return
    tests: defaultdict[str, list[Attempt]] = defaultdict(list)
    for test in _tests(document):
        if isinstance(test_id := test.get("nodeid"), str) and test_id:
            tests[test_id] += _attempts(test_id, test, out)
    write_tests(out, "json", tests)


DECODER = Decoder("results_json", 18, _recognises, _decode)
