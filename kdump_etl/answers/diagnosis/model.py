"""What is known of each failure in a run."""

import json
from dataclasses import dataclass
from typing import Any

from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.session import Session

Record = dict[str, Any]

_FAULTS = """
    from internal.diagnoses
    order by is_stale, not is_first, logged_at, seen_in[1].source, seen_in[1].line_no
"""
_OTHERS = "from internal.other_failures($run) order by is_remark, logged_at, case_name, cause"
_ECHOES = "select fault_id, list(case_name order by case_name) from fault_echoes where run_id = $run group by all"
_HISTORY = """
    select signature, status, first_run_id, since_run_id, last_good_run_id, changes
    from fault_history
    where run_id = $run
"""


@dataclass(frozen=True)
class Diagnosis:
    """A fault or another failure. `record` is its JSON form: a row of `internal.diagnoses` or `other_failures`."""

    record: Record

    @property
    def cause(self) -> str:
        return self.record["cause"]

    @property
    def case_name(self) -> str:
        return self.record["case_name"]

    @property
    def fault_id(self) -> str | None:
        return self.record.get("fault_id")

    @property
    def signature(self) -> str | None:
        return self.record.get("signature")

    @property
    def is_remark(self) -> bool:
        """It blames neither a kernel nor the device, and says what the lines do not show."""
        return self.record.get("is_remark", False)


def explain(session: Session, run_id: str, *, with_history: bool = True) -> list[Diagnosis]:
    """A run's first faults in order of time, then their echoes, stale faults, memory shortages and remarks."""
    session = session.of_runs([run_id])
    has_faults = session.rows("select 1 from faults where run_id = $run limit 1", {"run": run_id})
    faults = _faults(session, run_id, with_history) if has_faults else []
    return [Diagnosis(record) for record in (*faults, *json_records(session.sql(_OTHERS, {"run": run_id})))]


def run_of_fault(session: Session, fault_id: str | None) -> str | None:
    owners = session.rows("select run_id from faults where fault_id = $fault", {"fault": fault_id})
    return owners[0]["run_id"] if owners else None


def _faults(session: Session, run_id: str, with_history: bool) -> list[Record]:
    run = {"run": run_id}
    faults = json_records(session.sql(_FAULTS))
    echoes = dict(session.sql(_ECHOES, run).fetchall())
    history = {row.pop("signature"): row for row in session.rows(_HISTORY, run)} if with_history else {}
    for fault in faults:
        fault["attributes"] = json.loads(fault["attributes"] or "null", parse_constant=str)
        fault["echo_cases"] = echoes.get(fault["fault_id"], [])
        fault["history"] = history.get(fault["signature"])
    return faults
