"""The rows of `kernel_times`, from any of the tables that list launches."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.support.output import Output
from kdump_etl.problems import MALFORMED
from kdump_etl.tables.performance import KERNEL_TIMES

_CONTROL_TASKS = r"^(PLACE_HOLDER|PROFILING_|EVENT_|NOTIFY_|MEMCPY|SDMA|WRITE_VALUE|MODEL_|STREAM_|LABEL_)"
#: What differs between versions in the spelling of one tensor.
_DECORATIONS = {"input_shapes": '"', "output_shapes": '"', "input_dtypes": "DT_", "input_formats": "FORMAT_"}


def _of_each_value(function: Callable[[pa.Array], pa.Array], column: pa.ChunkedArray) -> pa.Array:
    """Few texts are distinct, so the work is done once for each."""
    encoded = column.combine_chunks().dictionary_encode()
    return function(encoded.dictionary).take(encoded.indices)


def _matches(rows: pa.Table, name: str, pattern: str) -> pa.Array:
    if name not in rows.column_names:
        return pa.repeat(False, rows.num_rows)
    return _of_each_value(lambda texts: pc.match_substring_regex(texts, pattern), rows[name]).fill_null(False)


def _timed_launches(rows: pa.Table, out: Output) -> pa.Table:
    is_filled = pc.or_(rows["name"].is_valid(), rows["duration_us"].is_valid())
    is_launch = pc.and_not(is_filled, _matches(rows, "task_type", _CONTROL_TASKS))
    is_timed = pc.and_(pc.greater_equal(rows["duration_us"], 0), pc.is_finite(rows["duration_us"])).fill_null(False)
    for line_no in rows["line_no"].filter(pc.and_not(is_launch, is_timed)).to_pylist():
        out.problem(MALFORMED, "the launch has no duration; the row is left out", line_no=line_no)
    is_kept = pc.and_(is_launch, is_timed)
    return rows if pc.all(is_kept).as_py() else rows.filter(is_kept)


def write_launches(blocks: Iterable[pa.Table], out: Output) -> dict[str, Any]:
    """Returns what `profile_files` says of them."""
    count, starts = 0, []
    for block in blocks:
        rows = _timed_launches(block, out)
        columns = {name: rows[name] for name in rows.column_names if name in KERNEL_TIMES.schema.names}
        columns["name"] = columns["name"].fill_null("N/A")
        for name in _DECORATIONS.keys() & columns.keys():
            columns[name] = pc.replace_substring(columns[name], _DECORATIONS[name], "")
        if "start_us" in rows.column_names:
            columns["start_ns"] = pc.multiply(rows["start_us"], Decimal(1000)).cast(pa.int64(), safe=False)
            starts += [start for start in pc.min_max(columns["start_ns"]).as_py().values() if start is not None]
        if "block_dim" in columns:
            columns["block_dim"] = pc.if_else(pc.equal(columns["block_dim"], 0), None, columns["block_dim"])
        is_collective = _matches(rows, "task_type", "^(HCCL|COMMUNICATION)$")
        columns["is_communication"] = pc.or_(is_collective, _matches(rows, "name", "^hcom_"))
        out.batch(KERNEL_TIMES, columns)
        count += rows.num_rows
    return {
        "launch_count": count,
        "first_start_ns": min(starts, default=None),
        "last_start_ns": max(starts, default=None),
    }
