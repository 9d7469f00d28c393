"""The queries behind verdicts, made once for all the runs that are judged together."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from kdump_etl.answers.gate.known_issues import IDLE_ENTRIES
from kdump_etl.derive.session import Session

Row = dict[str, Any]

_LOADS = """
with recognised as (select distinct run_id from files where kind <> 'run_toml'),
lost as (select *, run_id in (select run_id from runs) as is_known from problems where severity = 'error'),
-- A run whose manifest is damaged is not in `runs`. It may be tonight's, so it counts against every verdict.
losses as (
    select judged.run_id, count(*) as loss_count, min(concat_ws(': ', source, message)) as first_loss
    from lost
    join runs as judged on judged.run_id = lost.run_id or not is_known
    group by all
)
select runs.*, recognised.run_id is not null as has_files, loss_count, first_loss
from runs left join recognised using (run_id) left join losses using (run_id)
"""


class Evidence:
    """Each query is made when it is first needed. Most map a run to its rows."""

    def __init__(self, session: Session, run_ids: Sequence[str], baseline: str | None = None) -> None:
        """A baseline goes with a single run."""
        self.session = session.of_runs(run_ids) if baseline is None else session.against(run_ids[0], baseline)
        self.run_ids, self.baseline = list(dict.fromkeys(run_ids)), baseline

    @cached_property
    def loads(self) -> dict[str, Row]:
        return {row["run_id"]: row for row in self.session.rows(_LOADS)}

    @cached_property
    def judgements(self) -> dict[str, list[Row]]:
        return self._by_run(
            "select * exclude (incident) from internal.judgements order by job, case_name, subject, kind, status"
        )

    @cached_property
    def incidents(self) -> dict[str, list[Row]]:
        return self._by_run("from incidents order by place")

    @cached_property
    def idle_entries(self) -> dict[str, list[Row]]:
        """Known issues that mute nothing. A run against a baseline may have only a few tests, so it lists none."""
        has_entries = self.baseline is None and self.session.rows("from internal.known_issues limit 1")
        return self._by_run(IDLE_ENTRIES) if has_entries else defaultdict(list)

    @cached_property
    def coverage(self) -> dict[str, list[Row]]:
        return self._by_run("from internal.coverage join internal.timeline using (line, step)")

    @cached_property
    def faults(self) -> dict[str, list[Row]]:
        return self._by_run(
            "select run_id, job, case_name, signature, signature_id, base_kernel, host, chip_id, die_id, is_stale,"
            " is_superseded from faults where is_first order by all"
        )

    @cached_property
    def incomplete_logs(self) -> dict[str, list[Row]]:
        return self._by_run("select distinct run_id, case_name from memory_peaks where not is_complete order by all")

    @cached_property
    def timed_results(self) -> dict[str, list[Row]]:
        """Also of tests that failed, whose times are never judged."""
        return self._by_run(
            "select run_id from internal.stored_cases where duration_s is not null"
            " union select run_id from case_timings"
        )

    @cached_property
    def unexamined(self) -> dict[str, list[Row]]:
        return self._by_run("select run_id, count(*) as file_count from internal.unexamined_files group by all")

    @cached_property
    def flaky(self) -> dict[str, list[Row]]:
        """Cases known to flip, in the runs where they failed at least once."""
        return self._by_run(
            "select run_id, job, case_name from case_history where is_flaky"
            " and (internal.is_failure(outcome) or passed_on_retry) order by all"
        )

    @cached_property
    def suspect_cards(self) -> list[Row]:
        if not any(fault["chip_id"] is not None for faults in self.faults.values() for fault in faults):
            return []
        return self.session.rows("from card_health where is_suspect order by host, chip_id, die_id")

    def faults_on(self, card: Row, run_id: str) -> list[Row]:
        return [
            fault
            for fault in self.faults[run_id]
            if not fault["is_stale"] and all(fault[name] == card[name] for name in ("host", "chip_id", "die_id"))
        ]

    def _by_run(self, query: str) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in self.session.rows(query):
            found[row["run_id"]].append(row)
        return found
