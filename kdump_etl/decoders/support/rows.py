"""Where decoders put their rows. It adds each row's provenance and passes on Arrow tables of bounded size."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kdump_etl.options import DecodeOptions
from kdump_etl.problems import OUT_OF_RANGE, Problem
from kdump_etl.tables.model import Table
from kdump_etl.tables.runs import PROBLEMS, RUN_FACTS

#: Takes rows with the table's columns. Those of `Provenance` are dictionaries of text.
Sink = Callable[[Table, pa.Table], None]
#: A file of noise would otherwise give a problem per byte.
MAX_PROBLEMS_PER_CODE = 100
_ROWS_PER_CONVERSION = 4096
_CHARS_PER_CONVERSION = 4 << 20
#: What a row's provenance takes while it is written.
_PROVENANCE_BYTES = 32


class Provenance(NamedTuple):
    """The columns that lead a row back to its file."""

    run_id: str
    case_name: str
    source: str
    part: str
    file_id: str
    job: str = ""


@dataclass
class _Pending:
    rows: list[dict[str, Any]] = field(default_factory=list)
    row_files: list[int] = field(default_factory=list)
    message_chars: int = 0
    #: Without their provenance, which `batch_files` leads to.
    batches: list[pa.Table] = field(default_factory=list)
    batch_files: list[NDArray[np.integer]] = field(default_factory=list)
    size_bytes: int = 0


class RowOutput:
    """Collects the rows of a sequence of files, so that many small inputs share one batch."""

    def __init__(self, sink: Sink, files: list[Provenance], options: DecodeOptions) -> None:
        self.options = options
        self.files = files
        #: Index in `files` of the file being decoded.
        self.file_no = 0
        #: By file: whether it gave data.
        self.gave_rows = np.zeros(len(files), bool)
        #: The files that lost some.
        self.damaged_files: set[int] = set()
        self._sink = sink
        self._provenance = {
            name: pa.array([file[index] for file in files], pa.string())
            for index, name in enumerate(Provenance._fields)
        }
        self._pending: dict[Table, _Pending] = {}
        self._problems: defaultdict[tuple[int, Problem], set[object]] = defaultdict(set)
        self._facts: set[tuple[int, str, str, int]] = set()

    def begin(self, file_no: int) -> None:
        """Attribute what follows to another file."""
        self.file_no = file_no

    @contextmanager
    def as_file(self, file_no: int) -> Iterator[None]:
        """Attribute something to an earlier file, whose work was held back."""
        current, self.file_no = self.file_no, file_no
        try:
            yield
        finally:
            self.file_no = current

    def row(self, table: Table, /, **values: Any) -> None:
        """Add one row, for records that are few. A column that is left out is null."""
        self.rows(table, [values])

    def rows(self, table: Table, rows: list[dict[str, Any]]) -> None:
        """`row`, for each of these."""
        if rows:
            self.gave_rows[self.file_no] = True
            self._append(table, rows, self.file_no)

    def batch(
        self, table: Table, columns: Mapping[str, Any] | pa.Table, *, file_nos: NDArray[np.integer] | None = None
    ) -> None:
        """Add many rows, as Arrow arrays, NumPy arrays or lists. A `pa.Scalar` stands for a constant column.

        A caller that holds rows back across files gives each row's `file_no` in `file_nos`.
        """
        if isinstance(columns, pa.Table):
            columns = dict(zip(columns.column_names, columns.columns, strict=True))
        length = next(len(column) for column in columns.values() if not isinstance(column, pa.Scalar))
        if not length:
            return
        if file_nos is None:
            file_nos = np.full(length, self.file_no)
        self.gave_rows[file_nos] = True
        self._hold(table, columns, file_nos)

    def joined(self, table: Table, parts: list[tuple[Mapping[str, Any], NDArray[np.integer]]]) -> dict[str, Any]:
        """The columns of several batches as those of one. A batch has a cost per column, however few its rows."""
        owners = np.repeat(np.arange(len(parts)), [len(file_nos) for _, file_nos in parts])
        columns: dict[str, Any] = {}
        for name in set().union(*(given for given, _ in parts)):
            column = table.schema.field(name)
            pieces: list[Any] = [given.get(name) for given, _ in parts]
            if all(isinstance(piece, np.ndarray) and piece.dtype == pieces[0].dtype for piece in pieces):
                columns[name] = np.concatenate(pieces)
            elif all(piece is None or isinstance(piece, pa.Scalar) for piece in pieces):
                constants = [None if piece is None else piece.as_py() for piece in pieces]
                columns[name] = pa.array(constants, column.type).take(owners)
            else:
                arrays = [self._array(table, column, given.get(name), file_nos) for given, file_nos in parts]
                columns[name] = pa.concat_arrays(arrays)
        return columns

    def problem(
        self, problem: Problem, message: str, *, byte_offset: int | None = None, line_no: int | None = None
    ) -> None:
        """Report damage or doubt in the current file. The message says what was expected and what was found."""
        if problem.severity == "error":
            self.damaged_files.add(self.file_no)
        listed, report = self._problems[self.file_no, problem], (message, byte_offset, line_no)
        if report in listed or len(listed) == MAX_PROBLEMS_PER_CODE:
            return
        listed.add(report)
        if len(listed) == MAX_PROBLEMS_PER_CODE:
            message += " (further problems of this kind in this file are not listed)"
        self._report(problem, message, self.file_no, byte_offset=byte_offset, line_no=line_no)

    def fact(self, name: str, value: str, *, trust: int = 0, line_no: int | None = None) -> None:
        """Note a fact about the run that the current file gives away; see `run_facts`."""
        if (fact := (self.file_no, name, value, trust)) not in self._facts:
            self._facts.add(fact)
            self.row(RUN_FACTS, name=name, value=value, trust=trust, line_no=line_no)

    def close(self) -> None:
        """Pass on everything that is still held."""
        # Converting rows can add problems, so those go last.
        for table in [*(table for table in self._pending if table is not PROBLEMS), PROBLEMS]:
            if table in self._pending:
                self._convert_rows(table)
                self._pass_on(table)

    def _report(self, problem: Problem, message: str, file_no: int, **place: int | None) -> None:
        row = {"code": problem.code, "severity": problem.severity, "message": message, **place}
        self._append(PROBLEMS, [row], file_no)

    def _append(self, table: Table, rows: list[dict[str, Any]], file_no: int) -> None:
        pending = self._pending.get(table) or self._pending.setdefault(table, _Pending())
        pending.rows += rows
        pending.row_files += [file_no] * len(rows)
        for row in rows:
            pending.message_chars += len(row.get("message") or "")
        if len(pending.rows) >= _ROWS_PER_CONVERSION or pending.message_chars >= _CHARS_PER_CONVERSION:
            self._convert_rows(table)

    def _convert_rows(self, table: Table) -> None:
        pending = self._pending[table]
        rows, file_nos = pending.rows, np.array(pending.row_files)
        pending.rows, pending.row_files, pending.message_chars = [], [], 0
        if rows:
            self._hold(table, {name: [row.get(name) for row in rows] for name in set().union(*rows)}, file_nos)

    def _hold(self, table: Table, columns: Mapping[str, Any], file_nos: NDArray[np.integer]) -> None:
        if undeclared := columns.keys() - set(table.schema.names):
            raise KeyError(f"{table.name} has no column {sorted(undeclared)}")
        own = _own_columns(table)
        arrays = [self._array(table, column, columns.get(column.name), file_nos) for column in own]
        batch = pa.Table.from_arrays(arrays, schema=own)
        pending = self._pending.setdefault(table, _Pending())
        pending.batches.append(batch)
        pending.batch_files.append(file_nos)
        pending.size_bytes += batch.get_total_buffer_size() + _PROVENANCE_BYTES * len(file_nos)
        if pending.size_bytes >= table.row_group_bytes:
            self._pass_on(table)

    def _array(self, table: Table, column: pa.Field, values: Any, file_nos: NDArray[np.integer]) -> pa.Array:
        if values is None:
            return pa.nulls(len(file_nos), column.type)
        if isinstance(values, pa.Scalar):
            return pa.repeat(values.cast(column.type), len(file_nos))
        if isinstance(values, pa.Array | pa.ChunkedArray):
            return values if values.type == column.type else values.cast(column.type)
        try:
            return pa.array(values, column.type)
        except (OverflowError, pa.ArrowInvalid):
            # A garbled number must not cost the other rows, which may come from other files.
            return pa.array(
                [self._fitting(table, column, *cell) for cell in zip(values, file_nos, strict=True)], column.type
            )

    def _fitting(self, table: Table, column: pa.Field, value: Any, file_no: int) -> Any:
        try:
            return pa.scalar(value, column.type).as_py()
        except (OverflowError, pa.ArrowInvalid):
            self._report(OUT_OF_RANGE, f"{table.name}.{column.name} cannot hold {value!r:.60}", file_no)
            return None

    def _pass_on(self, table: Table) -> None:
        pending = self._pending[table]
        if not pending.batches:
            return
        rows, file_nos = pa.concat_tables(pending.batches), np.concatenate(pending.batch_files)
        pending.batches, pending.batch_files, pending.size_bytes = [], [], 0
        # Parquet stores a dictionary whole, so each holds only what these rows use.
        is_used = np.zeros(len(self.files), bool)
        is_used[file_nos] = True
        used, places = np.flatnonzero(is_used), pa.array((is_used.cumsum(dtype=np.int32) - 1)[file_nos])
        columns = [
            _repeated(self._provenance[name].take(used), places) if name in self._provenance else rows[name]
            for name in table.schema.names
        ]
        self._sink(table, pa.Table.from_arrays(columns, table.schema.names))


@cache
def _own_columns(table: Table) -> pa.Schema:
    return pa.schema(column for column in table.schema if column.name not in Provenance._fields)


def _repeated(texts: pa.Array, places: pa.Array) -> pa.DictionaryArray:
    encoded = texts.dictionary_encode()
    if len(encoded.dictionary) == 1:
        places = pa.array(np.zeros(len(places), np.int32))
    elif len(encoded.dictionary) < len(texts):
        places = encoded.indices.take(places)
    return pa.DictionaryArray.from_arrays(places, encoded.dictionary, safe=False)
