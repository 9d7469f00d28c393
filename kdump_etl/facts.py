"""The facts that a user can state about a run, checked and put in one spelling."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from kdump_etl.errors import KdumpError

NAMES = ("started_at", "suite", "branch", "commit", "cann", "soc", "host", "tz", "url", "repository")
#: What only a `run.toml` states, for the job in whose folder it lies.
JOB_NAMES = ("conclusion", "attempt", "image", "driver")
LABEL = "label."
#: These begin the names of detected facts, which go on with a repository and a Python package.
COMMIT_OF, PACKAGE = "commit.", "package."
#: The trust of a fact in `run.toml`. Anything less is a detected fact.
STATED = 100

_YEARS = range(1900, 3000)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?", re.IGNORECASE)
# The years stop short of 2048, which in a name is a size.
_DATE_IN_NAME = re.compile(
    r"(?<!\d)(?P<year>20[0-3]\d)(?P<gap>[-_.]?)(?P<month>0[1-9]|1[0-2])(?P=gap)(?P<day>0[1-9]|[12]\d|3[01])"
    r"(?:[-_T ]?(?P<hour>[01]\d|2[0-3])(?P<colon>[-_:.]?)(?P<minute>[0-5]\d)"
    r"(?:(?P=colon)(?P<second>[0-5]\d)(?:\d{3}){0,2})?(?P<utc>Z)?)?(?!\d)"
)
_STAMP_IN_NAME = re.compile(_DATE_IN_NAME.pattern + r"(?(hour)(?:[-_.]\d{4,}(?:-\d\d?)?(?![^\W_]))?)")


def zone(text: str) -> tzinfo:
    """A zone name such as `Asia/Shanghai`, or an offset such as `+08:00`."""
    if (offset := _OFFSET.fullmatch(text)) and int(offset[2]) < 24 and int(offset[3] or 0) < 60:
        return timezone(timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)) * int(f"{offset[1]}1"))
    if text.upper() in ("UTC", "Z"):
        return UTC
    try:
        return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        for name in available_timezones():
            if name.lower() == text.lower():
                return ZoneInfo(name)
    raise KdumpError(f"{text!r} is not a time zone; write it like Asia/Shanghai or +08:00")


def moment(text: str) -> datetime:
    """A date, with or without time and zone. A spelling that could mean two days is refused."""
    if stamp := _DATE_IN_NAME.fullmatch(text):
        if when := _from_stamp(stamp):
            return when
    elif re.search(r"(?<!\d)\d{4}", text):
        from dateutil import parser  # Most runs state no time, and their load does not wait for this import.

        year_first = bool(re.match(r"\d{4}", text))
        # dateutil reads UTC+8 the POSIX way, as eight hours behind.
        plain = re.sub(r"(?i)(?:UTC|GMT)(?=[+-]\d)", "", _in_ascii(text))
        try:
            readings = {
                parser.parse(plain, default=default, dayfirst=day_first and not year_first, tzinfos=_known_zone)
                for day_first, default in ((False, datetime(2000, 1, 1)), (True, datetime(2004, 3, 3)))
            }
        except (ValueError, OverflowError):
            readings = set()
        readings = {reading for reading in readings if reading.year in _YEARS}
        if len(readings) == 1:
            return readings.pop()
        if readings:
            raise KdumpError(f"{text!r} could mean more than one day; write it like 2026-01-31T02:00:00+08:00")
    raise KdumpError(f"{text!r} is not a date; write it like 2026-01-31T02:00:00+08:00")


def _in_ascii(date_text: str) -> str:
    """`2026年9月14日` as `2026-9-14`, and full-width digits and colons as plain ones."""
    return re.sub("[日号]", " ", re.sub("[年月]", "-", unicodedata.normalize("NFKC", date_text)))


def _known_zone(name: str | None, offset_s: int | None) -> tzinfo | None:
    if offset_s is None and name:
        raise KdumpError(f"the zone {name!r} is ambiguous; give an offset such as +08:00")
    return None if offset_s is None else timezone(timedelta(seconds=offset_s))


def date_in_name(name: str) -> datetime | None:
    return next(filter(None, map(_from_stamp, _DATE_IN_NAME.finditer(name))), None)


def without_dates(name: str) -> str:
    return _DATE_IN_NAME.sub("", name)


def without_stamps(name: str) -> str:
    """Also without the numbers that follow a time of day: its fraction, a pid, or the number of a CI job."""
    return _STAMP_IN_NAME.sub("", name)


def _from_stamp(stamp: re.Match[str]) -> datetime | None:
    year, month, day, hour, minute, second = (
        int(stamp[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second")
    )
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC if stamp["utc"] else None)
    except ValueError:
        return None


def checked(name: str, value: object) -> str:
    """A fact as it is stored."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if re.search("[\ud800-\udfff]", name + text):
        raise KdumpError(f"{name!a}: {text!a} is not UTF-8")
    try:
        if name == "tz" and text:
            zone(text)
        if name == "attempt" and text and not re.fullmatch("[1-9][0-9]{0,2}", text):
            raise KdumpError(f"{text!r} is not a whole number from 1 to 999")
        if name in ("url", "repository"):
            return _web_address(text, is_repository=name == "repository")
        return moment(text).isoformat() if name == "started_at" and text else text
    except KdumpError as error:
        raise KdumpError(f"{name}: {error}") from None


def _web_address(text: str, *, is_repository: bool) -> str:
    """Without the user and token that CI puts into the address it clones from."""
    if is_repository:
        text = re.sub(r"^(?:ssh://(?:[^/]*@)?([^/:]+)(?::\d+)?/|[\w.-]+@([\w.-]+):)", r"https://\1\2/", text)
        text = text.rstrip("/").removesuffix(".git")
    return re.sub(r"^(\w+://)[^/]*@", r"\1", text)


def stated(values: Mapping[str, object], labels: Mapping[str, object]) -> dict[str, str]:
    """The facts that were given. An empty one, as from an unset variable in CI, was not."""
    given = {**values, **{LABEL + key: value for key, value in labels.items()}}
    return {name: text for name, value in given.items() if value is not None and (text := checked(name, value))}
