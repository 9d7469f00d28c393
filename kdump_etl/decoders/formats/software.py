"""The software that a job ran: the commit of each repository, the container image, and the Python packages.

Where a console shows one of them twice, as before and after an install, the later stands.
"""

import re
from collections.abc import Iterator

from kdump_etl.decoders.console_text.sifting import Block, blocks, holds, sieve, sign
from kdump_etl.decoders.console_text.writers import PREFIX
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import is_text
from kdump_etl.facts import COMMIT_OF, PACKAGE

#: A fact's name and value, and its line.
Fact = tuple[str, str, int]

_TRUST = 30
_LINE_CHARS = 600
_SHA = r"([0-9a-f]{7,40})\b"
_NAME = r"([A-Za-z0-9][\w.-]{0,100})"
_IMAGE = r"((?=[^\s/:]*[/:])\w[\w./:@-]{1,300}\w)"
_SIGNS = sign(
    "ommit hash|out Revision|log -1 --format=|Checking out |Submodule path",
    "with image|mage for |up to date for |docker pull|docker inspect|IMAGE=",
    "pip list|pip freeze|pip3 freeze|---- -----|numpy==|torch==|pytest==|setuptools==",
)
_OF_INTEREST = sieve(
    r"(?i:commit hash)|out Revision|log -1 --format=|Checking out |Submodule path|Syncing repository|Git repository in"
    r"|upstream changes from|Cloning repository|with image|mage for |up to date for |docker (pull|inspect)|IMAGE="
    r"|Digest: sha256|Package +Version|\w==\d| @ [a-z+]+://|-e git\+"
)
# actions/checkout, Jenkins's git plugin and GitLab's runner name the repository first, and its commit some lines later.
_REPOSITORY = re.compile(
    r"(?:Syncing repository:|Fetching upstream changes from|Cloning repository|Git repository in) "
    rf"\S*?{_NAME}(?<!\.git)(?:/?\.git)?/?$"
)
_CHECKED_OUT = re.compile(rf"Checking out (?:Revision )?{_SHA}")
_SUBMODULE = re.compile(rf"Submodule path '([^']+)': checked out '{_SHA}")
_COMMIT_HASH = re.compile(rf"(.*?)commit hash: *{_SHA}", re.IGNORECASE)
_HEADING_WORDS = re.compile(r"\b(?:git|information|info|repository|repo|details)\b|[^\w./ -]|-{2,}", re.IGNORECASE)
_IMAGES = re.compile(
    r"(?:executor with image|newer image for|up to date for|docker pull|docker inspect -f \.) "
    + _IMAGE
    + r"|^(?:export |\+ )?(?:CI_JOB_|DOCKER_|CONTAINER_)?IMAGE=[\"']?"
    + _IMAGE
)
#: `gh run view --log` puts the job and the step before the time, and GitLab a number after it.
_UP_TO_CI_TIME = re.compile(r"^(?:[^\t]*\t){0,2}\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +])?")
_DIGEST = re.compile(r"Digest: (sha256:[0-9a-f]{64})")
_LIST_HEADING = re.compile(r"Package +Version(?: +[A-Z][\w ]*)?")
_LISTED = re.compile(rf"{_NAME} +(\d[\w.+!-]{{0,100}})(?: +\S+){{0,2}}")
_FROZEN = re.compile(rf"{_NAME}(?:===?(\d[\w.+!-]{{0,100}})| @ ([a-z+]+://\S+))")
_EDITABLE = re.compile(rf"-e git\+\S+@{_SHA}#egg={_NAME}\S*")
#: Fewer pins in a row are more likely a command's arguments or a message than `pip freeze`.
_FEWEST_FROZEN = 3
_HEADING_LINES = 8


def _plain(line: str) -> str:
    return PREFIX.sub("", _UP_TO_CI_TIME.sub("", line[:_LINE_CHARS], count=1), count=1).strip()


