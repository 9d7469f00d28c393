"""Every stored file against its manifest."""

from dataclasses import dataclass

from kdump_etl.lake.damage import stored_damage
from kdump_etl.lake.layout import Layout, run_key
from kdump_etl.lake.manifest import Damage, read_head, read_manifests


@dataclass(frozen=True)
class Verification:
    run_count: int
    file_count: int
    damaged: list[Damage]


def verify(layout: Layout) -> Verification:
    """Hash everything. It takes no lock and writes nothing, so it works during a load and on a read-only mount."""
    manifests, damaged = read_manifests(layout)
    stored = [(manifest.run_id, file) for manifest in manifests for file in manifest.files]
    problems = layout.store.each(lambda item: stored_damage(layout, item[1]), stored)
    for (run_id, file), problem in zip(stored, problems, strict=True):
        if problem:
            now = read_head(layout, run_key(run_id)).manifest
            if now is None or file in now.files:  # Otherwise it was replaced while we read.
                damaged.append(Damage(run_id, f"{file.path} {problem}"))
    live = [manifest for manifest in manifests if not manifest.dropped]
    return Verification(len(live), sum(len(manifest.files) for manifest in live), damaged)
