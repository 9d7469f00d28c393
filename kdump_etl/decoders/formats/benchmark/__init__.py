"""Benchmark results as JSON or JSON Lines. File names are free, so each tool is known by its keys."""

import re
from collections import defaultdict
from itertools import islice

from kdump_etl.decoders.formats.benchmark import (
    google_benchmark,
    lm_eval,
    own_results,
    pytest_benchmark,
    sglang,
    vllm,
    vllm_ascend,
)
from kdump_etl.decoders.formats.benchmark.document import Document, Kind, documents
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import check_count
from kdump_etl.decoders.support.output import Output, PastLimitError
from kdump_etl.decoders.support.result_files import opens_json
from kdump_etl.options import DecodeOptions
from kdump_etl.problems import MALFORMED, TRUNCATED

_TOOLS = (vllm, vllm_ascend, lm_eval, google_benchmark, pytest_benchmark, sglang, own_results)
_KINDS = [kind for tool in _TOOLS for kind in tool.KINDS]
_FILLED = re.compile(r"\S")
_OBJECTS_TRIED = 5


def _kinds_in(source: Source) -> list[Kind]:
    return [kind for kind in _KINDS if kind.shows_in(source)] if opens_json(source) else []


def _recognises(source: Source) -> bool:
    """A broken file that has the keys is ours too: a result that is lost must be said."""
    kinds = _kinds_in(source)
    try:
        return bool(kinds) and any(
            not isinstance(found, Document) or any(kind.fits(found) for kind in kinds)
            for found in islice(documents(source, DecodeOptions()), _OBJECTS_TRIED)
        )
    except PastLimitError:
        return True


def _decode(source: Source, out: Output) -> None:
    kinds = _kinds_in(source)
    of_kind: defaultdict[Kind, list[Document]] = defaultdict(list)
    for count, found in enumerate(documents(source, out.options), 1):
        check_count(count, "results", out.options)
        if not isinstance(found, Document):
            is_cut = not _FILLED.search(found.doc, found.pos) or found.msg.startswith("Unterminated")
            out.problem(TRUNCATED if is_cut else MALFORMED, f"the JSON is broken: {found.msg}", line_no=found.lineno)
        elif kind := next((kind for kind in kinds if kind.fits(found)), None):
            of_kind[kind].append(found)
        elif near := next((kind for kind in kinds if found.fields.keys() & set(kind.keys)), None):
            out.problem(MALFORMED, f"expected the keys {', '.join(near.keys)}", line_no=found.line_no)
    for kind, fitting in of_kind.items():
        kind.read(fitting, source, out)


DECODER = Decoder("benchmark", 18, _recognises, _decode)
