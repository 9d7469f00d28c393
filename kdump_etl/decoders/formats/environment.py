"""Facts about a run's machine and code: in consoles, CANN's `.info` files, asys reports and result JSON.

Each kind of evidence has its trust: what is installed beats what a variable or label claims.
"""

import re
from collections.abc import Iterator

from kdump_etl.decoders.console_text.patterns import any_of
from kdump_etl.decoders.console_text.sifting import Block, blocks, holds, sieve, sign
from kdump_etl.decoders.console_text.writers import PREFIX
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.text import is_text

_INSTALLED, _REPORTED, _CLAIMED, _HINTED = 40, 30, 20, 10

#: A fact's name, value and trust, and the index of its line.
Fact = tuple[str, str, int, int]

_VERSION = r"\d{1,2}\.\d{1,2}(?:\.\w{1,12}){0,4}(?:-\w{1,12}(?:\.\d{1,3})?)?"
_SOC = r"(?:Ascend[ _]?)?((?:310|610|910|950)\w{0,12}|A[235])"
_SHA = r"[0-9a-f]{7,40}"
_HOST = r"[A-Za-z0-9][\w.-]{0,100}"
#: By the name of a variable, property, column or label, less its case and punctuation: the fact, and its form.
_PROPERTIES = {
    name: (fact, re.compile(form, re.IGNORECASE))
    for fact, form, names in (
        ("cann", rf"(?:CANN[ -]?|v)?({_VERSION})", "cann cannversion canntoolkitversion ascendtoolkitversion"),
        ("driver", f"({_VERSION})", "driver npudriver npudriverversion ascenddriverversion"),
        ("soc", _SOC, "soc socversion socname hardware chip npu chipname"),
        ("commit", f"({_SHA})", "commit commitid commitsha gitcommit gitsha githubsha cicommitsha revision"),
        ("host", f"(?!localhost$|none$|unknown$)({_HOST})", "host hostname machinename"),
    )
    for name in names.split()
}
#: Names that are safe to believe wherever they stand in a console.
_SETTING = re.compile(
    r"(?:^|[\s\"{,])(cann(?:[ _]toolkit)?[ _]version|^cann|soc[ _]version|npu[ _]driver[ _]version|^hostname"
    r"|machine name|github_sha|git_commit|ci_commit_sha|(?<=\")hardware)\"? ?[:=] *[\"']?([\w.-]{1,100}(?: 9\w+)?)",
    re.IGNORECASE,
)
_CLUES = (
    (r"npu-smi +[\w.]+ +Version: *" + f"({_VERSION})", "driver", _REPORTED),
    (rf"Running on ({_HOST}) in /", "host", _REPORTED),
    (rf"(?:Checking out Revision|HEAD is now at) ({_SHA})\b", "commit", _CLAIMED),
    (r"Runner name: '[\w.-]{0,60}?\b(a[235]|310p)\b", "soc", _HINTED),
    # The package that is under test carries the commit that it was built from.
    (rf"(?i)(?:ascend|npu)[^+]{{0,60}}\d\+g(?:it)?({_SHA})\b", "commit", _CLAIMED + 5),
    (rf"(?i)(?:vllm|sglang)[^+]{{0,60}}\d\+g({_SHA})\b", "commit", _HINTED),
)
_PATTERNS = tuple((re.compile(pattern), name, trust) for pattern, name, trust in _CLUES)
_SIGNS = sign(
    any_of("npu-smi", "ersion=", "Commit hash", "CANN", "cann_version", "SOC_VERSION", "soc_version", "Chip Name"),
    any_of("| Health", "Machine name", "Runner name", "ostname", "HOSTNAME", "Running on ", "out Revision"),
    any_of("HEAD is now", "_SHA", "GIT_COMMIT", "+g", '"hardware"', "--format="),
)
_OF_INTEREST = sieve(
    r"(?i)npu-smi|version=|commit hash|cann(?:[ _]toolkit)?[ _]version|cann ?:|(?:soc|driver)[ _]version|chip name"
    r"|\| *npu +name|(?:machine|runner) name|hostname|running on |out revision|head is now|_sha\b|git_commit|\d\+g"
    r'|"hardware"|log -1 --format=|\| *(?:driver|toolkit|runtime|cann)\b'
)
_PAIR = re.compile(r"(?:^|\s)(\w{1,40})=\"?([^\s\"]*)\"?$")
_NEARBY_LINES = 16
_LINE_CHARS = 1000


