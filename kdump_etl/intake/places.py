"""Where each file of a run belongs: its job, shard, node and case.

That follows from the paths of all the run's files and from what they hold, never from the files themselves. So a shard
that arrives later can move the files before it, and a stored run is placed again without its inputs.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from kdump_etl.intake.cases import (
    Folder,
    case_name,
    first_made_by_cann,
    is_container,
    is_node,
    is_rank,
    plain_names,
    repeats_root,
)
from kdump_etl.intake.job_names import JobName, job_name
from kdump_etl.intake.names import is_run_toml, is_same_name, without_archive_suffix
from kdump_etl.intake.reruns import SGLANG_RUN
from kdump_etl.options import captured

# Names count beside content: a job's report must mark it also on the night when that is empty or garbled.
_REPORT_NAME = re.compile(r"(?:.*junit.*|test[-_].*|.*(?:results?|reports?))\.xml", re.IGNORECASE)
_CONSOLE_NAME = re.compile(r"(?:.*\.(?:log|out)|(?:.*console|stdout|stderr).*|.*logs?\.txt)(?:\.gz)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Clues:
    """What is known of one file."""

    file_id: str
    part: str
    source: str
    #: Which steps of the source are archives. None if only their names can tell.
    archive_steps: Collection[int] | None = None
    #: It holds test or benchmark results, or shows how a runner or a CI job ended.
    is_report: bool = False
    #: It is in no format that rules out a console.
    may_be_console: bool = True
    test_ids: Collection[str] = ()
    hosts: Collection[str] = ()
    #: It is known to lie in the run's root, wherever in an archive that is.
    is_in_root: bool = False


class Place(NamedTuple):
    job: str
    case_name: str
    shard: str | None = None
    node: str | None = None
    #: As the names of its folders say.
    attempt: int = 1


@dataclass(frozen=True)
class Rules:
    run_id: str
    job_pattern: str | None = None
    case_pattern: str | None = None
    #: Whether another run has a job of this name.
    is_known_job: Callable[[str], bool] = lambda _: False


@dataclass
class _Group:
    """The files of one folder, and the job that they would belong to."""

    files: list[Clues]
    #: From the run's root, so with the part.
    folders: tuple[Folder, ...]
    #: How many of those are the part's.
    part_depth: int
    root_name: str
    name: JobName = field(default=JobName("", "", 1))
    #: How many of the folders lead to the job's own.
    depth: int = 0
    #: The folder that names the host, in a layout that has one.
    host_folder: str | None = None
    #: The layout or the user says that it is a job, whatever it holds.
    is_certain: bool = False

    def case_from(self, depth: int) -> str:
        return case_name(self.folders[max(depth, self.part_depth) :], self.root_name)

    @property
    def has_report(self) -> bool:
        names = (file.source.rpartition("/")[2] for file in self.files)
        return any(file.is_report for file in self.files) or any(
            is_run_toml(name) or _REPORT_NAME.fullmatch(name) for name in names
        )

    @property
    def has_console(self) -> bool:
        return first_made_by_cann(plain_names(self.folders)) == len(self.folders) and any(
            file.may_be_console and _CONSOLE_NAME.fullmatch(file.source.rpartition("/")[2]) for file in self.files
        )

    @property
    def test_names(self) -> set[str]:
        return {_test_name(test_id) for file in self.files for test_id in file.test_ids}


def place_files(files: Collection[Clues], rules: Rules) -> dict[str, Place]:
    """The place of each file, by id."""
    groups = _groups(files, rules)
    jobs, case_jobs = _jobs_among(groups) if rules.job_pattern is None else ({g.name.job for g in groups}, set())
    by_job = defaultdict(list)
    for group in groups:
        if group.name.job not in jobs:
            group.name, group.depth = _leading_marks(group.folders), 0
        by_job[group.name.job].append(group)
    places: dict[str, Place] = {}
    for job, members in by_job.items():
        for group, place in _places_in_job(members):
            # A console alone does not tell a job from a test that has its own folder, so that folder names both.
            own = place._replace(case_name=job) if job in case_jobs and not place.case_name else place
            places |= dict.fromkeys((file.file_id for file in group.files), own)
    if rules.case_pattern is not None:
        regex = re.compile(rules.case_pattern)
        for file in files:
            places[file.file_id] = places[file.file_id]._replace(case_name=captured(regex, file.source, "case") or "")
    return places


def _groups(files: Collection[Clues], rules: Rules) -> list[_Group]:
    regex = None if rules.job_pattern is None else re.compile(rules.job_pattern)
    by_folder = defaultdict(list)
    for file in files:
        stated = regex and captured(regex, "/".join(filter(None, (file.part, file.source))), "job")
        by_folder[file.part, file.source.rpartition("/")[0], file.part == file.source, stated].append(file)
    # A run of one path is that path, whatever it is called tonight, unless it is a job whose fellows have not come.
    parts = {file.part for file in files}
    lone_job = job_name(_without_run_id(min(parts), rules.run_id)).job if len(parts) == 1 else ""
    parts_are_folders = len(parts) > 1 or bool(lone_job and rules.is_known_job(lone_job))
    wrappers = {part: _wrapper([file for file in files if file.part == part], part or rules.run_id) for part in parts}
    groups = []
    for (part, _, is_lone_file, stated), members in by_folder.items():
        above = [_without_run_id(part, rules.run_id)] if part and parts_are_folders and not is_lone_file else []
        steps = _steps(members[0])[wrappers[part] :]
        root_name = part.rpartition("/")[2] or rules.run_id
        groups.append(_Group(members, (*((name, False) for name in above), *steps), len(above), root_name))
        if regex:
            _name_by_pattern(groups[-1], stated or "")
    if not regex:
        _name_by_layout(groups, rules.run_id)
    return groups


def _steps(file: Clues) -> list[Folder]:
    names = file.source.split("/")[:-1]
    if file.archive_steps is None:
        return [(name, without_archive_suffix(name) != name) for name in names]
    return [(name, index in file.archive_steps) for index, name in enumerate(names)]


def _wrapper(files: list[Clues], root_name: str) -> int:
    """How many steps of every `source` only lead through an inner archive to the run's root."""
    folders = map(_steps, {file.source.rpartition("/")[0]: file for file in files}.values())
    shared = [steps[0] for steps in takewhile(lambda steps: len(set(steps)) == 1, zip(*folders, strict=False))]
    if not any(packed for _, packed in shared):
        return 0
    if any(file.is_in_root and is_run_toml(file.source) and file.source.count("/") == len(shared) for file in files):
        return len(shared)
    named = (depth for depth, (name, packed) in enumerate(shared, 1) if not packed and is_same_name(name, root_name))
    return next(named, 0) if any(map(str.isdigit, root_name)) else 0


