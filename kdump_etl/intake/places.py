"""Where each file of a run belongs: its job, shard, node and case.

That follows from the paths of all the run's files and from what they hold, never from the files themselves. So a shard
that arrives later can move the files before it, and a stored run is placed again without its inputs.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from kdump_etl.intake.cases import (
    Folder,
    case_name,
    first_made_by_cann,
    is_container,
    is_node,
    plain_names,
)
from kdump_etl.intake.finding_jobs import find_jobs, leading_marks, merged
from kdump_etl.intake.folder_groups import Clues, FolderGroup, Rules, folder_groups, hosts_among, slug
from kdump_etl.intake.job_names import job_name
from kdump_etl.intake.names import is_same_name
from kdump_etl.intake.variants import split_variants
from kdump_etl.options import captured


class Place(NamedTuple):
    job: str
    case_name: str
    shard: str | None = None
    node: str | None = None
    #: As the names of its folders say.
    attempt: int = 1


def place_files(files: Collection[Clues], rules: Rules) -> dict[str, Place]:
    """The place of each file, by id."""
    groups = folder_groups(files, rules)
    case_jobs = find_jobs(groups, rules)
    if rules.job_pattern is None:
        split_variants(groups, rules)
    by_job = defaultdict(list)
    for group in groups:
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


def _places_in_job(groups: list[FolderGroup]) -> Iterable[tuple[FolderGroup, Place]]:
    hosts = hosts_among(groups)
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
            and (layout in case_layouts or (len(layout) > 1 and slug(names[0]) in tests))
        )
        name = merged([group.name, leading_marks(folders)])
        case = case_name(folders, group.root_name, starts_with_case=is_case)
        yield (
            group,
            Place(
                group.name.job, case, name.shard or None, node, max(name.attempt, job_name(group.files[0].part).attempt)
            ),
        )


def _inside(group: FolderGroup, hosts: Collection[str]) -> tuple[str | None, tuple[Folder, ...]]:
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


def _repeats_job(group: FolderGroup, index: int, name: str) -> bool:
    is_packaging = group.folders[index][1] or group.folders[index - 1][1]
    return is_packaging and is_same_name(job_name(name).job, group.name.job)


def _layout(folders: tuple[Folder, ...]) -> tuple[str, ...] | None:
    """The containers that lead to CANN's own folders, and the kind of those. None if that is not what these are."""
    names = plain_names(folders)
    end = first_made_by_cann(names)
    if end == len(names) or not all(map(is_container, names[:end])):
        return None
    return (*names[:end], re.sub(r"\d+|run|debug|security", "", names[end]))
