"""The places inside a report."""

from kdump_etl.answers.gate.verdict import Regression
from kdump_etl.output.parts.links import Links


class Anchors(Links):
    """It knows only what was added, so a report has no link to something that it left out."""

    def __init__(self) -> None:
        self._addresses: dict[tuple[object, ...], str] = {}

    def add(self, name: str, kind: str, *key: object) -> None:
        """`kind` and `key` are a method and its arguments. Of two places for one thing, the first counts."""
        self._addresses.setdefault((kind, *key), f"#{name}")

    def run(self, run_id: str) -> str | None:
        return self._addresses.get(("run", run_id))

    def incident(self, run_id: str, incident_id: str) -> str | None:
        return self._addresses.get(("incident", run_id, incident_id))

    def case(self, run_id: str, job: str, case_name: str) -> str | None:
        return self._addresses.get(("case", run_id, job, case_name))

    def job(self, run_id: str, job: str) -> str | None:
        return self._addresses.get(("job", run_id, job))

    def machine(self, run_id: str, host: str) -> str | None:
        return self._addresses.get(("machine", host))

    def lines(self, run_id: str, source: str, line_no: int, job: str | None = None) -> str | None:
        return self._addresses.get(("lines", run_id, source, line_no, job))

    def evidence(self, run_id: str, regression: Regression) -> str | None:
        return self.case(run_id, regression.job, regression.case_name) or self.run(run_id)

    def metric(self, run_id: str, job: str, case_name: str, metric: str) -> str | None:
        return self._addresses.get(("metric", run_id, job, case_name, metric))