def _without_run_id(part: str, run_id: str) -> str:
    """`night-412-ops`, a part of the run `night-412`, is `ops`."""
    is_marked = any(map(str.isdigit, run_id))
    rest = re.sub(rf"(?<![^\W_]){re.escape(run_id)}(?![^\W_])[-_. ]?", "", part) if is_marked else part
    return "/".join(step for step in rest.strip("-_. ").split("/") if step and not is_container(step))


def _name_by_pattern(group: _Group, job: str) -> None:
    names = plain_names(group.folders)
    last_step = without_archive_suffix(job.rpartition("/")[2])
    group.depth = next((depth for depth, name in enumerate(names, 1) if job and last_step in name), 0)
    group.name = _leading_marks(group.folders[: group.depth or None])._replace(job=job)
    if group.depth:
        group.name = _merged([group.name, job_name(names[group.depth - 1])])._replace(job=job)


def _name_by_layout(groups: list[_Group], run_id: str) -> None:
    """Give each group the first folder whose name could be a job's, less the folders that only hold jobs."""
    suites = _sglang_suites(groups, run_id)
    for group in groups:
        names = plain_names(group.folders)
        if depth := next((n for n in range(len(names) + 1) if group.folders[:n] in suites), 0):
            group.name, group.depth, group.is_certain = (
                _merged(map(job_name, names[:depth]), names[depth - 1]),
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


def _name_by_first_folder(group: _Group, start: int) -> None:
    names = plain_names(group.folders)
    group.name, group.depth = _merged(map(job_name, names[:start])), 0
    for index in range(start, first_made_by_cann(names)):
        is_packaging = group.folders[index][1] or (index > 0 and group.folders[index - 1][1])
        if index >= group.part_depth and repeats_root(names[index], group.root_name, is_packaging=is_packaging):
            continue
        if job_name(names[index]).job and not is_rank(names[index]):
            group.name, group.depth = _merged(map(job_name, names[: index + 1]), names[index]), index + 1
            return


def _merged(names: Iterable[JobName], own: str = "") -> JobName:
    """The job of the folder `own`, with the shard and attempt that any folder on the way to it gives."""
    found = list(names)
    shards = dict.fromkeys(name.shard for name in found if name.shard)
    return JobName(job_name(own).job, "/".join(shards), max((name.attempt for name in found), default=1))


def _leading_marks(folders: Sequence[Folder]) -> JobName:
    """The shard and attempt that folders give before any of them names something."""
    found = [job_name(name) for name in plain_names(folders)]
    return _merged(found[: next((index for index, name in enumerate(found) if name.job), len(found))])


def _sglang_suites(groups: list[_Group], run_id: str) -> dict[tuple[Folder, ...], set[tuple[Folder, ...]]]:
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


def _jobs_among(groups: list[_Group], *, strictly: bool = False) -> tuple[set[str], set[str]]:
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
    jobs = {group.name.job for group in reporting if group.test_names or _slug(group.name.job) not in root_tests}
    jobs |= {group.name.job for group in named if group.is_certain}
    talking = {group.name.job for group in named if group.has_console and not group.case_from(group.depth)}
    if root_tests or strictly:
        return jobs, set()
    return jobs | talking, set() if jobs else talking


def _test_name(test_id: str) -> str:
    """The last part of the id, without its parameters."""
    return _slug(re.split(r"::|[./\\]", test_id.partition("[")[0].removesuffix(".py"))[-1])


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_").removeprefix("test_")


def _is_named_after(case: str, test_name: str) -> bool:
    folder = _slug(case.rpartition("/")[2])
    return folder == test_name or f"_test_{test_name}_" in f"_{folder}_"


def _places_in_job(groups: list[_Group]) -> Iterable[tuple[_Group, Place]]:
    hosts = {host for group in groups for file in group.files for host in file.hosts}
    hosts |= {host.partition(".")[0] for host in hosts} | {group.host_folder for group in groups if group.host_folder}
    insides = [_inside(group, hosts) for group in groups]
    tests = {name for group in groups for name in group.test_names}
    case_layouts = {
        _layout(folders[1:])
        for _, folders in insides
        if folders and case_name(folders[:1], "") and _layout(folders[1:])
    }
    for group, (node, folders) in zip(groups, insides, strict=True):
        names = plain_names(folders)
        # A container word is a case if it is laid out as the cases beside it are, or a test bears its name.
        is_case = (
            first_made_by_cann(names) > 0
            and names[0].isalpha()
            and is_container(names[0])
            and (layout := _layout(folders[1:])) is not None
            and (layout in case_layouts or (len(layout) > 1 and _slug(names[0]) in tests))
        )
        name = _merged([group.name, _leading_marks(folders)])
        case = case_name(folders, group.root_name, starts_with_case=is_case)
        yield group, Place(group.name.job, case, name.shard or None, node, name.attempt)


def _inside(group: _Group, hosts: Collection[str]) -> tuple[str | None, tuple[Folder, ...]]:
    """A group's node, and its other folders below that of its job."""
    names = plain_names(group.folders)
    made_by_cann = first_made_by_cann(names)
    nodes = [n for n in range(made_by_cann) if n + 1 != group.depth and (is_node(names[n]) or names[n] in hosts)]
    start = max(group.depth, group.part_depth)
    # `ops.zip` may hold `ops.tar.gz`, and that the folder `ops`.
    while group.depth and start < len(names) and _repeats_job(group, start, names[start]):
        start += 1
    folders = tuple(folder for index, folder in enumerate(group.folders) if index >= start and index not in nodes)
    return names[nodes[0]] if nodes else None, folders


def _repeats_job(group: _Group, index: int, name: str) -> bool:
    is_packaging = group.folders[index][1] or group.folders[index - 1][1]
    return is_packaging and is_same_name(job_name(name).job, group.name.job)


def _layout(folders: tuple[Folder, ...]) -> tuple[str, ...] | None:
    """The containers that lead to CANN's own folders, and the kind of those. None if that is not what these are."""
    names = plain_names(folders)
    end = first_made_by_cann(names)
    if end == len(names) or not all(map(is_container, names[:end])):
        return None
    return (*names[:end], re.sub(r"\d+|run|debug|security", "", names[end]))
