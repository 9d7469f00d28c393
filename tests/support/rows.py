"""Rows with no lake: straight from a decoder, or written by hand for a view."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from kdump_etl.decoders.registry import decode_source
from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.derive.catalog import view_statement
from kdump_etl.derive.conclusions import Conclusions
from kdump_etl.derive.config import Config
from kdump_etl.derive.literals import quote, quoted_list
from kdump_etl.derive.pieces import PieceStore
from kdump_etl.derive.session import Session
from kdump_etl.derive.settings import DEFAULTS, settings_select
from kdump_etl.derive.source import Content
from kdump_etl.options import DecodeOptions
from kdump_etl.tables import TABLES
from kdump_etl.tables.model import no_rows


def decode_bytes(data, name="input", *, run_id="run", case_name="", path=None, **options):
    """Every stored table as a list of dicts, and `kind`. A decoder that raises fails the test."""
    tables = defaultdict(list)
    file = Provenance(run_id, case_name, name, "", f"{run_id}/{case_name}/{name}")
    out = Output(lambda table, rows: tables[table.name].extend(rows.to_pylist()), [file], DecodeOptions(**options))
    tables["kind"] = decode_source(Source(name, bytes(data), path), out)
    out.close()
    assert not [problem for problem in tables["problems"] if problem["code"] == "decoder_failed"], tables["problems"]
    return tables


def decode_together(dumps, source_name):
    """By file: its rows of each table, whether it gave any, and whether it lost any."""
    found = {name: defaultdict(list) for name in dumps}

    def sink(table, rows):
        for row in rows.to_pylist():
            found[row["file_id"]][table.name].append(repr(row))

    out = Output(sink, [Provenance("run", "", name, "", name) for name in dumps], DecodeOptions())
    for file_no, data in enumerate(dumps.values()):
        out.begin(file_no)
        decode_source(Source(source_name, data), out)
    out.close()
    return {
        name: ({table: sorted(rows) for table, rows in tables.items()}, out.gave_rows[n], n in out.damaged_files)
        for n, (name, tables) in enumerate(found.items())
    }


def session_of(*, settings=None, config_folder=None, **tables):
    """A session over stored tables given as lists of dicts.

    Provenance that a row leaves out is filled in, and its file is listed.
    A run that `runs` leaves out is added, a day after the last.
    """
    filled = {name: [_with_provenance(name, row) for row in rows] for name, rows in tables.items() if name != "runs"}
    sources = {row["file_id"]: row for rows in filled.values() for row in rows}
    listed = {row["file_id"] for row in filled.setdefault("files", [])}
    filled["files"] += [
        {name: sources[key][name] for name in Provenance._fields} for key in sources if key not in listed
    ]
    runs = {row["run_id"]: row for row in tables.get("runs", [])}
    for run_id in sorted({row["run_id"] for rows in filled.values() for row in rows}):
        runs.setdefault(run_id, {"run_id": run_id})
    first = datetime(2026, 1, 1, tzinfo=UTC)
    filled["runs"] = [
        {"started_at": first + timedelta(days=day), "series": "", "detected": [], "pruned": [], **row}
        for day, row in enumerate(runs.values())
    ]
    config = Config(config_folder or Path(__file__).with_name("no-config"))
    config["settings"] = view_statement("settings", settings_select(DEFAULTS | (settings or {})))
    return Session(Conclusions(_Rows(filled), config, PieceStore(None)))


class _Rows:
    """Tables as a source of conclusions. They never change, so their content needs no digest."""

    state = None

    def __init__(self, tables):
        self.run_ids = {row["run_id"] for row in tables["runs"]}
        self._counts = Counter((name, row["run_id"]) for name, rows in tables.items() for row in rows)
        self._folder = TemporaryDirectory()
        self._paths = {name: f"{self._folder.name}/{name}" for name, rows in tables.items() if rows}
        for name, path in self._paths.items():
            assert not set().union(*tables[name]) - set(TABLES[name].schema.names), f"undeclared column in {name}"
            pq.write_table(pa.Table.from_pylist(tables[name], TABLES[name].schema), path)

    def content(self, table, run_id):
        return Content("", self._counts[table.name, run_id])

    def select(self, table, run_ids):
        if table.name not in self._paths:
            return no_rows(table)
        where = "" if run_ids is None else f" where run_id in {quoted_list(run_ids)}"
        return f"from read_parquet({quote(self._paths[table.name])}){where}"

    def select_damage(self, run_ids):
        return no_rows(TABLES["problems"])


def _with_provenance(table, row):
    row = {"run_id": "run", "job": "", "case_name": "", "part": "", "source": table, **row}
    return {"file_id": f"{row['run_id']}/{row['job']}{row['case_name']}/{row['source']}", **row}
