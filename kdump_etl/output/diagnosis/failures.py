"""The facts of a failure that is no AI Core fault, as labelled lines of plain text."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kdump_etl.answers.diagnosis.model import Record
from kdump_etl.output.diagnosis.facts import Facts, cut, phrase
from kdump_etl.wording import place

_QUOTED_CHARACTERS = 260
_BRIEF_CHARACTERS = 140
_CONSEQUENCES, _PLACES = 4, 3


def failure_headline(failure: Record) -> str:
    if failure["is_stale"]:
        return f"From an earlier run or attempt: {failure['cause']}"
    return f"This did no harm: {failure['cause']}" if failure["is_provoked"] else failure["cause"]


def failure_facts(alike: Sequence[Record]) -> Facts:
    """Of failures with one signature: the first in full, and where the others were."""
    failure, *repeats = alike
    facts = {
        "Kind": [failure["kind"] + phrase(failure, code=", code {}") + phrase(failure, meaning=": {}")],
        "Names": [phrase(failure, operator="{}", argument="argument {}", peer="peer {}", size_bytes="{} bytes")],
        "Case": [phrase(_named(failure), case_name="{}", job="job {}")],
        "Process": [phrase(failure, rank="rank {}", pid="process {}", device_id="device {}", host="on {}")],
        "Evidence": list(quotes(failure["evidence"])),
        "Also in": cut([whereabouts(repeat) for repeat in repeats], _PLACES),
        "Led to": consequences([each for one in alike for each in one["consequences"]]),
        "Signature": [f"{failure['signature']} ({failure['signature_id']})"],
        "History": [_history(failure["history"])],
        "Try next": [] if failure["is_remark"] else [failure["next_step"]],
    }
    return {label: lines for label, lines in facts.items() if any(lines)}


def consequences(followers: Sequence[Record]) -> list[str]:
    """One line for each signature."""
    alike = defaultdict(list)
    for follower in followers:
        alike[follower["signature"]].append(follower)
    lines = [
        f"{brief(first['summary'])} [{whereabouts(first)}{f', and {len(others)} more' if others else ''}]"
        for first, *others in alike.values()
    ]
    return cut(lines, _CONSEQUENCES)


def quotes(evidence: Sequence[Record]) -> Iterator[str]:
    for line in evidence:
        yield f"{place(line)}: {textwrap.shorten(line['text'] or '', _QUOTED_CHARACTERS, placeholder=' ...')}"


def brief(summary: str) -> str:
    return summary if len(summary) <= _BRIEF_CHARACTERS else f"{summary[:_BRIEF_CHARACTERS]} ..."


def whereabouts(failure: Record) -> str:
    return ", ".join(
        filter(None, (phrase(_named(failure), job="job {}", case_name="{}", rank="rank {}"), place(failure)))
    )


def _named(failure: Record) -> Record:
    return failure | {name: failure[name] or None for name in ("job", "case_name")}


def _history(history: Record | None) -> str:
    if not history:
        return ""
    is_back = history["since_run_id"] != history["first_run_id"]
    since = {"since_run_id": "back since {}"} if is_back else {}
    told = phrase(history, first_run_id="first seen in run {}", **since, last_good_run_id="last good run {}")
    return f"{history['status']}: {told}"
