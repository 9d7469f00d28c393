"""The rules for reloads: which inputs are new, which replace stored rows, and which contradict them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import xxhash

from kdump_etl.decoders.registry import decoder_version, has_improved
from kdump_etl.decoders.support.base import read_source
from kdump_etl.decoders.support.rows import Provenance
from kdump_etl.errors import KdumpError
from kdump_etl.intake.cases import case_name
from kdump_etl.intake.inputs import OVER_LIMIT, Input
from kdump_etl.intake.runs import RunRoots, root_name
from kdump_etl.intake.unpack import Unpacker
from kdump_etl.lake.manifest import Manifest
from kdump_etl.load.batch import Work
from kdump_etl.load.survey import Survey
from kdump_etl.options import LOG_LEVELS, DecodeOptions, LoadOptions, captured
from kdump_etl.problems import UNREADABLE

#: A row of `files`.
StoredInput = dict[str, Any]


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


def file_id(run_id: str, part: str, source: str) -> str:
    """The ids of one run share a prefix, so that a search for one skips the files of other runs."""
    identity = "\0".join((run_id, part, source)).encode()
    return xxhash.xxh3_64_hexdigest(run_id.encode())[:6] + xxhash.xxh3_64_hexdigest(identity)


def make_plan(
    run: RunRoots,
    found: Survey,
    manifest: Manifest,
    stored_rows: list[StoredInput],
    options: LoadOptions,
    scratch: Path,
) -> Plan:
    chosen = options.over(manifest.options)
    asked = DecodeOptions(chosen["log_level"], chosen["values"] == "all", options.limits.max_line_bytes)
    plan = Plan(asked)
    stored = {row["file_id"]: row for row in stored_rows}
    unpacker = Unpacker(scratch, options.limits, len(found.listing.inputs))
    inputs = _unpacked(run, found, unpacker, plan)
    regex = None if chosen["case_pattern"] is None else re.compile(chosen["case_pattern"])
    names = {root.part: root_name(root.path) for root in run.roots}
    for key, item in inputs.items():
        case = (captured(regex, item.source, "case") or "") if regex else case_name(item.folders, names[item.part])
        provenance, old = Provenance(run.run_id, case, item.source, item.part, key), stored.get(key)
        if old is None or _supersedes(provenance, item, old, asked, may_reread=not manifest.pruned):
            plan.work.append((provenance, item))
            if old:
                plan.superseded.add(key)
                plan.options = _keeping_as_much(plan.options, old)
    # A row that stood for a damaged archive or a closed folder goes once that has been read whole.
    entered = unpacker.opened | {(item.part, item.source.rpartition("/")[0]) for item in inputs.values()}
    plan.superseded |= {
        key
        for key, old in stored.items()
        if old["status"] == "failed" and key not in inputs and _was_entered(old, entered)
    }
    return plan


def _unpacked(run: RunRoots, found: Survey, unpacker: Unpacker, plan: Plan) -> dict[str, Input]:
    """Everything in the changed files, by id."""
    inputs: dict[str, Input] = {}
    roots = {str(root.path.resolve()) for root in run.roots}
    for on_disk in found.changed:
        held = unpacker.expand(on_disk, is_root=on_disk.path in roots)
        plan.refused += [f"{item.source}: {item.message}" for item in held if item.problem is OVER_LIMIT]
        if not any(item.problem in (UNREADABLE, OVER_LIMIT) for item in held):
            plan.settled[on_disk.path] = [file_id(run.run_id, item.part, item.source) for item in held]
        for item in held:
            twin = inputs.setdefault(file_id(run.run_id, item.part, item.source), item)
            if twin is not item and not (twin.problem or item.problem) and _digest(twin) != _digest(item):
                raise KdumpError(
                    f"two paths give {item.source} different content; load them one by one, each with its own "
                    "--run-id, or the later with --replace"
                )
    return inputs


def _was_entered(old: StoredInput, entered: set[tuple[str, str]]) -> bool:
    return any(part == old["part"] and f"{path}/".startswith(old["source"] + "/") for part, path in entered)


def _supersedes(new: Provenance, item: Input, old: StoredInput, options: DecodeOptions, *, may_reread: bool) -> bool:
    """Whether a stored input must be read again. Raises if it is another file under the same name."""
    if item.problem:
        return old["digest"] is None and old["size_bytes"] != item.size_bytes
    if old["digest"] is None:
        return True
    if (item.size_bytes or 0) >= old["size_bytes"] and _digest(item, old["size_bytes"]) == old["digest"]:
        return item.size_bytes != old["size_bytes"] or (may_reread and _would_improve(new, old, options))
    if old["status"] == "failed" or (old["kind"], old["status"]) == ("run_toml", "partial"):
        return True  # The user has mended it, as its problem asked.
    raise KdumpError(
        f"{new.source} differs from the file stored under that name, so nothing was loaded; "
        "if this is another run, name it with --run-id; to overwrite the stored run, use --replace"
    )


def _would_improve(new: Provenance, old: StoredInput, options: DecodeOptions) -> bool:
    return old["decoder_version"] <= decoder_version() and (
        has_improved(old["kind"], old["decoder_version"])
        or old["case_name"] != new.case_name
        or LOG_LEVELS.index(options.log_level) < LOG_LEVELS.index(old["log_level"])
        or options.keep_values > old["kept_values"]
    )


def _keeping_as_much(options: DecodeOptions, old: StoredInput) -> DecodeOptions:
    """Reading a file again must not lose what was kept of it."""
    log_level = min(options.log_level, old["log_level"], key=LOG_LEVELS.index)
    return DecodeOptions(log_level, options.keep_values or old["kept_values"], options.max_line_bytes)


def _digest(item: Input, size_bytes: int | None = None) -> str:
    length = (item.size_bytes or 0) if size_bytes is None else size_bytes
    return xxhash.xxh3_128_hexdigest(memoryview(read_source(item.source, Path(item.path), length).data))
