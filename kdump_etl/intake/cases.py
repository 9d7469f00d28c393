"""The case that a file belongs to, from the folders that it lies in."""

import re
from collections.abc import Sequence
from functools import lru_cache

from kdump_etl.facts import without_dates, without_stamps
from kdump_etl.intake.names import is_same_name, without_archive_suffix

# Where the folders that CANN and its tools make begin. It is matched against the rest of the path.
_MADE_BY_CANN = re.compile(
    r"""
    (?: ascend/log | (?:run|debug|security)/(?:plog|device-\d+) | plog | slog | hisi_logs | atrace
      | (?:device|device-os|dev-os|host)-\d+ | asys_output_\d+ | dfx/(?:log|ops|graph|data-dump)
      | extra-info | data-dump | npu_collect_intermediates | kernel_meta[^/]* | PARSER_\d+ | PROF_[^/]+
      | printf/\d{14} | \d{14}/\d+ | rank_\d+ | step\d+/(?:rank|proc)\d* | dump_tensor_data
      | [^/]*_ascend_(?:pt|ms) | ASCEND_PROFILER_OUTPUT | mindstudio_profiler_output | OPPROF_[^/]+
    )/
    """,
    re.VERBOSE,
)
_MINDSPORE_STEP = re.compile(r"(?:0|[1-9]\d*)/\d{14}/\d+/")
_CONTAINER = re.compile(
    r"""
    (?:(?:ascend|cann|npu|kernel|op|operator|exception|data|debug|collected|ci|junit|cases)[-_])*
      (?:logs?|dumps?|outputs?|results?|reports?|artifacts?|xmls?)
    | tests?[-_](?:logs|results|reports|outputs) | .*ascend-logs | dump_path | dump_data | printf
    | ascend | cases | collection | junit | goldens? | expected | data | inputs? | out | npy | tmp | var | root
    | (?:tests?-(?:reports|results|logs)|error-logs|ascend-cann-logs)-(?:.*-)?\d+
    | (?:retry|rerun)(?:[-_ ]?\d+)? | attempt[-_ ]?\d+ | pytest-of-.+ | pytest-\d+
    | prof | profiles? | profiling | profiler | external-dp | node[-_]?\d+[-_].*logs
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SHARD = re.compile(r"(?:shard|part)[-_ ]?\d+(?:[-_]?of[-_]?\d+)?", re.IGNORECASE)
_NODE = re.compile(r"(?:node|worker|machine|pod)[-_]?\d+|\d{1,3}(?:\.\d{1,3}){3}", re.IGNORECASE)
_RANK = re.compile(r"(?:local[-_]?)?rank[-_]?\d+", re.IGNORECASE)
_NUMBERED = re.compile(r".+[-_. #]\d+")
_TIME_OF_DAY = re.compile(r"(?:[01]\d|2[0-3])([-_:.]?)[0-5]\d\1[0-5]\d")
_PID_OR_EPOCH = re.compile(r"(?<![a-z])pid[-_=]?\d+|(?<![\da-z])1[5-9]\d{8}(?:\d{3}){0,3}(?![\da-z])", re.IGNORECASE)

#: A step of a path inside a run, and whether it is an archive.
Folder = tuple[str, bool]


@lru_cache(maxsize=1 << 16)
def case_name(folders: tuple[Folder, ...], root_name: str, *, starts_with_case: bool = False) -> str:
    """The folders before the first that CANN made, less plain containers, nodes, ranks, shards, times and pids.

    An archive is packaging, and which one holds a test can change. It names a case only if no folder inside it does.
    With `starts_with_case` the first folder counts, though its name is a container's.
    """
    names = plain_names(folders)
    kept = names[:1] if starts_with_case else []
    packaging: list[str] = []
    for index in range(len(kept), first_made_by_cann(names)):
        name, packed = without_passing_words(names[index]), folders[index][1]
        if not name or is_container(name) or is_node(name) or is_rank(name) or _SHARD.fullmatch(name):
            continue
        if packed and name.endswith(".npz"):
            continue
        if repeats_root(names[index], root_name, is_packaging=packed or (index > 0 and folders[index - 1][1])):
            continue
        if index > 0 and not without_dates(names[index - 1]) and _TIME_OF_DAY.fullmatch(name):
            continue
        if not packed:
            kept.append(name)
            packaging = []
        elif name not in (*kept[-1:], *packaging):
            packaging.append(name)
    return "/".join(kept + packaging)


def plain_names(folders: Sequence[Folder]) -> list[str]:
    return [without_archive_suffix(name) if packed else name for name, packed in folders]


@lru_cache(maxsize=4096)
def is_container(name: str) -> bool:
    return bool(_CONTAINER.fullmatch(name))


def is_node(name: str) -> bool:
    return bool(_NODE.fullmatch(name))


def is_rank(name: str) -> bool:
    return bool(_RANK.fullmatch(name))


def repeats_root(name: str, root_name: str, *, is_packaging: bool) -> bool:
    """A plain folder `add` in the run `add` may be a case; `build_77` in `build-77` is not."""
    return is_same_name(name, root_name) and (is_packaging or bool(_NUMBERED.fullmatch(name)))


def first_made_by_cann(names: Sequence[str]) -> int:
    return _first_made_by_cann(tuple(names))


@lru_cache(maxsize=1 << 16)
def _first_made_by_cann(names: tuple[str, ...]) -> int:
    for index in range(len(names)):
        rest = "/".join(names[index:]) + "/"
        if _MADE_BY_CANN.match(rest) or (index > 0 and _MINDSPORE_STEP.match(rest)):
            return index
    return len(names)


@lru_cache(maxsize=4096)
def without_passing_words(name: str) -> str:
    """The name without the times and pids that change from night to night."""
    steady = _PID_OR_EPOCH.sub("", without_stamps(name))
    return name if steady == name else re.sub(r"([-_. ])[-_. ]+", r"\1", steady).strip("-_. ")
