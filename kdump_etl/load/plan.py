"""The rules for reloads: which inputs are new, which replace stored rows, and which contradict them."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from kdump_etl.decoders.formats.dump_mapping import is_mapping, may_be_hashed
from kdump_etl.decoders.registry import decoder_version, has_improved
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.errors import KdumpError
from kdump_etl.intake.folder_groups import Clues, Rules
from kdump_etl.intake.inputs import OVER_LIMIT, Input
from kdump_etl.intake.places import place_files
from kdump_etl.intake.runs import RunRoots
from kdump_etl.intake.unpack import Unpacker
from kdump_etl.lake.manifest import Manifest
from kdump_etl.load.batch import Work
from kdump_etl.load.identity import StoredInput, continues, digest, identify
from kdump_etl.load.placing import clues_from
from kdump_etl.load.survey import Survey
from kdump_etl.options import LOG_LEVELS, DecodeOptions, LoadOptions
from kdump_etl.problems import UNREADABLE


@dataclass
class Plan:
    options: DecodeOptions
    #: The changed files on disk that the lake will hold for good, each with the ids of the inputs in it.
    settled: dict[str, list[str]] = field(default_factory=dict)
    work: list[Work] = field(default_factory=list)
    #: Stored inputs whose rows give way.
    superseded: set[str | None] = field(default_factory=set)
    #: The archives that were past a limit, each as a message.
    refused: list[str] = field(default_factory=list)


def make_plan(
    run: RunRoots,
    found: Survey,
    manifest: Manifest,
    stored_rows: list[StoredInput],
    options: LoadOptions,
    rules: Rules,
    scratch: Path,
) -> Plan:
    chosen = options.over(manifest.options)
    limits = options.limits
    asked = DecodeOptions(
        chosen["log_level"], chosen["values"] == "all", limits.max_line_bytes, max_records=limits.max_records
    )
    plan = Plan(asked)
    stored = {row["file_id"]: row for row in stored_rows}
    unpacker = Unpacker(scratch, options.limits, len(found.listing.inputs))
    inputs = _unpacked(run, found, unpacker, plan, stored_rows, options.attempt)
    places = place_files(_clues_in_names(stored_rows, inputs), rules)
    renamed_in = {
        (item.part, item.folders)
        for key, item in inputs.items()
        if is_mapping(item.name) and stored.get(key, {}).get("size_bytes") != item.size_bytes and not manifest.pruned
    }
    for key, item in inputs.items():
        place, old = places[key], stored.get(key)
        provenance = Provenance(run.run_id, place.case_name, item.source, item.part, key, place.job)
        if (
            old is None
            or _supersedes(provenance, item, old, asked, may_reread=not manifest.pruned)
            or ((item.part, item.folders) in renamed_in and may_be_hashed(item.name) and not item.problem)
        ):
            plan.work.append((provenance, item))
            if old:
                plan.superseded.add(key)
                plan.options = _keeping_as_much(plan.options, old)
    # A row that stood for a damaged archive or a closed folder goes once that has been read whole.
    if failed := {key: old for key, old in stored.items() if old["status"] == "failed" and key not in inputs}:
        entered = unpacker.opened | {(item.part, item.source.rpartition("/")[0]) for item in inputs.values()}
        plan.superseded |= {key for key, old in failed.items() if _was_entered(old, entered)}
    return plan


def _unpacked(
    run: RunRoots, found: Survey, unpacker: Unpacker, plan: Plan, stored: list[StoredInput], attempt: int | None
) -> dict[str, Input]:
    """Everything in the changed files, by id."""
    roots = {str(root.path.resolve()) for root in run.roots}
    holders, members = [], []
    for on_disk in _with_renamed(found):
        plan.settled[on_disk.path] = []
        for item in unpacker.expand(on_disk, is_root=on_disk.path in roots):
            if item.problem is OVER_LIMIT:
                plan.refused.append(f"{item.source}: {item.message}")
            if item.problem is OVER_LIMIT or item.problem is UNREADABLE:
                plan.settled.pop(on_disk.path, None)
            holders.append(on_disk.path)
            members.append(item)
    inputs: dict[str, Input] = {}
    for holder, (key, item) in zip(holders, identify(run.run_id, members, stored, attempt), strict=True):
        plan.settled.get(holder, []).append(key)
        twin = inputs.setdefault(key, item)
        if twin is not item and not (twin.problem or item.problem) and digest(twin) != digest(item):
            raise KdumpError(
                f"two paths hold {item.source} with different content; load them one by one, each with its own "
                "--run-id; or load the later one with --attempt or --replace"
            )
    return inputs


def _with_renamed(found: Survey) -> list[Input]:
    """The changed files, and the dumps to which a changed `mapping.csv` may give their names."""
    changed = {item.path: item for item in found.changed}
    folders = {(item.part, item.folders) for item in changed.values() if is_mapping(item.name)}
    if not folders:
        return list(changed.values())
    beside = (item for item in found.listing.inputs.values() if (item.part, item.folders) in folders)
    return list((changed | {item.path: item for item in beside if may_be_hashed(item.name)}).values())


def _clues_in_names(stored: list[StoredInput], inputs: dict[str, Input]) -> list[Clues]:
    """What can be told before anything is decoded. The commit corrects what that gets wrong."""
    new = (
        Clues(key, item.part, item.source, item.archive_steps, is_in_root=not item.folders, attempt=item.attempt)
        for key, item in inputs.items()
    )
    return [*clues_from((row for row in stored if row["file_id"] not in inputs), lambda _: ()), *new]


def _was_entered(old: StoredInput, entered: set[tuple[str, str]]) -> bool:
    return any(part == old["part"] and f"{path}/".startswith(old["source"] + "/") for part, path in entered)


def _supersedes(new: Provenance, item: Input, old: StoredInput, options: DecodeOptions, *, may_reread: bool) -> bool:
    """Whether a stored input must be read again. Raises if it is another file under the same name."""
    if item.problem:
        return old["digest"] is None and old["size_bytes"] != item.size_bytes
    if old["digest"] is None:
        return True
    if continues(item, old):
        return item.size_bytes != old["size_bytes"] or (may_reread and _would_improve(old, options))
    if old["status"] == "failed" or (old["kind"], old["status"]) == ("run_toml", "partial"):
        return True  # The user has mended it, as its problem asked.
    raise KdumpError(
        f"{new.source} differs from the file stored under that name, so nothing was loaded; "
        "if this is another run, name it with --run-id; if it is a rerun, give --attempt; "
        "to overwrite the stored run, use --replace"
    )


def _would_improve(old: StoredInput, options: DecodeOptions) -> bool:
    return old["decoder_version"] <= decoder_version() and (
        has_improved(old["kind"], old["decoder_version"])
        or LOG_LEVELS.index(options.log_level) < LOG_LEVELS.index(old["log_level"])
        or options.keep_values > old["kept_values"]
    )


def _keeping_as_much(options: DecodeOptions, old: StoredInput) -> DecodeOptions:
    """Reading a file again must not lose what was kept of it."""
    log_level = min(options.log_level, old["log_level"], key=LOG_LEVELS.index)
    return replace(options, log_level=log_level, keep_values=options.keep_values or old["kept_values"])
