"""The lake as a notebook sees it. `$KDUMP_LAKE` names it, as for the commands."""

import os
from pathlib import Path

from kdump_etl.derive.opening import open_session
from kdump_etl.derive.session import Session
from kdump_etl.lake.layout import Layout


def lake_folder() -> Path:
    """Where the lake's files are read on this machine."""
    return Layout(os.environ.get("KDUMP_LAKE", "lake")).root


def open_lake() -> Session:
    """The lake as it is now."""
    return open_session(os.environ.get("KDUMP_LAKE", "lake"))
