"""The tables of torch_npu's profiler, `msprof` and `msprof op`: which is which, and which column holds what.

Sources: torch_npu/profiler/analysis/prof_view/, and the user guides of msprof and msopprof. The set of columns depends
on version, level and `--aic-metrics`, so they are chosen by heading.
"""

import re
from dataclasses import dataclass

from kdump_etl.decoders.support.base import Source
from kdump_etl.decoders.support.headings import Heading, headings_with
from kdump_etl.tables.performance import PIPES


def _ratio_headings(pipe: str) -> tuple[str, ...]:
    """`msprof op` says cube for mac. A chip with one kind of core leaves out aic and aiv."""
    bare = pipe[4:]
    on_one_core = (f"{bare}_ratio", f"{bare}_exe_ratio") if pipe.startswith("aic") or bare == "vec" else ()
    return (f"{pipe}_ratio", f"{pipe.replace('mac', 'cube')}_ratio", *on_one_core)


RATIOS = {f"{pipe}_ratio": _ratio_headings(pipe) for pipe in PIPES}
_HEADINGS = {
    "name": ("Name", "Op Name", "kernel_name"),
    "op_type": ("Type", "OP Type"),
    "task_type": ("Accelerator Core", "Task Type", "kernel_type"),
    "start_us": ("Start Time(us)", "Task Start Time(us)", "task_start(us)"),
    "duration_us": ("Duration(us)", "Task Duration(us)", "task_time(us)"),
    "wait_us": ("Wait Time(us)", "Task Wait Time(us)"),
    "block_dim": ("Block Dim", "Block Num"),
    "mix_block_dim": ("Mix Block Dim", "Mix Block Num"),
    "step": ("Step Id",),
    "device_id": ("Device_id",),
    "stream_id": ("Stream ID",),
    "task_id": ("Task ID",),
    "input_shapes": ("Input Shapes",),
    "input_dtypes": ("Input Data Types",),
    "input_formats": ("Input Formats",),
    "output_shapes": ("Output Shapes",),
    "component": ("Component",),
    "device_type": ("Device Type",),
    "allocated_mb": ("Total Allocated(MB)",),
    "reserved_mb": ("Total Reserved(MB)",),
    **RATIOS,
}
#: The headings that tell each table. The first that fits wins.
_CONTENTS = (
    ("kernel_details", ("Name", "Duration(us)", "Start Time(us)")),
    ("kernel_details", ("Name", "Duration(us)", "Accelerator Core")),
    ("op_summary", ("Op Name", "Task Duration(us)", "Task Type")),
    ("op_summary", ("Op Name", "Task Duration(us)", "Task Start Time(us)")),
    ("op_basic_info", ("Op Name", "Task Duration(us)")),
    ("task_time", ("kernel_name", "kernel_type", "task_time(us)")),
    ("memory", ("Component", "Total Allocated(MB)")),
    ("pipes", ("block_id", "sub_block_id", "aiv_scalar_ratio")),
    ("pipes", ("block_id", "sub_block_id", "aic_scalar_ratio")),
)
_SIGN = re.compile(rb"(?i)\((?:us|mb)\)")


@dataclass(frozen=True)
class Layout:
    #: The value of `profile_files.content`.
    content: str
    heading: Heading
    #: The place of each column that we read.
    places: dict[str, int]


def _squeezed(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def layout_of(source: Source) -> Layout | None:
    for heading in headings_with("(", source) if _SIGN.search(source.head, 0, 4096) else ():
        cells = list(map(_squeezed, heading.cells))
        if content := next((name for name, told in _CONTENTS if set(map(_squeezed, told)) <= set(cells)), None):
            places = {
                column: cells.index(spelling)
                for column, spellings in _HEADINGS.items()
                for spelling in map(_squeezed, reversed(spellings))
                if spelling in cells
            }
            if content == "op_basic_info" and "op_type" in places:  # There it is the kind of core.
                places["task_type"] = places.pop("op_type")
            return Layout(content, heading, places)
    return None