def _package(name: str) -> str:
    """Spelt as the packaging specifications normalise it."""
    return PACKAGE + re.sub(r"[-_.]+", "-", name).lower()


def _heading(lines: Block, index: int) -> str:
    """The nearest line above that is neither a rule nor `key: value`."""
    above = (_plain(lines[index - 1 - step]) for step in range(_HEADING_LINES))
    title = next((line for line in above if re.search("[A-Za-z]", line) and not re.search(r"\w: +\S", line)), "")
    return title if _HEADING_WORDS.search(title) or " " not in title else ""


class _Reader:
    def __init__(self) -> None:
        self._repository = ""
        self._is_listing = False
        self._frozen: list[Fact] = []

    def read(self, source: Source, out: Output | None = None) -> Iterator[Fact]:
        for lines in blocks(source, out):
            if self._is_listing:
                yield from self._listed(lines, 0)
            for index in lines.matching(_OF_INTEREST).tolist():
                line, line_no = _plain(lines[index]), lines.first_line + index
                if _LIST_HEADING.fullmatch(line):
                    yield from self._listed(lines, index + 1)
                elif pin := _FROZEN.fullmatch(line):
                    yield from self._pinned((_package(pin[1]), pin[2] or _without_password(pin[3]), line_no))
                elif pin := _EDITABLE.fullmatch(line):
                    yield from self._pinned((_package(pin[2]), pin[1], line_no))
                else:
                    yield from ((name, value, line_no) for name, value in self._announced(line, lines, index))

    def _listed(self, lines: Block, start: int) -> Iterator[Fact]:
        self._is_listing = True
        for index in range(start, len(lines)):
            line = _plain(lines[index])
            if row := _LISTED.fullmatch(line):
                yield _package(row[1]), row[2], lines.first_line + index
            elif not re.fullmatch("[- ]+", line):
                self._is_listing = False
                return

    def _pinned(self, fact: Fact) -> Iterator[Fact]:
        # An editable install puts a comment before its line.
        self._frozen = (
            [*self._frozen[-_FEWEST_FROZEN:], fact] if self._frozen and fact[2] - self._frozen[-1][2] <= 3 else [fact]
        )
        if len(self._frozen) >= _FEWEST_FROZEN:
            yield from self._frozen

    def _announced(self, line: str, lines: Block, index: int) -> Iterator[tuple[str, str]]:
        if found := _REPOSITORY.search(line):
            self._repository = found[1]
        elif found := _COMMIT_HASH.match(line):
            title = found[1] if re.search("[A-Za-z]", found[1]) else _heading(lines, index)
            if name := "-".join(_HEADING_WORDS.sub(" ", title).lower().split()):
                yield COMMIT_OF + name[:100], found[2]
        elif found := _SUBMODULE.match(line):
            yield COMMIT_OF + found[1], found[2]
        elif found := _IMAGES.search(line):
            yield "image", found[1] or found[2]
        elif found := _DIGEST.fullmatch(line):
            yield "image_digest", found[1]
        elif self._repository:
            below = _plain(lines[index + 1]) if "log -1 --format=" in line else ""
            if found := _CHECKED_OUT.match(line) or re.fullmatch(f"'?{_SHA}'?", below):
                yield COMMIT_OF + self._repository.lower(), found[1]


def _without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^/@]*@", "", url)


def _recognises(source: Source) -> bool:
    if not is_text(source) or not (holds(source, _SIGNS) or _FROZEN.match(source.head[:200].decode("latin-1"))):
        return False
    return next(_Reader().read(source), None) is not None


def _decode(source: Source, out: Output) -> None:
    last = {name: (value, line_no) for name, value, line_no in _Reader().read(source, out)}
    for name, (value, line_no) in last.items():
        out.fact(name, value, trust=_TRUST, line_no=line_no)


DECODER = Decoder("software", 18, _recognises, _decode, shares_file=True)
