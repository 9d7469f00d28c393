"""A table of cases and their outcomes, as test kits write it and as people and spreadsheets save it."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

from kdump_etl.decoders.formats.environment import is_property, note_property
from kdump_etl.decoders.formats.results_csv.layout import (
    SECONDS,
    UNITS,
    Layout,
    Timing,
    cell_at,
    find_table,
    layout_of,
)
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.cells import number_in
from kdump_etl.decoders.support.outcomes import (
    Attempt,
    outcome_described,
    outcome_named,
    report_unknown,
    write_tests,
)
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.result_files import table_rows
from kdump_etl.problems import MALFORMED, Problem
from kdump_etl.tables.outcomes import CASE_TIMINGS

DOUBTFUL_TIME = Problem(
    "doubtful_time", "warning", "A time in a result table cannot be read, or could mean two numbers. It is left out."
)


@dataclass(slots=True)
class _Row:
    #: The attempt's number, if the table gives one.
    number: int
    attempt: Attempt
    times: dict[Timing, float]
    parameters: dict[str, str]


def _variants(test_id: str, rows: list[_Row]) -> dict[str, list[_Row]]:
    """Rows that differ in a parameter are tests of their own. As attempts at one, a pass would hide a failure."""
    varied = [name for name in rows[0].parameters if len({row.parameters.get(name) for row in rows} - {None, ""}) > 1]
    variants = defaultdict(list)
    for row in rows:
        parameters = "-".join(filter(None, map(row.parameters.get, varied)))
        variants[f"{test_id}[{parameters}]" if parameters else test_id].append(row)
    return variants


class _Table:
    """Gathers each case's attempts."""

    def __init__(self, out: Output, layout: Layout) -> None:
        self._out, self._layout = out, layout
        self._tests: defaultdict[str, list[_Row]] = defaultdict(list)
        self._fact_columns = [index for index, heading in enumerate(layout.headings) if is_property(heading)]

    def add(self, cells: list[str], line_no: int) -> None:
        layout, out = self._layout, self._out
        test_id, word = cell_at(cells, layout.case), cell_at(cells, layout.outcome)
        if not (outcome := outcome_described(word)):
            # An appended table repeats the heading, perhaps with other columns.
            if heading := layout_of(cells, layout.delimiter):
                self._layout = heading
                self._fact_columns = [index for index, cell in enumerate(cells) if is_property(cell)]
            elif test_id and not re.fullmatch(r"(?i)(?:grand |sub)?totals?:?|sum|合计|总计", test_id):
                report_unknown(out, test_id, word, line_no)
            return
        if not test_id:
            out.problem(MALFORMED, f"the row has the result {word!r}, but names no case", line_no=line_no)
            return
        for index in self._fact_columns:
            note_property(out, layout.headings[index], cell_at(cells, index), line_no)
        times = self._times(cells, line_no)
        duration_s = next((value * SECONDS[timing.unit] for timing, value in times.items() if timing.is_duration), None)
        cause = None if outcome_named(word) else word
        message = cell_at(cells, layout.message) or cause if outcome != "passed" else None
        stated = re.match(r"\d{1,9}", cell_at(cells, layout.attempt))
        parameters = {layout.headings[index]: cell_at(cells, index) for index in layout.parameters}
        attempt = Attempt(outcome, line_no, duration_s, message)
        self._tests[test_id].append(_Row(int(stated[0]) if stated else 0, attempt, times, parameters))

    def _times(self, cells: list[str], line_no: int) -> dict[Timing, float]:
        layout, times = self._layout, {}
        if layout.headings and any(map(str.strip, cells[len(layout.headings) :])) and layout.timings:
            message = (
                f"the row has {len(cells)} cells, but the heading has {len(layout.headings)}; put quotes around a "
                "cell that holds a comma"
            )
            self._out.problem(DOUBTFUL_TIME, message, line_no=line_no)
            return {}
        for timing in layout.timings:
            cell = cell_at(cells, timing.index)
            # Words such as UNKNOWN stand where nothing was measured, and a column called `time` may hold a date.
            if not re.match(r"[-+]?[.,]?\d", cell) or re.search(
                r"\d[-/]\d|^\d{8}", cell if timing.unit is None else ""
            ):
                continue
            try:
                times[timing] = _time(cell, timing.unit or "s", layout.delimiter)
            except ValueError:
                message = f"{layout.headings[timing.index]} is {cell!r:.60}; write a plain number such as 1234.5"
                self._out.problem(DOUBTFUL_TIME, message, line_no=line_no)
        return times

    def close(self) -> None:
        tests: defaultdict[str, list[Attempt]] = defaultdict(list)
        for name, rows in self._tests.items():
            for test_id, attempts in _variants(name, rows).items():
                attempts.sort(key=lambda row: row.number)
                self._write_times(test_id, attempts, len(tests[test_id]) + 1)
                tests[test_id] += [row.attempt for row in attempts]
        write_tests(self._out, "csv", tests)

    def _write_times(self, test_id: str, rows: list[_Row], first_attempt: int) -> None:
        for number, row in enumerate(rows, first_attempt):
            for timing, value in row.times.items():
                measured = {"metric": timing.metric, "unit": timing.unit, "value": value}
                self._out.row(CASE_TIMINGS, line_no=row.attempt.line_no, test_id=test_id, attempt=number, **measured)


def _time(cell: str, unit: str, delimiter: str) -> float:
    """The cell's value in the column's unit. It may have a unit of its own, or be `h:mm:ss`."""
    own = re.search(r"(?i)(?<![a-zµμ])([a-zµμ]{1,12})$", cell)
    own_unit = UNITS.get(own[1].casefold(), "") if own else unit
    if clock := re.fullmatch(r"(\d{1,4}):(\d\d):(\d\d(?:\.\d+)?)", cell):
        value, own_unit = 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]), "s"
    else:
        value = number_in(cell[: own.start()] if own else cell, delimiter)
    if not 0 <= value < math.inf or (own_unit != unit and not {own_unit, unit} <= SECONDS.keys()):
        raise ValueError(cell)
    return value if own_unit == unit else value * SECONDS[own_unit] / SECONDS[unit]


def _decode(source: Source, out: Output) -> None:
    if found := find_table(source):
        layout, skipped = found
        table = _Table(out, layout)
        for line_no, cells in table_rows(source, out, layout.delimiter, skipped):
            table.add(cells, line_no)
        table.close()


DECODER = Decoder("results_csv", 18, lambda source: bool(find_table(source)), _decode)
