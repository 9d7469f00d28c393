"""Every stored file against its manifest."""

from dataclasses import dataclass

from kdump_etl.lake.damage import damage
from kdump_etl.lake.layout import Layout, run_key
from kdump_etl.lake.manifest import Damage, read_manifest, read_manifests


@dataclass(frozen=True)
class Verification:
    run_count: int
    file_count: int
    damaged: list[Damage]


def verify(layout: Layout) -> Verification:
    """Hash everything. It takes no lock and writes nothing, so it works during a load and on a read-only mount."""
    manifests, damaged = read_manifests(layout)
    for manifest in manifests:
        for file in manifest.files:
            if problem := damage(layout.root / file.path, file, thorough=True):
                now = read_manifest(layout.manifest(run_key(manifest.run_id)))
                if now is None or file in now.files:  # Otherwise it was replaced while we read.
                    damaged.append(Damage(manifest.run_id, f"{file.path} {problem}"))
    live = [manifest for manifest in manifests if not manifest.dropped]
    return Verification(len(live), sum(len(manifest.files) for manifest in live), damaged)
