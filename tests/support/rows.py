"""Rows with no lake: straight from a decoder, or written by hand for a view."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pyarrow as pa

from kdump_etl.decoders.registry import decode_source
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.derive.session import Session
from kdump_etl.derive.settings import DEFAULTS
from kdump_etl.options import DecodeOptions
from kdump_etl.tables import TABLES


def decode_bytes(data, name="input", *, run_id="run", case_name="", path=None, **options):
    """Every stored table as a list of dicts, and `kind`. A decoder that raises fails the test."""
    tables = defaultdict(list)
    file = Provenance(run_id, case_name, name, "", f"{run_id}/{case_name}/{name}")
    out = Output(lambda table, rows: tables[table.name].extend(rows.to_pylist()), [file], DecodeOptions(**options))
    tables["kind"] = decode_source(Source(name, bytes(data), path), out)
    out.close()
    assert not [problem for problem in tables["problems"] if problem["code"] == "decoder_failed"], tables["problems"]
    return tables


def session_of(*, settings=None, **tables):
    """A session over stored tables given as lists of dicts.

    Provenance that a row leaves out is filled in. A run that `runs` leaves out is added, a day after the last.
    """
    filled = {name: [_with_provenance(name, row) for row in rows] for name, rows in tables.items() if name != "runs"}
    runs = {row["run_id"]: row for row in tables.get("runs", [])}
    for run_id in sorted({row["run_id"] for rows in filled.values() for row in rows}):
        runs.setdefault(run_id, {"run_id": run_id})
    first = datetime(2026, 1, 1, tzinfo=UTC)
    filled["runs"] = [
        {"started_at": first + timedelta(days=day), "series": "", "detected": [], "pruned": [], **row}
        for day, row in enumerate(runs.values())
    ]

    def reader(table, run_ids):
        rows = [row for row in filled.get(table.name, []) if run_ids is None or row["run_id"] in run_ids]
        assert not set().union(*rows) - set(table.schema.names), f"undeclared column in {table.name}"
        session.connection.register(f"rows_of_{table.name}", pa.Table.from_pylist(rows, table.schema))
        return f"from rows_of_{table.name}"

    assert not filled.keys() - TABLES.keys()
    session = Session(reader, DEFAULTS | (settings or {}))
    return session


def _with_provenance(table, row):
    row = {"run_id": "run", "case_name": "", "part": "", "source": table, **row}
    return {"file_id": f"{row['run_id']}/{row['case_name']}/{row['source']}", **row}
