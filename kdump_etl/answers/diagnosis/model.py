"""What is known of each failure in a run."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from kdump_etl.answers.diagnosis.failures import root_failures
from kdump_etl.derive.json_values import json_records
from kdump_etl.derive.session import Session

Record = dict[str, Any]

_FAULTS = """
    from internal.diagnoses
    order by is_stale, not is_first, logged_at, seen_in[1].source, seen_in[1].line_no
"""
_CORES = """
    from core_errors where fault_id in $faults
    order by len(error_bits) = 0, core_type, core_id, serial_no
"""
_FAULTS_PER_QUERY = 100
#: What `failures` adds to a fault's diagnosis.
_OF_A_FAULT = ("failure_id", "job", "code", "rank", "is_root", "root_failure_id", "consequences")
_ECHOES = "select fault_id, list(case_name order by case_name) from fault_echoes where run_id = $run group by all"
_HISTORY = """
    select job, signature, status, first_run_id, since_run_id, last_good_run_id, changes
    from fault_history
    where run_id = $run
"""


@dataclass(frozen=True)
class Diagnosis:
    """A fault or another failure. `record` is a row of `internal.diagnoses` or `failures`."""

    record: Record
    #: Of its run.
    session: Session = field(repr=False, compare=False)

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
        """It blames nothing: a test provoked it, or it is not this run's."""
        return self.record.get("is_remark", False)

    @property
    def ids(self) -> set[str]:
        """The ids and signatures that it answers to."""
        records = (self.record, *self.record["consequences"])
        return {it[name] for it in records for name in ("failure_id", "signature", "signature_id") if name in it}

    @property
    def case_names(self) -> set[str]:
        """Its own case, and those that failed because of it."""
        followers = (follower["case_name"] for follower in self.record["consequences"])
        return {self.case_name, *self.record.get("echo_cases", ()), *followers}


def explain(session: Session, run_id: str, *, with_history: bool = True) -> list[Diagnosis]:
    """A run's faults and root failures, causes first. Any other consequence is in the record of its root."""
    session = session.of_runs([run_id])
    failures = root_failures(session, run_id, with_history)
    of_faults = {failure["fault_id"]: failure for failure in failures if failure["fault_id"]}
    faults = _faults(session, run_id, with_history) if of_faults else []
    for fault in faults:
        fault |= {name: of_faults[fault["fault_id"]][name] for name in _OF_A_FAULT}
    others = [failure for failure in failures if not failure["fault_id"]]

    def standing(record: Record) -> tuple[bool, ...]:
        """A bad card goes before the faults that it explains, and a failure with a kind before a plain one."""
        follows_no_fault = record["root_failure_id"] not in of_faults
        return (
            record["is_stale"] or record.get("is_provoked", False),
            bool(record["fault_id"]) and follows_no_fault,
            record["kind"] != "hardware",
            record.get("is_wait", False),
            record["kind"] == "other",
        )

    return [Diagnosis(record, session) for record in sorted((*faults, *others), key=standing)]


def whole_records(diagnoses: Sequence[Diagnosis]) -> Iterator[Record]:
    """Their JSON form, in which a fault has its `cores`. Those of a storm would not fit in memory together."""
    for start in range(0, len(diagnoses), _FAULTS_PER_QUERY):
        some, cores = diagnoses[start : start + _FAULTS_PER_QUERY], defaultdict(list)
        if fault_ids := [one.fault_id for one in some if one.fault_id]:
            for core in json_records(some[0].session.sql(_CORES, {"faults": fault_ids})):
                cores[core["fault_id"]].append(core)
        yield from (one.record | {"cores": cores[one.fault_id]} if one.fault_id else one.record for one in some)


def run_of_fault(session: Session, fault_id: str | None) -> str | None:
    owners = session.rows("select run_id from failures where failure_id = $fault", {"fault": fault_id})
    return owners[0]["run_id"] if owners else None


def _faults(session: Session, run_id: str, with_history: bool) -> list[Record]:
    run = {"run": run_id}
    faults = json_records(session.sql(_FAULTS))
    echoes = dict(session.sql(_ECHOES, run).fetchall())
    history = (
        {(row.pop("job"), row.pop("signature")): row for row in session.rows(_HISTORY, run)} if with_history else {}
    )
    for fault in faults:
        fault["attributes"] = json.loads(fault["attributes"] or "null", parse_constant=str)
        fault["echo_cases"] = echoes.get(fault["fault_id"], [])
        fault["history"] = history.get((fault["job"], fault["signature"]))
    return faults
