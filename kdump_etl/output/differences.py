"""What `kdump diff` prints for tensors, in each format."""

import logging

from kdump_etl.answers.comparison.diff import Filters, Sides, Tolerance, compare, differs
from kdump_etl.answers.comparison.map_file import NameMap
from kdump_etl.answers.comparison.tiles import compare_tiles
from kdump_etl.derive.session import Session
from kdump_etl.output.comparison import pairing_advice, print_comparison
from kdump_etl.output.rows import print_relation
from kdump_etl.output.tiles import print_tiles
from kdump_etl.wording import terminal_text

_log = logging.getLogger("kdump")
_ROWS_FOR_A_PERSON = 20


def report_differences(
    session: Session,
    sides: Sides,
    filters: Filters,
    tolerance: Tolerance,
    name_map: NameMap | None,
    limit: int | None,
    output_format: str,
) -> bool | None:
    """Compare and print. Returns whether the two differ, or None if nothing could be compared."""
    if limit is None:
        limit = _ROWS_FOR_A_PERSON if output_format == "table" else 0
    if tilings := compare_tiles(session, sides, filters, tolerance):
        print_tiles(tilings, limit, output_format)
        return any(tiling.differs for tiling in tilings)
    rows = compare(session, sides, filters, tolerance, name_map)
    if output_format == "table":
        print_comparison(session, sides, rows, limit)
    else:
        for line in pairing_advice(session):
            _log.warning("kdump: %s", terminal_text(line))
        print_relation(rows.limit(limit) if limit else rows, output_format)
    return differs(session)
