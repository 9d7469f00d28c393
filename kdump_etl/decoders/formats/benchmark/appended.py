"""A result file that grows by a night each night. Its earlier results would hide a change in tonight's."""

from datetime import UTC, datetime, timedelta

from kdump_etl.decoders.support.metrics import as_number
from kdump_etl.facts import date_in_name
from kdump_etl.problems import Problem

EARLIER_RESULT = Problem(
    "earlier_result",
    "info",
    "A result file grows with each run, and also holds results of earlier runs. Those were left out.",
)

#: Results of one benchmark that lie further apart are of two nights.
ONE_NIGHT = timedelta(hours=16)


def date_of(value: object) -> datetime | None:
    """A date as text, or as seconds or milliseconds since 1970."""
    number = as_number(value) or 0
    if seconds := next((time for time in (number, number / 1000) if 1e9 < time < 2e9), None):
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
    date = date_in_name(str(value).replace("/", "-"))
    return date and date.replace(tzinfo=None)
