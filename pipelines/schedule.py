"""`nightly` as a deployment on the user's Prefect server."""

from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.schedules import Cron, Schedule
from prefect.types.entrypoint import EntrypointType

from kdump_etl import facts
from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import run_key
from kdump_etl.pipelines.flows import nightly
from kdump_etl.pipelines.server import own_server


def _schedule(cron: str, zone: str) -> Schedule:
    named = facts.zone(zone)
    if not hasattr(named, "key") and str(named) != "UTC":
        raise KdumpError(
            f"a schedule needs the name of a time zone, not {zone!r}: give --cron-tz, such as Asia/Shanghai"
        )
    try:
        return Cron(cron, timezone=str(named))
    except ValueError:
        raise KdumpError(
            f"--cron {cron!r} is not a cron expression; for example, '0 6 * * *' is every day at 06:00"
        ) from None


def serve(cron: str, zone: str, parameters: dict[str, Any]) -> None:
    """Run passes on the schedule until interrupted. A pass that is due while one runs waits for it."""
    schedule = _schedule(cron, zone)
    if not own_server():
        raise KdumpError(
            "--cron needs a real Prefect server, because a temporary one does not run schedules: run `prefect server "
            "start`, and set PREFECT_API_URL=http://127.0.0.1:4200/api"
        )
    drop = Path(parameters["drop"])
    nightly.serve(
        # One deployment per pair of folders, so that serving them again updates it.
        name=run_key(f"{drop.name} {drop.parent} {parameters['lake']}").removeprefix("r-"),
        description=f"Loads {drop} into {parameters['lake']}.",
        schedule=schedule,
        parameters=parameters,
        limit=1,
        global_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.ENQUEUE),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
