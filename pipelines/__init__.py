"""Prefect flows. `nightly` is public; it only calls the plain functions that `kdump ingest` calls."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kdump_etl.pipelines.flows import nightly

__all__ = ["nightly"]

# Prefect reads these when it is first imported.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
# Its temporary server builds a database on first use, which can take longer than the 20 s that it allows itself.
os.environ.setdefault("PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", "300")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a server can be starting meanwhile.
    if name == "nightly":
        from kdump_etl.pipelines.flows import nightly

        return nightly
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