def note_property(out: Output, name: str, value: str, line_no: int | None) -> None:
    """Note what a report states under a name, if that is a fact of ours."""
    if found := _property(name, value):
        out.fact(found[0], found[1], trust=_CLAIMED - 5, line_no=line_no)


def is_property(name: str) -> bool:
    return _plain(name) in _PROPERTIES


def _plain(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _property(name: str, value: str) -> tuple[str, str] | None:
    fact, form = _PROPERTIES.get(_plain(name), ("", None))
    found = form.fullmatch(value.strip()) if form else None
    return (fact, _spelled(fact, found[1])) if found else None


def _spelled(fact: str, value: str) -> str:
    """A chip as `npu-smi` writes it, so that two sources agree."""
    return re.sub(r"PRO|PREMIUM", lambda word: word[0].title(), value.upper()) if fact == "soc" else value


class _Lines:
    """The lines of a block, without their prefixes; '' beyond its ends."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._known: dict[int, str] = {}

    def __getitem__(self, index: int) -> str:
        if index not in self._known:
            self._known[index] = PREFIX.sub("", self._block[index][:_LINE_CHARS], count=1).strip()
        return self._known[index]

    def after(self, index: int) -> list[str]:
        return [self[index + step] for step in range(1, _NEARBY_LINES)]

    def before(self, index: int) -> list[str]:
        """The nearest comes first."""
        return [self[index - step] for step in range(1, _NEARBY_LINES)]


def _stated(lines: _Lines, index: int, _: Source) -> Iterator[Fact]:
    line = lines[index]
    # An assert gives the version that its kernel was compiled with, which the log decoders note.
    for name, value in _SETTING.findall(line) if "[ASSERT]" not in line else ():
        if found := _property(name, value):
            yield *found, _HINTED + 2 if name == "hardware" else _CLAIMED, index
    for pattern, name, trust in _PATTERNS:
        if clue := pattern.search(line):
            yield name, _spelled(name, clue[1]), trust, index
    if "log -1 --format=" in line and (sha := re.fullmatch("'?([0-9a-f]{40})'?", lines[index + 1])):
        yield "commit", sha[1], _CLAIMED + 1, index + 1


def _commit(lines: _Lines, index: int, _: Source) -> Iterator[Fact]:
    """A plugin's job prints its host project's commit as well, each under a heading."""
    if found := re.search(rf"(?i)commit hash: *({_SHA})\b", lines[index]):
        titles = (
            line for line in lines.before(index) if re.search("[A-Za-z]", line) and not re.search(r"\w: +\S", line)
        )
        is_plugin = re.search("(?i)ascend|npu", lines[index][: found.start()] or next(titles, ""))
        yield "commit", found[1], _INSTALLED if is_plugin else _REPORTED, index


def _info_file(lines: _Lines, index: int, source: Source) -> Iterator[Fact]:
    """`ascend_toolkit_install.info`, or the `version.info` of the driver or of one of CANN's components."""
    if not (own := re.search(rf"(?:^|\s)([Vv])ersion=\"?({_VERSION})\"?$", lines[index])):
        return
    pairs: dict[str, str] = {}
    for side in (lines.after(index), lines.before(index)[:1] if own[1] == "v" else []):
        for pair in map(_PAIR.search, side):
            if not pair or pair[1].lower() == "version":
                break
            pairs.setdefault(pair[1].lower(), pair[2])
    place = source.name.lower() if source.basename.endswith(".info") else lines[index - 1].lower()
    if "firmware_version" in pairs or "firmware" in place:
        return
    if "ascendhal_version" in pairs or re.search(r"driver(?:/version.info|\W*$| version)", place):
        yield "driver", own[2], _INSTALLED, index
    elif release := re.search(_VERSION, pairs.get("version_dir", "")):
        yield "cann", release[0], _REPORTED, index  # The component's own number can be of another series.
    elif "cann" in (package := pairs.get("package_name", "").lower()) or (own[1] == "v" and "innerversion" in pairs):
        trust = _INSTALLED if "toolkit" in package or not package else _INSTALLED - 5
        yield "cann", own[2], trust, index
        if "innerversion" in pairs:
            yield "cann_build", pairs["innerversion"], trust, index
    elif place.endswith("toolkit_install.info"):
        yield "cann", own[2], _INSTALLED, index
    elif (
        place.endswith("version.info")
        and not re.search(r"\.[TB]\d", own[2])
        and re.search("cann|ascend|toolkit", place)
    ):
        yield "cann", own[2], _HINTED, index


def _cards(lines: _Lines, index: int, _: Source) -> Iterator[Fact]:
    """The table of `npu-smi info`, and the list of `npu-smi info -t board`."""
    if re.search(r"\| *NPU +Name", lines[index]):
        rows = (re.search(rf"\| *\d+ +{_SOC} *\|", line) for line in lines.after(index))
        if row := next(filter(None, rows), None):
            is_a3 = row[1] == "910" and "Phy-ID" in lines[index + 1]
            yield "soc", "A3" if is_a3 else row[1], _REPORTED, index
    elif chip := re.search(rf"Chip Name *: *{_SOC}$", lines[index]):
        models = (re.search(r"NPU Name *: *(9\d{3})$", line) for line in (*lines.after(index), *lines.before(index)))
        if model := next(filter(None, models), None):
            yield "soc", f"{chip[1]}_{model[1]}", _INSTALLED, index
        elif chip[1] != "910":
            yield "soc", chip[1], _REPORTED, index


def _asys(lines: _Lines, index: int, source: Source) -> Iterator[Fact]:
    """The tables of asys's `software_info.txt` and `status_info.txt`."""
    if source.basename.endswith("_info.txt"):
        if row := re.search(rf"(?i)\| *(driver|toolkit|runtime|cann)[a-z ]*\| *({_VERSION}) *\|", lines[index]):
            if row[1].lower() == "driver":
                yield "driver", row[2], _REPORTED, index
            elif not re.search(r"\.[TB]\d", row[2]):
                yield "cann", row[2], _HINTED if row[1].lower() == "runtime" else _CLAIMED, index
        elif chip := re.search(rf"(?i)\| *chip name *\| *{_SOC}\b(?<!910)", lines[index]):
            yield "soc", _spelled("soc", chip[1]), _CLAIMED, index


def _facts(source: Source, out: Output | None = None) -> Iterator[Fact]:
    for block in blocks(source, out):
        lines = _Lines(block)
        for index in block.matching(_OF_INTEREST).tolist():
            for read in (_stated, _commit, _info_file, _cards, _asys):
                for name, value, trust, at in read(lines, index, source):
                    yield name, value, trust, block.first_line + at


def _recognises(source: Source) -> bool:
    """The signs are common words, so a file is claimed only if it does give a fact."""
    if not is_text(source) or not (source.basename.endswith("_info.txt") or holds(source, _SIGNS)):
        return False
    return next(_facts(source), None) is not None


def _decode(source: Source, out: Output) -> None:
    for name, value, trust, line_no in _facts(source, out):
        out.fact(name, value, trust=trust, line_no=line_no)


DECODER = Decoder("environment", 1, _recognises, _decode, shares_file=True)
