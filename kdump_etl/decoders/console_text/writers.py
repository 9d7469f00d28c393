"""Whose output a stretch of a console is, by the prefixes that launchers put before each line."""

import re
from collections.abc import Iterator

from kdump_etl.decoders.console_text.cleaning import BREAK

#: vLLM and Ray; they nest.
_PROCESS = r"\([\w.:<>= -]{0,80}?\bpid=\d{1,10}(?:, ?ip=[\w.:]{1,45})?\)"
#: torchrun, PyTorch, pytest-xdist, Open MPI and kubectl.
_RANK = (
    r"\[(?:(?i:rank|default|gw|worker|node|trainer|proc)[ _:=-]?\d{1,6}"
    r"|\d{1,6},\d{1,6}(?=\]<std)|pod/[\w./-]{1,200})\]"
    # The watchdog's own `[Rank 2]` is part of its message, and counts within a group.
    r"(?! (?:Watchdog|HCCL watchdog))"
)
#: With no group around an alternative, `re` skips to the next bracket.
_TAG = re.compile(f"{_PROCESS}|{_RANK}", re.ASCII)
_CI_TIME = r"(?:\[?\d{4}-\d\d-\d\d[T ][\d:.,]{8,18}Z?\]? |\[?\d\d:\d\d:\d\d\]? )"
#: srun, pdsh and Compose name the writer with a bare word that ends in a digit. A fraction is a clock.
_LABEL = re.compile(
    rf"{_CI_TIME}? ?(?!E[A-Z0-9]\d{{4}}\b|\d+\.\d+[: ]|\d{{7}})"
    r"(?:\[(\d{1,4})\]:? |([\w.-]{0,60}\d)(?:: | {0,40}\| ))",
    re.ASCII,
)
#: What stands before the text of a line, as far as it can be told from the text.
PREFIX = re.compile(
    rf"(?:{_CI_TIME}|{_PROCESS} ?|{_RANK}(?:<std\w+>)?:? ?"
    r"|[A-Z]{4,7} \d\d-\d\d [\d:]{8} \[[\w./]+:\d+\] |E {3,}|> )*",
    re.ASCII,
)
#: Tags this close together belong to one prefix.
_PREFIX_GAP = 3
_MAX_WRITER_LENGTH = 300


def tags(prefix: str) -> list[str]:
    return [tag[0] for tag in _TAG.finditer(prefix)]


def stretches(line: str) -> Iterator[tuple[int, str, str]]:
    """The parts of a line that have one writer each: where each starts, its text, and its writer or ''."""
    offset = 0
    for piece in line.split(BREAK):
        label = _LABEL.match(piece)
        start, writer, tag_end = 0, (label[1] or label[2]) if label else "", None
        for tag in _TAG.finditer(piece):
            is_process = piece[tag.start()] == "("
            if tag_end is not None and tag.start() - tag_end <= _PREFIX_GAP:
                # A process prefixes every line, but the rank inside it only some.
                if len(writer) < _MAX_WRITER_LENGTH and (is_process or "pid=" not in writer):
                    writer += f" {tag[0]}"
            elif is_process or "pid=" not in writer or tag.start() - (tag_end or 0) > 80:
                if tag.start():
                    yield offset + start, piece[start : tag.start()], writer
                start, writer = tag.start(), tag[0]
            tag_end = tag.end()
        yield offset + start, piece[start:], writer
        offset += len(piece) + 1
