"""What a report says of one series, beside its incidents."""

from collections import defaultdict
from functools import cached_property

from kdump_etl.answers.gate.verdict import Incident, Verdict
from kdump_etl.output.parts.diagnoses import told
from kdump_etl.output.parts.listing import listing
from kdump_etl.output.parts.night import Night
from kdump_etl.output.parts.trends import Trend
from kdump_etl.output.report.spells import case_spells

# The series of a report share these, down to a least number for each.
_CASES, _JOBS, _ROWS, _CHARTS, _DIAGNOSES = 100, 200, 50, 9, 10
_FILE_COUNT = "select count(*) as files from files where run_id = $1 and status <> 'skipped'"


class Chapter:
    def __init__(self, night: Night, number: int, series_count: int) -> None:
        self.night, self.verdict = night, night.verdict
        #: Its anchor, with which those inside it begin.
        self.name = f"series-{number}"

        def share(most: int) -> int:
            return max(most // series_count, most // 3)

        self.jobs = listing(night.jobs, share(_JOBS), hidden=("run_id",))
        self.grid = night.grid(share(_CASES))
        self.spells = case_spells(night, self.grid)
        self.trends = night.trends(share(_CHARTS))
        self.other_diagnoses = told(night.diagnoses.get(None, []), night.launches, share(_DIAGNOSES))
        self.flaky = listing(night.flaky, share(_ROWS), hidden=("run_id",))
        self.problems = listing(night.problems, share(_ROWS), hidden=("run_id",))

    @property
    def file_count(self) -> int:
        return self.night.session.rows(_FILE_COUNT, [self.night.run_id])[0]["files"]

    @property
    def story(self) -> list[tuple[Verdict, list[Incident]]]:
        """Each run, the latest first, with the incidents that began, spread or ended in it."""
        return [
            (verdict, [one for one in verdict.incidents if one.status == "fixed" or any(m.is_new for m in one.members)])
            for verdict in reversed(self.night.verdicts)
        ]

    @cached_property
    def metrics(self) -> dict[tuple[str, str, str], list[Trend]]:
        """By job, case and metric. One that is measured under several settings has a trend for each."""
        found = defaultdict(list)
        for trend in (trend for group in self.trends for trend in group.shown):
            found[trend.job, trend.case_name, trend.metric].append(trend)
        return found
