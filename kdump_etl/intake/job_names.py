"""A job's name, from that of its folder or artifact: what stays the same from night to night."""

import re
from functools import lru_cache
from typing import NamedTuple

from kdump_etl.intake.cases import is_container, is_node, without_passing_words

_START, _END = r"(?<![^\W_])", r"(?![^\W_]|\.\d)"
#: torch_npu's three artifacts of one shard.
_SHARD_ARTIFACT = re.compile(r"(?:tests?-(?:reports|results|logs)|error-logs|ascend-cann-logs)-(?:(.*)-)?(\d{1,5})")
#: vllm-ascend's, which may begin with the branch.
_NODE_LOGS = re.compile(r"(?:(?:main|master)-)?(.+)-ascend-logs")
_CONTAINER_WORD = (
    r"(?:(?:nightly|test|tests|benchmark|error|ascend|cann|npu|junit|console|ci)[-_ ])*"
    r"(?:logs?|reports?|results?|artifacts?|dumps)|junit(?:[-_]xmls?)?"
)
_CONTAINER_AT_AN_END = re.compile(rf"^(?:{_CONTAINER_WORD})[-_ ]|[-_ ](?:{_CONTAINER_WORD})$", re.IGNORECASE)
_SHARD = re.compile(
    rf"""{_START}(?: (?:shard|part|split|chunk)[-_ =]?(\d+) (?:[-_ ]?of[-_ ]?\d+ | [-_]\d\d?$)?
                   | (\d+)[-_ ]?of[-_ ]?\d+ ){_END}
       | -p(\d+)$""",
    re.VERBOSE | re.IGNORECASE,
)
_ATTEMPT = re.compile(
    rf"{_START}(?:attempt[-_ ]?(\d{{1,3}})|(?!20[0-3]\d[01]\d[0-3]\d-)\d{{6,}}-(\d\d?)){_END}", re.IGNORECASE
)
_PASSING_NUMBER = re.compile(
    rf"""{_START}(?: (?:run|build|pr|pipeline)[-_ #]{{0,2}}\d+ | (?:retry|rerun)(?:[-_ ]?\d+)?
                   | (?:job[-_ ]?)?\d{{6,}} | (?=[a-f]*\d)(?=\d*[a-f])(?!(?:310|910|950)\D)[0-9a-f]{{7,40}} ){_END}
       | \#\d+""",
    re.VERBOSE | re.IGNORECASE,
)
#: Folders that hold jobs, and are none.
_HOLDS_JOBS = re.compile(r"nightly|nightlies|jobs|runs|downloads?|workspace|shards", re.IGNORECASE)
_CHIP = re.compile(
    rf"{_START}(?:ascend[-_]?)?(?:(?:310|910|950)(?:[a-z]{{1,2}}\d?|_9\d{{1,3}})|(?<=ascend)(?:310|910|950)|a[235]){_END}",
    re.IGNORECASE,
)


class JobName(NamedTuple):
    #: '' if nothing of the name is left, as of `shard-2` or `logs`.
    job: str
    shard: str
    attempt: int


@lru_cache(maxsize=1 << 16)
def job_name(name: str) -> JobName:
    shard = ""
    if artifact := _SHARD_ARTIFACT.fullmatch(name):
        name, shard = artifact[1] or "", artifact[2]
    elif artifact := _NODE_LOGS.fullmatch(name):
        name = artifact[1]
    attempt = _ATTEMPT.search(name)
    name = _without(_PASSING_NUMBER, without_passing_words(_without(_ATTEMPT, name)))
    name = "" if is_container(name) else _CONTAINER_AT_AN_END.sub("", name)
    if marked := _SHARD.search(name):
        name, shard = _without(_SHARD, name), shard or marked[marked.lastindex or 0]
    if is_container(name) or is_node(name) or _HOLDS_JOBS.fullmatch(name):
        name = ""
    return JobName(name, shard and str(int(shard)), max(int(attempt[attempt.lastindex or 0]), 1) if attempt else 1)


def is_chip(name: str) -> bool:
    return bool(_CHIP.fullmatch(name))


def chip_in(name: str) -> str:
    """The chip that a name shows, as `910b` in `junit-910B.xml`, or ''."""
    return found[0].lower() if (found := _CHIP.search(name)) else ""


def _without(words: re.Pattern[str], name: str) -> str:
    """Also without the marks that joined those words to the rest."""
    rest = words.sub("", name)
    if rest == name:
        return name
    rest = re.sub(r"[-_., ]+(?=[)\]])|(?<=[(\[])[-_., ]+", "", rest).replace("()", "").replace("[]", "")
    return re.sub(r"([-_. ])[-_. ]+", r"\1", rest).strip("-_., ")
