"""A run's files by folder, with the clues that tell what each folder is."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from kdump_etl.intake.cases import (
    Folder,
    case_name,
    first_made_by_cann,
    is_container,
    plain_names,
)
from kdump_etl.intake.job_names import JobName, chip_in, job_name
from kdump_etl.intake.names import is_run_toml, is_same_name, without_archive_suffix
from kdump_etl.options import captured

# Names count beside content: a job's report must mark it also on the night when that is empty or garbled.
_REPORT_NAME = re.compile(r"(?:.*junit.*|test[-_].*|.*(?:results?|reports?))\.xml", re.IGNORECASE)
_CONSOLE_ENDINGS = tuple(end + gz for end in (".log", ".out", "log.txt", "logs.txt") for gz in ("", ".gz"))
_BETWEEN_WORDS = re.compile(r"[\W_]+")
_OF_ONE_TEST = re.compile(r"(?<![a-z])test_(?!results?|reports?|logs?)", re.IGNORECASE)


@dataclass(slots=True)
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
    attempt: int = 1


@dataclass(frozen=True)
class Rules:
    run_id: str
    job_pattern: str | None = None
    case_pattern: str | None = None
    #: Whether another run has a job of this name.
    is_known_job: Callable[[str], bool] = lambda _: False


@dataclass
class FolderGroup:
    """The files of one folder, and the job that they would belong to."""

    files: list[Clues]
    #: From the run's root, so with the part.
    folders: tuple[Folder, ...]
    #: How many of those are the part's.
    part_depth: int
    root_name: str
    #: What `--job-pattern` found in their paths.
    stated_job: str
    #: The chip in the names of its files, if they are consoles or reports.
    chip: str
    name: JobName = field(default=JobName("", "", 1))
    #: How many of the folders lead to the job's own.
    depth: int = 0
    #: The folder that names the host, in a layout that has one.
    host_folder: str | None = None
    #: The layout or the user says that it is a job, whatever it holds.
    is_certain: bool = False

    def case_from(self, depth: int) -> str:
        return case_name(self.folders[max(depth, self.part_depth) :], self.root_name)

    @cached_property
    def has_report(self) -> bool:
        return any(file.is_report or is_run_toml(file.source) or _is_named_as_report(file) for file in self.files)

    @cached_property
    def has_console(self) -> bool:
        return first_made_by_cann(plain_names(self.folders)) == len(self.folders) and any(map(_is_console, self.files))

    @cached_property
    def test_names(self) -> set[str]:
        without_parameters = {test_id.partition("[")[0] for file in self.files for test_id in file.test_ids}
        return set(map(slug, set(map(_last_part, without_parameters))))


def folder_groups(files: Collection[Clues], rules: Rules) -> list[FolderGroup]:
    regex = None if rules.job_pattern is None else re.compile(rules.job_pattern)
    by_folder = defaultdict(list)
    for file in files:
        stated = regex and captured(regex, "/".join(filter(None, (file.part, file.source))), "job")
        folder = file.source.rpartition("/")[0]
        by_folder[file.part, folder, file.part == file.source, stated or "", _chip_of(file)].append(file)
    by_part: dict[str, list[Clues]] = defaultdict(list)
    for (part, *_), members in by_folder.items():
        by_part[part] += members
    named_parts = _named_parts(files, rules)
    wrappers = {part: _wrapper(members, part or rules.run_id) for part, members in by_part.items()}
    groups = []
    for (part, _, is_lone_file, stated, chip), members in by_folder.items():
        above = [_without_run_id(part, rules.run_id)] if part in named_parts and not is_lone_file else []
        steps = _steps(members[0])[wrappers[part] :]
        root_name = part.rpartition("/")[2] or rules.run_id
        groups.append(
            FolderGroup(members, (*((name, False) for name in above), *steps), len(above), root_name, stated, chip)
        )
    return groups


def hosts_among(groups: Collection[FolderGroup]) -> set[str]:
    """The names that a folder has if it is a machine's."""
    hosts = {host for group in groups for file in group.files for host in file.hosts}
    in_layout = {group.host_folder for group in groups if group.host_folder}
    return hosts | {host.partition(".")[0] for host in hosts} | in_layout


def _is_named_as_report(file: Clues) -> bool:
    return file.source[-4:].lower() == ".xml" and bool(_REPORT_NAME.fullmatch(file.source.rpartition("/")[2]))


def _is_console(file: Clues) -> bool:
    if not file.may_be_console:
        return False
    name = file.source.rpartition("/")[2].lower()
    return name.endswith(_CONSOLE_ENDINGS) or name.startswith(("stdout", "stderr")) or "console" in name


def _chip_of(file: Clues) -> str:
    if not (file.is_report or _is_named_as_report(file) or _is_console(file)):
        return ""
    chip = chip_in(name := file.source.rpartition("/")[2])
    return "" if chip and _OF_ONE_TEST.search(name) else chip


def _named_parts(files: Collection[Clues], rules: Rules) -> set[str]:
    """The parts whose names count as folders of the run.

    A run that came as one path is that path, whatever it is called tonight, and so is its rerun. Such a name counts
    only if it is that of a job: one whose fellows have not come, or one that was run again.
    """
    names = {part: job_name(_without_run_id(part, rules.run_id)) for part in {file.part for file in files}}
    if not any(names):
        return set()
    first = [file for file in files if file.attempt == 1 and names[file.part].attempt == 1]
    if len({file.part for file in first}) > 1:
        return names.keys() - {""}
    inside = {job_name(without_archive_suffix(top)).job for top in {file.source.partition("/")[0] for file in first}}
    return {
        part
        for part, name in names.items()
        if part and (name.job in inside or rules.is_known_job(name.job) if name.job else len(names) > 1)
    }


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


def _last_part(test_id: str) -> str:
    return test_id.removesuffix(".py").rpartition("::")[2].rpartition(".")[2].rpartition("/")[2].rpartition("\\")[2]


def slug(name: str) -> str:
    return _BETWEEN_WORDS.sub("_", name.lower()).strip("_").removeprefix("test_")
