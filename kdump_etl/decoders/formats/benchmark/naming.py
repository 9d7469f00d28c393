"""The name of a benchmark whose file gives it none: its path, less what changes from night to night."""

import re

from kdump_etl.decoders.support.base import Source
from kdump_etl.facts import without_stamps
from kdump_etl.intake.cases import case_name

_CHANGING = re.compile(
    r"""(?<![a-z\d]) (?:
        (?:ip-)? \d{1,3} (?:\.\d{1,3}){3} | ip (?:-\d{1,3}){4} | localhost
      | (?:(?:npu|ascend|atlas|ci|gpu)[-_]?)? (?:node|host|runner|worker|server|machine|agent|vm|bms|ecs|pod)
        (?:-?[a-z]?\d+[a-z]? | _\d+ | -[a-z]) (?:-\d+)*
      | (?:npu|ascend|atlas) (?:-a\d|-\d{3}[a-z]\d?)? -\d\d (?:-\d+)*
      | (?:pid|run|build) [-_]? \d+
      | \d{7,} | (?=[a-f]*\d) (?=\d*[a-f]) [\da-f]{7,40}
    ) (?![a-z\d])""",
    re.VERBOSE | re.IGNORECASE,
)
#: vLLM's own name for a file repeats two settings. A change in them starts a history, and is no missing case.
_DEFAULT_SETTINGS = re.compile(r"-(?:inf|[\d.]+)qps(?:-concurrency\d+)?(?=-)")
_SAYS_NOTHING = re.compile(r"(?:(?:bench(?:mark)?|results?|metrics|out(?:put)?|perf)[-_]?)*", re.IGNORECASE)


def _steady_stem(source: Source) -> str:
    stem = re.sub(r"(?i)\.(?:jsonl?|ndjson|csv|tsv|txt)$", "", source.basename)
    steady = _CHANGING.sub("", _DEFAULT_SETTINGS.sub("", without_stamps(stem)))
    return stem if steady == stem else re.sub(r"([-_. ])[-_. ]+", r"\1", steady).strip("-_. ")


def name_from_path(source: Source) -> str:
    """The first folder of a path that holds a result is its job."""
    folder = case_name(tuple((name, False) for name in source.name.split("/")[1:-1]), "")
    stem = _steady_stem(source)
    if folder and (_SAYS_NOTHING.fullmatch(stem) or folder.rpartition("/")[2] == stem):
        return folder
    return "/".join(filter(None, (folder, stem))) or "benchmark"
