"""The last step of a pass, with or without Prefect."""

from kdump_etl.errors import KdumpError
from kdump_etl.lake.layout import Layout
from kdump_etl.load.progress import listener
from kdump_etl.load.result import RunResult
from kdump_etl.output.morning import Morning
from kdump_etl.pipelines.notifying import NotDeliveredError, notify_all


def end_pass(layout: Layout, results: list[RunResult], morning: Morning, notify: str | None) -> None:
    """Tell the verdict. Then raise if a message was not delivered, or a run was not loaded."""
    listener().concluded(results, morning.text)
    errors = [f"{result.run_id}: {result.error}" for result in results if result.error]
    if undelivered := notify_all(layout, morning.news, notify):
        raise NotDeliveredError("; ".join(undelivered + errors))
    if errors:
        raise KdumpError("; ".join(errors))
