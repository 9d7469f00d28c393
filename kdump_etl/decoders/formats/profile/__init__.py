"""The output of torch_npu's profiler, `msprof` and `msprof op`. SQL decides which of a profile's tables counts."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kdump_etl.decoders.formats.environment import note_property
from kdump_etl.decoders.formats.profile.cells import sound_rows
from kdump_etl.decoders.formats.profile.launches import write_launches
from kdump_etl.decoders.formats.profile.layout import RATIOS, layout_of
from kdump_etl.decoders.support.base import Decoder, Source
from kdump_etl.decoders.support.limits import whole
from kdump_etl.decoders.support.output import Output
from kdump_etl.encoding import text_of
from kdump_etl.problems import MALFORMED
from kdump_etl.tables.performance import PROFILE_FILES

_MB = 1 << 20
#: The folder that a tool made for one profile, else the one above the tool's folder of tables.
_PROFILE = re.compile(
    r"""(.*(?:_ascend_(?:pt|ms)|OPPROF_[^/]*))(?:\.zip|\.tgz|\.tar[.\w]*)?/.*
      | (.*?)/? (?:ASCEND_PROFILER_OUTPUT/ | mindstudio_profiler_output/ | (?:device_\d+/)?summary/)? [^/]*""",
    re.VERBOSE,
)
_RANK = re.compile(r"(?:(?<![a-z])rank[-_]?|profiler_info_)(\d{1,6})(?!\d)", re.IGNORECASE)


def _memory_peaks(blocks: Iterable[pa.Table]) -> dict[str, Any]:
    """`PTA+GE` is the sum of two components, so the largest reading is the peak. `APP` is the whole process."""
    peaks: dict[str, int] = {}
    for rows in blocks:
        rows = rows.filter(pc.not_equal(rows["component"], "APP"))
        if "device_type" in rows.column_names:
            rows = rows.filter(pc.not_equal(rows["device_type"].fill_null(""), "CPU"))
        for kind in ("allocated", "reserved"):
            size = pc.max(rows[f"{kind}_mb"]).as_py() if f"{kind}_mb" in rows.column_names else None
            if size is not None and math.isfinite(size):
                peaks[f"peak_{kind}_bytes"] = max(round(size * _MB), peaks.get(f"peak_{kind}_bytes", 0))
    return peaks


def _mean_ratios(blocks: Iterable[pa.Table]) -> dict[str, Any]:
    """Over the cores of one launch."""
    cores = list(blocks)
    rows = pa.concat_tables(cores) if cores else pa.table({})
    return {name: pc.mean(rows[name]).as_py() for name in rows.column_names if name in RATIOS}


def _is_info(source: Source) -> bool:
    return b'"common_config"' in source.head[:4096] and b'"experimental_config"' in source.head


def _info(source: Source, out: Output) -> dict[str, Any]:
    try:
        info = dict(json.loads(text_of(whole(source, out.options))))
    except (ValueError, TypeError, RecursionError) as error:
        out.problem(MALFORMED, f"the JSON is broken: {error}", line_no=getattr(error, "lineno", None))
        return {}
    note_property(out, "cann_version", str(info.get("cann_version", "")), None)
    return {"rank": info["rank_id"]} if type(info.get("rank_id")) is int and info["rank_id"] >= 0 else {}


def _decode(source: Source, out: Output) -> None:
    if (layout := layout_of(source)) is None:
        content, summary = "info", _info(source, out)
    elif (content := layout.content) == "memory":
        summary = _memory_peaks(sound_rows(source, out, layout))
    elif content == "pipes":
        summary = _mean_ratios(sound_rows(source, out, layout))
    else:
        summary = write_launches(sound_rows(source, out, layout), out)
    folder = _PROFILE.fullmatch(source.name)
    ranks = _RANK.findall(f"{out.files[out.file_no].part}/{source.name}")
    place = {"profile": folder and (folder[1] or folder[2]), "rank": int(ranks[-1]) if ranks else None}
    out.row(PROFILE_FILES, content=content, **(place | summary))


DECODER = Decoder("profile", 18, lambda source: _is_info(source) or layout_of(source) is not None, _decode)
