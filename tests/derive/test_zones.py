"""Every spelling of a zone that loading takes works in SQL too, since stored runs hold it as it was typed."""

import re
from datetime import UTC, datetime

from kdump_etl import facts, ingest
from kdump_etl.derive.definitions import definitions
from kdump_etl.derive.opening import empty_session
from support.runs import query, small_run, write

NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)


def test_sql_and_python_agree_on_every_spelling():
    session = empty_session()
    for zone in (
        "+08:00",
        "+0800",
        "+8",
        "-3:30",
        "+530",
        "UTC+8",
        "gmt-05:00",
        "utc",
        "Z",
        "asia/shanghai",
        "EST5EDT",
    ):
        [(local,)] = session.sql("select internal.local_time($1, $2)", [NOON, zone]).fetchall()
        assert (zone, local) == (zone, NOON.astimezone(facts.zone(zone)).replace(tzinfo=None))


def test_a_run_with_an_offset_has_its_faults(tmp_path):
    zone = "+08:00"
    ingest(write(tmp_path / "night", small_run()), tmp_path / "lake", tz=zone)
    assert query(tmp_path / "lake", "select tz, is_stale from faults join runs using (run_id)") == [(zone, False)]


def test_only_one_macro_gives_duckdb_a_runs_zone():
    """DuckDB knows no offsets, and `try` does not catch that error."""
    uses_a_zone = re.compile(r"timezone\((?!'UTC')|at time zone (?!'UTC')", re.IGNORECASE)
    assert [name for name, one in definitions().items() if uses_a_zone.search(one.body)] == ["internal.local_time"]
