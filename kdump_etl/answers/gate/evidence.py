"""The queries behind verdicts, made once for all the runs that are judged together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kdump_etl.derive.session import Session

Row = dict[str, Any]
#: The large tables. The rules on them look back a bounded way, so old runs need not be opened.
_MEASUREMENTS = ("tensors", "timestamps", "kernel_blocks", "memory_events", "case_timings")
_READ_OFTEN = (
    *("files", "internal.stored_cases", "internal.test_names", "internal.test_sections", "cases", "case_history"),
    *("internal.fault_details", "faults"),
)

# A rise looks for outliers through two histories, and each of those was judged by the history before it.
_NEEDED_RUNS = """
with ordered as materialized (from internal.run_order),
bounds as (
    select series, min(run_no) as first_no, max(run_no) as last_no from ordered where run_id in $runs group by series
),
recorded as (
    select run_id, series, run_no, first_no, case_name, kind
    from (
        select run_id, case_name, kind from files where kind is not null
        union select run_id, case_name, 'time' from cases where outcome = 'passed'
    )
    join ordered using (run_id) join bounds using (series)
    where run_no <= last_no
    qualify max(run_no) over (partition by series, case_name, kind) >= first_no
)
select run_id from recorded cross join settings
qualify 3 * history_runs
    >= row_number() over (partition by series, case_name, kind, run_no < first_no order by run_no desc)
union
select run_id from ordered join bounds using (series) cross join settings
where run_no between first_no - 3 * history_runs and last_no
"""

_LOADS = """
with recognised as (select distinct run_id from files where kind <> 'run_toml' and run_id in $runs),
lost as (select *, run_id in (select run_id from runs) as is_known from problems where severity = 'error'),
-- A run whose manifest is damaged is not in `runs`. It may be tonight's, so it counts against every verdict.
losses as (
    select judged.run_id, count(*) as loss_count, min(concat_ws(': ', source, message)) as first_loss
    from lost
    join (select unnest($runs) as run_id) judged on judged.run_id = lost.run_id or not is_known
    group by all
)
select runs.*, recognised.run_id is not null as has_files, loss_count, first_loss
from runs left join recognised using (run_id) left join losses using (run_id)
where run_id in $runs
"""


@contextmanager
def gather(session: Session, run_ids: Sequence[str], baseline: str | None = None) -> Iterator["Evidence"]:
    """Meanwhile the session holds only what these runs' verdicts need. A baseline goes with a single run."""
    session.keep(*_READ_OFTEN)
    anchors = [list(run_ids), *([[baseline]] if baseline is not None else [])]
    needed = {row["run_id"] for runs in anchors for row in session.rows(_NEEDED_RUNS, {"runs": runs})}
    with session.narrowed(needed, _MEASUREMENTS):
        session.keep("memory_peaks", "internal.timings", run_ids=needed)
        yield Evidence(session, list(dict.fromkeys(run_ids)), baseline)


@dataclass
class Evidence:
    """Each query is made when it is first needed. Most map a run to its rows."""

    session: Session
    run_ids: list[str]
    baseline: str | None

    @cached_property
    def loads(self) -> dict[str, Row]:
        return {row["run_id"]: row for row in self.session.rows(_LOADS, {"runs": self.run_ids})}

    @cached_property
    def judgements(self) -> dict[str, list[Row]]:
        return self._by_run(
            "from internal.judgements($run::varchar, $baseline::varchar) where run_id in $runs"
            " order by case_name, subject, kind, status",
            run=None if self.baseline is None else self.run_ids[0],
            baseline=self.baseline,
        )

    @cached_property
    def faults(self) -> dict[str, list[Row]]:
        return self._by_run(
            "select run_id, case_name, signature, signature_id, base_kernel, host, chip_id, die_id, is_stale"
            " from faults join runs using (run_id) where is_first and run_id in $runs order by all"
        )

    @cached_property
    def incomplete_logs(self) -> dict[str, list[Row]]:
        return self._by_run(
            "select distinct run_id, case_name from memory_peaks where not is_complete and run_id in $runs order by all"
        )

    @cached_property
    def flaky(self) -> dict[str, list[Row]]:
        """Cases known to flip, in the runs where they failed at least once."""
        return self._by_run(
            "select run_id, case_name from case_history where run_id in $runs and is_flaky"
            " and (internal.is_failure(outcome) or passed_on_retry) order by all"
        )

    @cached_property
    def failing_new_cases(self) -> dict[str, list[Row]]:
        return self._by_run(
            "select run_id, case_name from case_history"
            " where run_id in $runs and status = 'new' and internal.is_failure(outcome) order by all"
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

    def _by_run(self, query: str, **params: Any) -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in self.session.rows(query, {"runs": self.run_ids, **params}):
            found[row["run_id"]].append(row)
        return found
