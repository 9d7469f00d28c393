"""The wordings of failures, as SQL.

DuckDB compiles a pattern that comes from a column again for every row. So the patterns are constants in macros, and
only what is said of them is in views.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from kdump_etl.decoders.messages.wordings import Detail, Wording, any_of, built_in_rules, codes, kinds, team_rules
from kdump_etl.derive.literals import quote

_Statement = Callable[[Path], str]


def _wordings(folder: Path) -> list[Wording]:
    """A team's own come first, and so win."""
    return [*team_rules(folder).wordings, *built_in_rules().wordings]


def _regex(pattern: str) -> str:
    return quote(f"(?m){pattern}")


def _matches_any(patterns: Sequence[str]) -> str:
    return f"(line) as regexp_matches(line, {_regex(any_of(list(patterns)))})" if patterns else "(line) as false"


def _wording_in(folder: Path) -> str:
    branches = []
    for number, wording in enumerate(_wordings(folder)):
        holds = " and ".join(f"regexp_matches(report, {_regex(it)})" for it in (wording.pattern, wording.also) if it)
        groups = (0, wording.group_no("subject") or 0)
        matched, subject = (f"regexp_extract(report, {_regex(wording.pattern)}, {group})" for group in groups)
        subject = "''" if "(?P<subject>)" in wording.pattern else subject  # Each use of a pattern compiles it.
        branches.append(f"when {holds} then {{wording_no: {number}, matched: {matched}, subject: {subject}}}")
    return f"(report) as case {' '.join(branches)} end"


def _details_in(_: Path) -> str:
    def value(detail: Detail) -> str:
        found = f"nullif(regexp_extract(report, {_regex(detail.pattern)}, {detail.group_no('value')}), '')"
        return f"if(kind in ({', '.join(map(quote, detail.kinds))}), {found}, null)" if detail.kinds else found

    choices = defaultdict(list)
    for detail in built_in_rules().details:
        choices[detail.field].append(value(detail))
    values = (f"{quote(name)}: coalesce({', '.join(found)})" for name, found in choices.items())
    return f"(report, kind) as {{{', '.join(values)}}}"


def _is_telling(folder: Path) -> str:
    worded = (pattern for wording in _wordings(folder) for pattern in (wording.pattern, wording.also) if pattern)
    return _matches_any([*worded, *(detail.pattern for detail in built_in_rules().details)])


def _rows(columns: str, rows: Iterable[Sequence[str | int]]) -> str:
    cells = (", ".join(quote(cell) if isinstance(cell, str) else str(cell) for cell in row) for row in rows)
    return f" as from (values ({'), ('.join(cells)})) as entries ({columns})"


def _wording_rows(folder: Path) -> str:
    rows = (
        (number, it.name or it.title or it.pattern, it.kind, it.role, it.title, it.advice, it.is_placed)
        for number, it in enumerate(_wordings(folder))
    )
    return _rows("wording_no, wording, kind, role, title, advice, is_placed", rows)


_MACROS: dict[str, _Statement] = {
    "internal.wording_in": _wording_in,
    "internal.details_in": _details_in,
    "internal.is_telling": _is_telling,
    "internal.is_teams_wording": lambda folder: _matches_any([it.pattern for it in team_rules(folder).wordings]),
    "internal.is_teams_harmless": lambda folder: _matches_any([it.pattern for it in team_rules(folder).harmless]),
    "internal.is_harmless": lambda _: _matches_any([it.pattern for it in built_in_rules().harmless]),
    "internal.is_wrapper": lambda folder: _matches_any(
        [it.pattern for rules in (team_rules(folder), built_in_rules()) for it in rules.wrappers]
    ),
}
_VIEWS: dict[str, _Statement] = {
    "internal.wordings": _wording_rows,
    "internal.failure_kinds": lambda _: _rows("kind, title, advice", ((it, *said) for it, said in kinds().items())),
    "internal.known_codes": lambda _: _rows(
        "entry_no, code, kind, meaning, is_wait", ((number, *code) for number, code in enumerate(codes()))
    ),
}


def _created(what: str, name: str, rest: _Statement) -> _Statement:
    return lambda folder: f"create or replace {what} {name}{rest(folder)}"


#: Each macro or view, and what gives its statement from the folder of the team's files.
FAILURE_RULES = {
    name: _created(what, name, rest)
    for what, named in (("macro", _MACROS), ("view", _VIEWS))
    for name, rest in named.items()
}
