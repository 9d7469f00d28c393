"""What to say of a run's failures, and in what order, whatever the output format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kdump_etl.answers.diagnosis.model import Diagnosis, Record, whole_records
from kdump_etl.output.diagnosis.facts import Facts, cut, fault_facts, phrase
from kdump_etl.output.diagnosis.failures import (
    brief,
    consequences,
    failure_facts,
    failure_headline,
    quotes,
    whereabouts,
)
from kdump_etl.wording import counted

#: Of faults, and of other failures: how many causes are told in full, and how many more get a line.
IN_FULL, _IN_BRIEF = 10, 20


@dataclass(frozen=True)
class Section:
    """A sentence, and the labelled lines that support it. All of it is plain text that may come from an input."""

    headline: str
    facts: Facts


def outline(diagnoses: Sequence[Diagnosis]) -> list[Section]:
    """Each distinct cause in full. Repeats, bare echoes and stale faults get a line each, at the end."""
    parts: list[Section | Diagnosis] = []
    briefly: Facts = defaultdict(list)
    told: set[tuple[str | None, str]] = set()
    alike = _alike_failures(diagnoses)
    in_full = {id(failures[0]): failures for failures in alike[:IN_FULL]}
    for diagnosis in diagnoses:
        record = diagnosis.record
        if diagnosis.fault_id is None:
            if failures := in_full.get(id(record)):
                parts.append(Section(failure_headline(record), failure_facts(failures)))
        elif parts and record["is_stale"]:
            briefly["Stale"].append(f"{_one_line(record)}: {record['stale_reason']}")
        elif parts and not record["is_first"] and not record["findings"]:
            briefly["Echo"].append(f"{_one_line(record)}, after fault {record['first_fault_id']}")
        elif (diagnosis.signature, diagnosis.cause) in told:
            briefly["Same cause"].append(_one_line(record))
        elif len(told) == IN_FULL:
            briefly["Other cause"].append(f"{_one_line(record)}: {brief(diagnosis.cause)}")
        else:
            told.add((diagnosis.signature, diagnosis.cause))
            parts.append(diagnosis)
    in_order = _fault_sections([part for part in parts if isinstance(part, Diagnosis)], diagnoses)
    sections = [part if isinstance(part, Section) else next(in_order) for part in parts]
    if rest := [f"{brief(failure_headline(first))} [{whereabouts(first)}]" for first, *_ in alike[IN_FULL:]]:
        sections.append(Section("Other failures; `--format json` has them all.", {"Failure": cut(rest, _IN_BRIEF)}))
    if lines := {label: cut(faults, _IN_BRIEF) for label, faults in briefly.items()}:
        sections.append(Section("Other faults; `kdump diagnose --fault ID` explains one in full.", lines))
    return sections


def _fault_sections(shown: Sequence[Diagnosis], everything: Sequence[Diagnosis]) -> Iterator[Section]:
    last_gaps: list[str] = []
    for record in whole_records(shown):
        facts = _spread(record, everything) | fault_facts(record) | _conclusions(record)
        if gaps := _gaps(record["not_recorded"]):
            facts["Not checked"] = ["as above"] if gaps == last_gaps else gaps
        last_gaps = gaps
        yield Section(_headline(record), facts)


def _spread(fault: Record, everything: Sequence[Diagnosis]) -> Facts:
    """How far its signature reached in this run, where that is more than a short list shows."""
    alike = [one.record for one in everything if one.fault_id and one.signature == fault["signature"]]
    if len(alike) <= IN_FULL:
        return {}
    processes, cases = (len({(one["job"], one[name]) for one in alike}) for name in ("pid", "case_name"))
    cores, echoes = sum(one["core_count"] for one in alike), sum(not one["is_first"] for one in alike)
    where = f"in {processes:,} process{'es' * (processes != 1)} and {counted(cases, 'case')}"
    return {
        "In all": [
            f"{len(alike):,} failed launches ({echoes:,} of them echoes) {where}; {counted(cores, 'core record')}"
        ]
    }


def _alike_failures(diagnoses: Sequence[Diagnosis]) -> list[list[Record]]:
    """The failures that are no faults, by signature."""
    alike = defaultdict(list)
    for diagnosis in diagnoses:
        if diagnosis.fault_id is None:
            alike[diagnosis.signature, diagnosis.is_remark].append(diagnosis.record)
    return list(alike.values())


def _headline(fault: Record) -> str:
    standing = "Not this run's fault: " if fault["is_stale"] else "" if fault["is_first"] else "An echo: "
    return standing + fault["cause"]


def _one_line(fault: Record) -> str:
    return phrase(
        fault | {"case_name": fault["case_name"] or None},
        fault_id="fault {}",
        kernel_name="kernel {}",
        case_name="case {}",
        device_id="device {}",
        stream_id="stream {}",
        task_id="task {}",
        pc_offset="offset {}",
        pid="process {}",
    )


def _conclusions(fault: Record) -> Facts:
    facts: Facts = {}
    for number, finding in enumerate(fault["findings"], 1):
        is_cause = finding["next_step"] == fault["next_step"]
        facts[f"Finding {number}" if len(fault["findings"]) > 1 else "Finding"] = [
            f"{finding['finding']} ({finding['confidence']})" + ("" if is_cause else f": {finding['detail']}"),
            *quotes(finding["evidence"]),
            *([] if is_cause else [f"Try: {finding['next_step']}"]),
        ]
    if fault["consequences"]:
        facts["Led to"] = consequences(fault["consequences"])
    facts["Try next"] = [fault["next_step"]]
    return facts


def _gaps(skipped: Sequence[Record]) -> list[str]:
    """One line per remedy, since one switch records the data of several checks."""
    missing: dict[str, dict[str, None]] = defaultdict(dict)
    for check in skipped:
        missing[check["remedy"]][check["missing"]] = None
    return [
        line
        for remedy, what in missing.items()
        for line in (f"not recorded: {'; '.join(what)}", f"  to get it: {remedy}")
    ]
