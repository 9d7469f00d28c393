"""A run's regressions, grouped by their cause."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from kdump_etl.answers.gate.verdict import Incident, Regression


def incidents_of(rows: Iterable[Mapping[str, Any]], regressions: Iterable[Regression]) -> list[Incident]:
    members = defaultdict(list)
    for regression in regressions:
        members[regression.incident_id].append(regression)
    names = [column.name for column in fields(Incident) if column.name != "members"]
    return [
        Incident(
            **{name: row[name] for name in names},
            members=sorted(members[row["incident_id"]], key=lambda member: not member.is_lead),
        )
        for row in rows
    ]
