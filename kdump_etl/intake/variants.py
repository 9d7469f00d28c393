"""Jobs that lie inside what looks like one job: the same tests, run on another chip or in another way.

Taken as one job, a test that always fails in one of them would hide its new failure in the other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from kdump_etl.intake.cases import first_made_by_cann, is_rank, plain_names
from kdump_etl.intake.finding_jobs import merged
from kdump_etl.intake.folder_groups import FolderGroup, Rules, hosts_among
from kdump_etl.intake.job_names import is_chip, job_name

#: By name, what stands side by side: each group, and how many of its folders lead to that name.
_Siblings = dict[str, list[tuple[FolderGroup, int]]]


def split_variants(groups: list[FolderGroup], rules: Rules) -> None:
    """Make `ops/910b` and `ops/310p` two jobs. Each stays one on a night when the other does not come."""
    hosts = hosts_among(groups)
    families: dict[tuple[str, ...], _Siblings] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        path = [group.name.job]
        for name, depth in _names_below_job(group, hosts):
            families[tuple(path)][name].append((group, depth))
            path.append(name)
    for above in sorted(families, key=len):
        siblings = families[above]
        if not any(group.has_report or is_chip(name) for name in siblings for group, _ in siblings[name]):
            continue
        variants = _on_chips(siblings) | _with_the_same_tests(siblings)
        for name, members in siblings.items():
            job = "/".join(filter(None, (*above, name)))
            if name in variants or rules.is_known_job(job):
                for group, depth in members:
                    marks = map(job_name, plain_names(group.folders[group.depth : depth]))
                    group.name, group.depth = merged([group.name, *marks])._replace(job=job), depth


def _names_below_job(group: FolderGroup, hosts: set[str]) -> Iterator[tuple[str, int]]:
    if group.is_certain:
        return
    names, depth = plain_names(group.folders), group.depth
    for index in range(depth, first_made_by_cann(names) if group.name.job else 0):
        name = job_name(names[index]).job
        if name not in ("", group.name.job) and not (name.isdigit() or is_rank(name) or names[index] in hosts):
            depth = index + 1
            yield name, depth
    if group.chip and not any(group.chip in name.lower() for name in (group.name.job, *names)):
        yield group.chip, depth


def _on_chips(siblings: _Siblings) -> set[str]:
    chips = {
        name
        for name, members in siblings.items()
        if is_chip(name) and any(group.has_report or group.has_console for group, _ in members)
    }
    return chips if len(chips) > 1 else set()


def _with_the_same_tests(siblings: _Siblings) -> set[str]:
    """A console and a JUnit file may tell of one execution, so only files of one type repeat each other."""
    tests = {
        name: {
            (file.source.lower().endswith(".xml"), test_id)
            for group, _ in members
            for file in group.files
            for test_id in file.test_ids
        }
        for name, members in siblings.items()
    }
    reports = Counter(test for own in tests.values() for test in own)
    alike = {name for name, own in tests.items() if 2 * sum(reports[test] > 1 for test in own) > len(own)}
    return alike if len(alike) > 1 else set()
