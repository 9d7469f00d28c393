"""The address of each thing in the dashboard."""

from kdump_etl.answers.gate.verdict import Regression
from kdump_etl.output.dashboard import HOME
from kdump_etl.output.dashboard.address import url_of
from kdump_etl.output.parts.links import Links

#: The page that charts each kind of regression. Any other kind is shown on the page of its case or job.
_EVIDENCE_PAGES = {
    "new_nonfinite": "tensors",
    "tensor_drift": "tensors",
    "slower": "timing",
    "memory_growth": "memory",
    "metric_worse": "performance",
}


class PageLinks(Links):
    def __init__(self, run_count: str | None) -> None:
        """The length of history that the reader chose goes along to every page."""
        self._run_count = run_count

    def _url(self, page: str, run_id: str, **params: object) -> str:
        return url_of(page, run=run_id, **params, runs=self._run_count)

    def run(self, run_id: str) -> str:
        return self._url(HOME, run_id)

    def incident(self, run_id: str, incident_id: str) -> str:
        return self._url("incident", run_id, id=incident_id)

    def case(self, run_id: str, job: str, case_name: str) -> str:
        return self._url("case", run_id, job=job, case=case_name)

    def job(self, run_id: str, job: str) -> str:
        return self._url("job", run_id, job=job)

    def machine(self, run_id: str, host: str) -> str:
        return self._url("machine", run_id, host=host)

    def lines(self, run_id: str, source: str, line_no: int, job: str | None = None) -> str:
        return self._url("lines", run_id, job=job, source=source, line=line_no) + "#cited"

    def evidence(self, run_id: str, regression: Regression) -> str:
        job, case_name = regression.job, regression.case_name
        if not (page := _EVIDENCE_PAGES.get(regression.kind)):
            return self.job(run_id, job) if regression.kind.startswith("job_") else self.case(run_id, job, case_name)
        metric = None if page == "memory" else regression.metric
        # Several kernels or benchmarks can share a name. The one that is meant got worse in the regression's own run.
        worse_in = regression.run_id if metric and run_id != regression.run_id else None
        thing = {"tensor": regression.tensor_key, "metric": metric, "worse_in": worse_in}
        return self._url(page, run_id, job=job, case=case_name, **thing)

    def metric(self, run_id: str, job: str, case_name: str, metric: str) -> str:
        return self._url("performance", run_id, job=job, case=case_name, metric=metric)
