"""Where a team's own files lie."""

import os
from pathlib import Path

from kdump_etl.errors import KdumpError


def config_folder(lake: Path) -> Path:
    """Where `settings.toml` and the team's other files lie."""
    named = os.environ.get("KDUMP_CONFIG")
    if named and not Path(named).is_dir():
        raise KdumpError(f"$KDUMP_CONFIG names {named}, which is not a folder")
    return Path(named).absolute() if named else lake
