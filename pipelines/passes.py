"""One pass of `kdump nightly`. Prefect takes ten seconds to start, so it is started only where it has work."""

from typing import Any

from kdump_etl.lake.layout import Layout
from kdump_etl.load.drop import results_if_idle
from kdump_etl.load.progress import listener
from kdump_etl.options import LoadOptions
from kdump_etl.output.morning import conclude
from kdump_etl.pipelines.ending import end_pass
from kdump_etl.pipelines.notifying import names_a_block
from kdump_etl.pipelines.server import may_have_own_server, some_server


def run_pass(arguments: dict[str, Any]) -> None:
    """With the arguments of the flow. A server of the user's records every pass, also one that loads nothing."""
    if not may_have_own_server() and not names_a_block(arguments["notify"]):
        layout, options = Layout.create(arguments["lake"]), LoadOptions.among(arguments)
        results = results_if_idle(arguments["drop"], layout, options, listener(), run_pattern=arguments["run_pattern"])
        if results is not None:
            end_pass(layout, results, conclude(layout, results, arguments["report"]), arguments["notify"])
            return
    with some_server() as wait_for_server:
        from kdump_etl.pipelines.flows import nightly

        wait_for_server()
        nightly(**arguments)
