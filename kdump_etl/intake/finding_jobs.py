"""Which folders of a run are jobs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from kdump_etl.intake.cases import (
    Folder,
    first_made_by_cann,
    is_rank,
    plain_names,
    repeats_root,
)
from kdump_etl.intake.folder_groups import FolderGroup, Rules, slug
from kdump_etl.intake.job_names import JobName, job_name
from kdump_etl.intake.names import without_archive_suffix
from kdump_etl.intake.reruns import SGLANG_RUN


def find_jobs(groups: list[FolderGroup], rules: Rules) -> set[str]:
    """Give each group its job. Returns the jobs that may as well be tests with a folder of their own."""
    if rules.job_pattern is not None:
        for group in groups:
            _name_by_pattern(group)
        return set()
    _name_by_layout(groups, rules.run_id)
    jobs, case_jobs = _jobs_among(groups)
    reporters = defaultdict(set)
    for group in groups:
        if group.name.job not in jobs:
            group.name, group.depth = leading_marks(group.folders), 0
        for test in group.test_names:
            reporters[test].add(group.name.job)
    # A test's folder that lies beside the only job to report that test is that job's.
    for group in groups:
        case = group.case_from(0) if jobs and not group.name.job else ""
        if case and len(owners := reporters[slug(case.rpartition("/")[2])]) == 1:
            group.name = group.name._replace(job=min(owners))
    return case_jobs


def _name_by_pattern(group: FolderGroup) -> None:
    names, job = plain_names(group.folders), group.stated_job
    last_step = without_archive_suffix(job.rpartition("/")[2])
    group.depth = next((depth for depth, name in enumerate(names, 1) if job and last_step in name), 0)
    group.name = leading_marks(group.folders[: group.depth or None])._replace(job=job)
    if group.depth:
        group.name = merged([group.name, job_name(names[group.depth - 1])])._replace(job=job)


def _name_by_layout(groups: list[FolderGroup], run_id: str) -> None:
    """Give each group the first folder whose name could be a job's, less the folders that only hold jobs."""
    suites = _sglang_suites(groups, run_id)
    for group in groups:
        names = plain_names(group.folders)
        if depth := next((n for n in range(len(names) + 1) if group.folders[:n] in suites), 0):
            group.name, group.depth, group.is_certain = (
                merged(map(job_name, names[:depth]), names[depth - 1]),
                depth,
                True,
            )
            group.host_folder = names[depth] if group.folders[: depth + 1] in suites[group.folders[:depth]] else None
        else:
            _name_by_first_folder(group, 0)
    for part in {group.folders[:1] for group in groups if group.part_depth and group.depth == 1}:
        inside = [group for group in groups if group.part_depth and group.folders[:1] == part]
        nested = [replace(group) for group in inside]
        for group in nested:
            _name_by_first_folder(group, 1)
        own = [group for group in nested if not group.name.job]
        if not any(file.is_report for group in own for file in group.files) and _jobs_among(nested, strictly=True)[0]:
            for group in inside:
                _name_by_first_folder(group, 1)


def _name_by_first_folder(group: FolderGroup, start: int) -> None:
    names = plain_names(group.folders)
    group.name, group.depth = merged(map(job_name, names[:start])), 0
    for index in range(start, first_made_by_cann(names)):
        is_packaging = group.folders[index][1] or (index > 0 and group.folders[index - 1][1])
        if index >= group.part_depth and repeats_root(names[index], group.root_name, is_packaging=is_packaging):
            continue
        if job_name(names[index]).job and not is_rank(names[index]):
            group.name, group.depth = merged(map(job_name, names[: index + 1]), names[index]), index + 1
            return


def merged(names: Iterable[JobName], own: str = "") -> JobName:
    """The job of the folder `own`, with the shard and attempt that any folder on the way to it gives."""
    shards: list[str] = []
    attempt = 1
    for name in names:
        attempt = max(attempt, name.attempt)
        if name.shard and name.shard not in shards:
            shards.append(name.shard)
    return JobName(job_name(own).job, "/".join(shards), attempt)


@lru_cache(maxsize=1 << 16)
def leading_marks(folders: tuple[Folder, ...]) -> JobName:
    """The shard and attempt that folders give before any of them names something."""
    return merged(takewhile(lambda name: not name.job, map(job_name, plain_names(folders))))


def _sglang_suites(groups: list[FolderGroup], run_id: str) -> dict[tuple[Folder, ...], set[tuple[Folder, ...]]]:
    """`<workflow>/<perf|accuracy>/<suite>/<host>/<suite>.log`: each suite's folder, with those of its hosts."""
    suites: dict[tuple[Folder, ...], set[tuple[Folder, ...]]] = {}
    for group in groups:
        names = plain_names(group.folders)
        is_its_run = any(map(SGLANG_RUN.fullmatch, (run_id, group.root_name, *names)))
        kinds = [index for index, name in enumerate(names[:-1]) if name in ("perf", "accuracy")]
        logs = {file.source.rpartition("/")[2] for file in group.files}
        if len(names) > 2 and f"{names[-2]}.log" in logs and (is_its_run or len(names) - 3 in kinds):
            suites.setdefault(group.folders[:-1], set()).add(group.folders)
        elif is_its_run and kinds:
            suites.setdefault(group.folders[: kinds[0] + 2], set())
    return suites


def _jobs_among(groups: list[FolderGroup], *, strictly: bool = False) -> tuple[set[str], set[str]]:
    """The names that are jobs, and those of them that may as well be tests. `strictly` leaves the latter out."""
    named = [group for group in groups if group.name.job]
    reporting = [group for group in named if group.has_report]
    own_tests = [
        group
        for group in reporting
        if group.test_names and all(_is_named_after(group.case_from(0), name) for name in group.test_names)
    ]
    if 2 * len(own_tests) > sum(bool(group.test_names) for group in reporting):
        return {group.name.job for group in named if group.is_certain}, set()  # Each test has a folder and a report.
    root_tests = {name for group in groups if not group.name.job for name in group.test_names}
    jobs = {group.name.job for group in reporting if group.test_names or slug(group.name.job) not in root_tests}
    jobs |= {group.name.job for group in named if group.is_certain}
    talking = {group.name.job for group in named if group.has_console and not group.case_from(group.depth)}
    if root_tests or strictly:
        return jobs, set()
    return jobs | talking, set() if jobs else talking


def _is_named_after(case: str, test_name: str) -> bool:
    folder = slug(case.rpartition("/")[2])
    return folder == test_name or f"_test_{test_name}_" in f"_{folder}_"
