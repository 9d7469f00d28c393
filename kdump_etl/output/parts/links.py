"""Where each thing on a page leads."""

from kdump_etl.answers.gate.verdict import Regression


class Links:
    """A part asks this for every address. None means that there is no such place, and gives plain text.

    The dashboard answers with URLs, and the report with anchors. This class has no places at all.
    """

    def run(self, run_id: str) -> str | None:
        return None

    def incident(self, run_id: str, incident_id: str) -> str | None:
        return None

    def case(self, run_id: str, job: str, case_name: str) -> str | None:
        return None

    def job(self, run_id: str, job: str) -> str | None:
        return None

    def machine(self, run_id: str, host: str) -> str | None:
        return None

    def lines(self, run_id: str, source: str, line_no: int, job: str | None = None) -> str | None:
        """The stored lines around one. Two jobs can each have a file of that name."""
        return None

    def evidence(self, run_id: str, regression: Regression) -> str | None:
        """What a regression is about, as it was in this run, which may be an earlier one."""
        return self.case(run_id, regression.job, regression.case_name)

    def metric(self, run_id: str, job: str, case_name: str, metric: str) -> str | None:
        """A benchmark's metric, or a profiled kernel."""
        return self.case(run_id, job, case_name)
