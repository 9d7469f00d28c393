"""Which runs stand for a lake today: the latest of each live series, and the one that a report opens with."""

from collections import defaultdict
from datetime import timedelta
from functools import cached_property

from kdump_etl.answers.gate.evidence import Row
from kdump_etl.answers.gate.verdict import some
from kdump_etl.derive.session import Session

# Runs of one `setup` differ at most in their branch. Detected facts never keep runs apart.
_RUNS = """
select run_id, started_at, series, branch, live_days,
    [if('suite' in detected, null, suite), if('soc' in detected, null, soc)]::varchar as setup,
    internal.name_order(run_id) as name_order,
    regexp_replace(run_id, '[0-9]+', '0', 'g') as name_form,
    internal.is_pull_request(run_id, branch) as is_pull_request,
    internal.is_in_future(started_at) as is_in_future
from runs cross join settings
order by started_at nulls first, name_order
"""
_TRUNKS = (None, "main", "master", "trunk", "develop")


class Lineup:
    def __init__(self, session: Session) -> None:
        #: Every run by its id, oldest first.
        self.runs = {run["run_id"]: run for run in session.rows(_RUNS)}
        #: Those that are not in the future. If all are, it is our own clock that is wrong.
        self.present = [run for run in self.runs.values() if not run["is_in_future"]] or list(self.runs.values())

    @cached_property
    def live(self) -> list[Row]:
        """The latest run of each live series, the `main` one first."""
        return sorted(
            (run for run in latest(self.present) if not self._is_quiet(run)), key=lambda run: run is not self.main
        )

    @cached_property
    def main(self) -> Row:
        """The latest nightly run. A pull request or a side branch does not take its place by running later."""
        days = defaultdict(set)
        for run in self.present:
            if not self._is_quiet(run):
                days[run["series"]].add(run["started_at"] and run["started_at"].date())

        def rank(run: Row) -> tuple[bool, bool, int]:
            is_trunk = run["branch"] in _TRUNKS
            return (
                not run["is_pull_request"],
                not self._is_quiet(run),
                1 << 30 if is_trunk else len(days[run["series"]]),
            )

        return max(reversed(self.present), key=rank)

    @property
    def notes(self) -> list[str]:
        """Sentences on the runs that are passed over."""
        notes = []
        if quiet := [run for run in reversed(latest(self.present)) if self._is_quiet(run)]:
            quiet.sort(key=lambda run: run["is_pull_request"])
            names = (f"{run['series'] or 'the series with no facts'} (last run {run['run_id']})" for run in quiet)
            notes.append(
                f"Not judged, because they had no run for over {quiet[0]['live_days']} days: {some(names, 5)}."
            )
        if future := [run_id for run_id in self.runs if self.is_passed_over(run_id)]:
            notes.append(
                f"Not judged, because they are dated in the future: {some(future)}. Correct the date with `kdump runs "
                "set --started-at`."
            )
        return notes

    def is_passed_over(self, run_id: str) -> bool:
        return self.runs[run_id]["is_in_future"] and not self.present[-1]["is_in_future"]

    def _is_quiet(self, run: Row) -> bool:
        newest = self.present[-1]["started_at"]
        return run["started_at"] is not None and newest - run["started_at"] > timedelta(days=run["live_days"])


def latest(runs: list[Row]) -> list[Row]:
    """Of each series. A job that died early leaves no time, so only its number shows that it came after the others."""
    found = {run["series"]: run for run in runs}
    # A pull request that states no branch lies in the nightly series, and must not stand in for tonight's run.
    nightly = {run["series"]: run for run in runs if not run["is_pull_request"]}
    numbered_later = {
        run["series"]: run
        for run in runs
        for last in [found[run["series"]]]
        if run["started_at"] is None and run["name_form"] == last["name_form"]
        if run["name_order"] > last["name_order"]
    }
    return list({run["run_id"]: run for run in (*nightly.values(), *found.values(), *numbered_later.values())}.values())
