"""What the gate concludes about one run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from kdump_etl.derive.literals import quote
from kdump_etl.wording import counted


@dataclass(frozen=True)
class Regression:
    """A row of `regressions`, `ongoing_regressions` or `regressions_against`."""

    run_id: str
    kind: str
    case_name: str
    subject: str
    detail: str
    since_run_id: str
    job: str = ""
    baseline_run_id: str | None = None
    signature: str | None = None
    tensor_key: str | None = None
    metric: str | None = None
    value: float | None = None
    baseline_value: float | None = None
    #: What differs in its job between the baseline and the run in which it began.
    changes: str | None = None
    is_pinned: bool = False
    #: The reason and link of the known issue that mutes it.
    known_as: str | None = None
    incident_id: str | None = None
    #: Of its incident's members, it tells the cause best.
    is_lead: bool = False

    @property
    def is_new(self) -> bool:
        return self.since_run_id == self.run_id

    @property
    def label(self) -> str:
        return case_label(self.job, self.case_name)

    @property
    def leaves_run_incomplete(self) -> bool:
        """However long it has been so, tests did not run. Only a job that its baseline lost too is not to blame."""
        return self.kind in ("job_missing", "job_died") and not self.is_pinned

    @property
    def sql(self) -> str:
        """A query that finds it."""
        columns = {"run_id": self.run_id, "kind": self.kind, "case_name": self.case_name}
        columns |= {"job": self.job} if self.job else {}
        if not self.is_pinned:
            source = "regressions" if self.is_new else "ongoing_regressions"
        elif self.is_new:
            source = f"regressions_against({quote(self.run_id)}, {quote(self.baseline_run_id or '')})"
        else:  # It began in the series of the baseline, perhaps in a job of another name.
            source, columns["run_id"] = "regressions", self.since_run_id
            columns.pop("job", None)
        return f"from {source}\nwhere " + " and ".join(f"{name} = {quote(text)}" for name, text in columns.items())


@dataclass(frozen=True)
class Incident:
    """A row of `incidents`."""

    run_id: str
    incident_id: str
    status: str
    kind: str
    title: str
    reason: str
    since_run_id: str
    job: str = ""
    case_name: str = ""
    signature: str | None = None
    case_count: int = 0
    cases: Sequence[str] = ()
    jobs: Sequence[str] = ()
    known_as: str | None = None
    owner: str | None = None
    url: str | None = None
    commits: str | None = None
    commits_url: str | None = None
    #: The one that tells it best comes first. A fixed incident has none.
    members: Sequence[Regression] = ()

    @property
    def news(self) -> list[Regression]:
        """The members that are new, and that no known issue mutes."""
        return [member for member in self.members if member.is_new and not member.known_as]

    @property
    def standing(self) -> str:
        """Its status, or `known`, or `spreads` if it is ongoing and took something new down."""
        if self.known_as:
            return "known"
        if self.status == "fixed" or (self.news and self.status != "ongoing"):
            return self.status
        return "spreads" if self.news else "ongoing"


@dataclass
class Verdict:
    run_id: str
    started_at: datetime | None
    #: The stated suite, branch and SoC; empty if there are none.
    series: str
    new: list[Regression] = field(default_factory=list)
    ongoing: list[Regression] = field(default_factory=list)
    #: Muted by a known issue.
    known: list[Regression] = field(default_factory=list)
    #: What fails the gate although it is no regression, such as lost data.
    errors: list[str] = field(default_factory=list)
    #: A sentence on what was compared, and with which run.
    compared: str = ""
    has_baseline: bool = False
    not_judged: list[str] = field(default_factory=list)
    #: Kinds of input of which the run has none.
    not_recorded: list[str] = field(default_factory=list)
    #: Sentences on what was fixed and suspect cards.
    notes: list[str] = field(default_factory=list)
    fails_on_ongoing: bool = False
    #: The same regressions by cause, worst first, and then what was fixed.
    incidents: list[Incident] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (self.new or self.errors or any(map(self.fails_on, self.ongoing)))

    def fails_on(self, ongoing: Regression) -> bool:
        return self.fails_on_ongoing or ongoing.leaves_run_incomplete

    @property
    def headline(self) -> str:
        return f"{self.run_id}{f' ({self.series})' if self.series else ''}: {self.summary}"

    @property
    def summary(self) -> str:
        if self.new:
            causes = counted(sum(bool(incident.news) for incident in self.incidents), "incident")
            parts = [f"{causes} ({counted(len(self.new), 'new regression')})"]
        else:
            parts = ["no new regressions" if self.has_baseline else "nothing to compare with"]
        standings = Counter(incident.standing for incident in self.incidents)
        parts += [f"{standings[name]:,} {name}" for name in ("ongoing", "known") if standings[name]]
        parts += [counted(len(self.errors), "error")] if self.errors else []
        return ", ".join(parts)


def case_label(job: str, case_name: str) -> str:
    """As `internal.case_label`."""
    return ": ".join(dict.fromkeys(filter(None, (job, case_name))))


def some(names: Iterable[str], most: int = 3, *, total: int | None = None) -> str:
    """A list that stays short. With `total`, the names are only the first of so many."""
    unique = [name or "(no case)" for name in dict.fromkeys(names)]
    count = total or len(unique)
    return ", ".join(unique) if count <= most + 1 else f"{', '.join(unique[:most])} and {count - most:,} more"
