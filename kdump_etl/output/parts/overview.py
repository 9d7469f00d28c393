"""The first screen: every series that counts, and the incidents of them all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kdump_etl.answers.gate.policy import choose
from kdump_etl.answers.gate.series import Lineup
from kdump_etl.answers.gate.verdict import Incident, Verdict, some
from kdump_etl.derive.session import Session
from kdump_etl.output.parts.night import RUNS_SHOWN, Night, nights_of

#: Many series share this many runs, so that each shows a shorter history.
_MOST_RUNS = 12 * RUNS_SHOWN
#: In the order in which they are listed. An ongoing incident can fail the gate too.
GROUPS = ("failing", "ongoing", "known", "fixed")


@dataclass(frozen=True)
class Overview:
    #: One for each series; those that fail the gate are first.
    nights: Sequence[Night]
    #: Sentences on the runs that are passed over.
    notes: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return all(night.verdict.passed for night in self.nights)

    @property
    def tone(self) -> str:
        return min((tone_of(night.verdict) for night in self.nights), key=("k-bad", "k-warn", "k-good").index)

    @property
    def headline(self) -> str:
        verdicts = [night.verdict for night in self.nights]
        if len(verdicts) == 1:
            return verdicts[0].headline
        if not (red := [verdict for verdict in verdicts if not verdict.passed]):
            return f"No new regressions in {len(verdicts):,} series"
        if len(red) == 1:
            return f"1 of {len(verdicts):,} series fails. {red[0].headline}"
        return f"{len(red):,} of {len(verdicts):,} series fail: {some(verdict.run_id for verdict in red)}"

    @cached_property
    def groups(self) -> dict[str, list[Incident]]:
        """The incidents by `GROUPS`. The series take turns, so that a cut list has the worst of each."""
        ranked: dict[str, list[tuple[int, Incident]]] = {name: [] for name in GROUPS}
        for night in self.nights:
            seen: Counter[str] = Counter()
            for incident in night.verdict.incidents:
                name = _group(night.verdict, incident)
                seen[name] += 1
                ranked[name].append((seen[name], incident))
        return {name: [one for _, one in sorted(group, key=lambda pair: pair[0])] for name, group in ranked.items()}

    @property
    def incidents(self) -> list[Incident]:
        return [incident for group in self.groups.values() for incident in group]

    @property
    def tally(self) -> str:
        return ", ".join(f"{len(group):,} {name}" for name, group in self.groups.items() if group)

    @property
    def series_names(self) -> dict[str, str]:
        """By run. A single series needs no name."""
        verdicts = [night.verdict for night in self.nights] if len(self.nights) > 1 else []
        return {verdict.run_id: verdict.series or verdict.run_id for verdict in verdicts}


def overview_of(
    lake: Session,
    run_id: str | None = None,
    *,
    baseline: str | None = None,
    against: str | None = None,
    run_count: int = RUNS_SHOWN,
) -> Overview:
    """Of the runs that `kdump check` judges with these arguments."""
    lineup = Lineup(lake)
    chosen = choose(lake, lineup, run_id, baseline=baseline, against=against)
    is_all = (run_id, baseline, against) == (None, None, None)
    nights = nights_of(lake, chosen, max(2, min(run_count, _MOST_RUNS // len(chosen))))
    return Overview(sorted(nights, key=lambda night: night.verdict.passed), lineup.notes if is_all else ())


def tone_of(verdict: Verdict) -> str:
    """The CSS class that colours it."""
    return "k-bad" if not verdict.passed else "k-warn" if verdict.ongoing or not verdict.has_baseline else "k-good"


def _group(verdict: Verdict, incident: Incident) -> str:
    if incident.standing in ("known", "fixed"):
        return incident.standing
    fails = incident.news or any(verdict.fails_on(one) for one in incident.members if not one.known_as)
    return "failing" if fails else "ongoing"
