"""The opening of a diagnosis of many failures: a line for each cause."""

from collections.abc import Sequence

from kdump_etl.answers.diagnosis.model import Record
from kdump_etl.answers.gate.verdict import some
from kdump_etl.output.diagnosis.facts import cut
from kdump_etl.output.diagnosis.failures import brief
from kdump_etl.output.diagnosis.outline import Section
from kdump_etl.wording import counted

_MOST_LINES = 15


def overview(causes: Sequence[Record]) -> list[Section]:
    """Nothing where the first failure's own headline already tells the whole run."""
    if not any(cause["is_card"] for cause in causes) and sum(cause["case_count"] > 0 for cause in causes) < 2:
        return []
    opening = f"{counted(len(causes), 'cause')}. The worst: " if len(causes) > 1 else ""
    return [Section(opening + causes[0]["title"], {"Incident": cut(list(map(_line, causes)), _MOST_LINES)})]


def _line(cause: Record) -> str:
    cases = some(cause["cases"] or (), 2, total=cause["case_count"])
    members = (
        f"{counted(cause['case_count'], 'case')}, {cause['reason']}: {cases}" if cause["case_count"] > 1 else cases
    )
    return f"{cause['incident_id'] or '':10}  {brief(cause['title'])}" + (f" [{members}]" if members else "")
