"""Keeps Ascend NPU dumps and logs in Parquet, and answers what broke, since when, and why.

The names in `__all__` and the flow `kdump_etl.pipelines.nightly` are public. Every other module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kdump_etl.errors import KdumpError

if TYPE_CHECKING:
    from kdump_etl.api import Lake, arrays, decode, ingest

__version__ = "0.1.0"
__all__ = ["KdumpError", "Lake", "arrays", "decode", "ingest"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `kdump --help` does not wait for Arrow and DuckDB.
    if name in __all__:
        return getattr(import_module("kdump_etl.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
