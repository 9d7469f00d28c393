"""What msprobe records of one tensor, as columns of `tensors`."""

import math
import re
from collections.abc import Callable
from typing import Any

from kdump_etl.decoders.formats.operator_dump.payloads import MAX_RANK
from kdump_etl.decoders.support.output import Output
from kdump_etl.decoders.support.stated_figures import UNREADABLE_STATISTIC, finite_figures, stated_dtype

_FIGURES = {"Max": "max_value", "Min": "min_value", "Mean": "mean_value", "Norm": "l2_norm"}
_CHECKSUM = re.compile(r"(?P<crc32>[0-9a-f]{8})|0x(?P<xor>[0-9a-f]{16})|(?P<md5>[0-9a-f]{32})")


def figure_columns(tensor: dict[str, Any], line_no: int, out: Output) -> dict[str, Any]:
    def read(key: str, convert: Callable[[Any], Any]) -> Any:
        try:
            return None if tensor.get(key) is None else convert(tensor[key])
        except (TypeError, ValueError, OverflowError):
            out.problem(UNREADABLE_STATISTIC, f"{key} cannot be {tensor[key]!r:.60}", line_no=line_no)
            return None

    # Some releases write what is not finite as text, which `float` reads too.
    stated = {column: read(key, float) for key, column in _FIGURES.items()}
    checksum = read("md5", _checksum)
    if checksum and checksum.startswith("value:") and stated["max_value"] is None:
        value = float(tensor["md5"])
        stated = {"max_value": value, "min_value": value, "mean_value": value, "l2_norm": abs(value)}
    shape = read("shape", _shape)
    stated |= {"shape": shape, "numel": None if shape is None else math.prod(shape)}
    # The frameworks' maximum and minimum pass on any NaN or infinity.
    extremes = [stated["min_value"], stated["max_value"]]
    if None not in extremes and not any(map(math.isnan, extremes)):
        stated["nan_count"] = 0
        if all(map(math.isfinite, extremes)):
            stated |= {"inf_count": 0, "neg_inf_count": 0}
    row = finite_figures(stated)
    for key in ("Max", "Min"):
        finite = read(f"{key}_except_inf_nan", float)
        if finite is not None and math.isfinite(finite):
            row[_FIGURES[key]] = finite
    dtype = read("dtype", lambda name: stated_dtype(str(name)))
    return row | {"dtype": dtype, "checksum": checksum, "data_name": read("data_name", _file_name)}


def _checksum(stated: Any) -> str | None:
    """All kinds are written under `md5`. In the mode `xor`, a float scalar has its value there."""
    if stated == "":
        return None
    if isinstance(stated, str) and (match := _CHECKSUM.fullmatch(stated.lower())):
        return f"{match.lastgroup}:{match[match.lastindex or 0]}"
    return f"value:{float(stated)!r}"


def _file_name(stated: Any) -> str | None:
    """Some releases write -1 for a tensor that they did not save."""
    return None if str(stated) == "-1" else str(stated).encode(errors="replace").decode()


def _shape(dims: list[Any]) -> list[int]:
    shape = list(map(int, dims))
    if len(shape) > MAX_RANK or min(shape, default=0) < 0:
        raise ValueError
    return shape
