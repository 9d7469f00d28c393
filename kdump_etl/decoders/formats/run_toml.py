"""`run.toml`: the facts that a run, or the job or node in whose folder it lies, states about itself."""

import re
from typing import Any

from kdump_etl import facts
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import whole
from kdump_etl.decoders.support.output import Output
from kdump_etl.errors import KdumpError
from kdump_etl.intake.names import is_run_toml
from kdump_etl.problems import Problem
from kdump_etl.typed_files import keyword, toml_of, typed_text

BAD_FACT = Problem("bad_run_toml", "error", "`run.toml`, or a value in it, cannot be read. Correct it and load again.")
UNKNOWN_KEY = Problem(
    "unknown_run_fact", "warning", "`run.toml` has a key that kdump does not know. Put your own facts under `[labels]`."
)
_KEYS = (*facts.NAMES, *facts.JOB_NAMES)


def _decode(source: Source, out: Output) -> None:
    try:
        # A version such as 8.10 must keep its spelling.
        content = toml_of(typed_text(whole(source, out.options)), parse_float=str)
    except ValueError as error:
        line = re.match(r"line (\d+)", str(error))
        out.problem(BAD_FACT, str(error), line_no=int(line[1]) if line else None)
        return
    _read_facts(content, out)


def _read_facts(content: dict[str, Any], out: Output) -> None:
    for key, value in content.items():
        name = keyword(key).removesuffix("_sha")
        if name == "run" and isinstance(value, dict):
            _read_facts(value, out)
        elif name in ("label", "labels"):
            _read_labels(value, out)
        elif name not in _KEYS:
            out.problem(
                UNKNOWN_KEY,
                f"the key {key!r} is ignored; the keys are {', '.join(_KEYS)}; put your own under [labels]",
            )
        else:
            _state(name, value, out)


def _read_labels(labels: object, out: Output) -> None:
    if isinstance(labels, dict):
        for key, value in labels.items():
            _state(facts.LABEL + key, value, out)
        return
    for label in labels if isinstance(labels, list) else [labels]:
        key, equals, value = str(label).partition("=")
        if equals:
            _state(facts.LABEL + key.strip(), value, out)
        else:
            out.problem(BAD_FACT, f"the label {label!r} is not KEY=VALUE")


def _state(name: str, value: object, out: Output) -> None:
    try:
        if isinstance(value, dict | list):
            raise KdumpError(f"{name}: expected one value, found {value!r}")
        if text := facts.checked(name, str(value).lower() if isinstance(value, bool) else value):
            out.fact(name, text, trust=facts.STATED)
    except KdumpError as error:
        out.problem(BAD_FACT, str(error))


DECODER = Decoder("run_toml", 18, lambda source: is_run_toml(source.name), _decode)
