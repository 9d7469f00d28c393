"""The multi-rank launches of a run in which communication failed."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from kdump_etl.derive.session import Session


@dataclass(frozen=True)
class Launch:
    job: str
    case_name: str
    verdict: str
    #: Its rows of `ranks`.
    ranks: list[dict[str, Any]]

    @property
    def failure_ids(self) -> set[str]:
        return {failure_id for rank in self.ranks for failure_id in rank["failure_ids"]}

    def in_state(self, state: str) -> list[dict[str, Any]]:
        return [rank for rank in self.ranks if rank["state"] == state]


def failed_launches(session: Session, run_id: str) -> list[Launch]:
    rows = session.of_runs([run_id]).rows("from internal.rank_states order by job, case_name, launch_id, rank, name")
    groups = (list(ranks) for _, ranks in groupby(rows, lambda row: row["launch_id"]))
    return [Launch(ranks[0]["job"], ranks[0]["case_name"], ranks[0]["verdict"], ranks) for ranks in groups]
