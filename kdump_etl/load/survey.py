"""Whether a run needs loading at all, decided without opening its inputs."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kdump_etl.decoders.registry import decoder_version
from kdump_etl.intake.inputs import Input
from kdump_etl.intake.runs import RunRoots
from kdump_etl.intake.walk import Listing, list_roots
from kdump_etl.lake.disk import replace_text
from kdump_etl.lake.layout import Layout, run_key
from kdump_etl.lake.manifest import Manifest
from kdump_etl.options import LoadOptions


@dataclass(frozen=True)
class Survey:
    listing: Listing
    #: By path: the stamps of the files on disk that the lake is known to hold.
    seen: dict[str, str]

    @property
    def changed(self) -> list[Input]:
        stamps = self.listing.stamps
        return [found for path, found in self.listing.inputs.items() if self.seen.get(path) != stamps[path]]


def survey(
    run: RunRoots, manifest: Manifest | None, layout: Layout, options: LoadOptions, listing: Listing | None = None
) -> Survey:
    listing = listing or list_roots(run.roots, max_files=options.limits.max_files, lake=layout.root)
    if manifest and not options.replace:
        with suppress(OSError, ValueError, KeyError, TypeError):  # It is only a cache.
            cache = json.loads(layout.seen(run_key(run.run_id)).read_bytes())
            if cache["valid_for"] == _valid_for(manifest, options):
                return Survey(listing, cache["stamps"])
    return Survey(listing, {})


def remember(stamps: dict[str, str], manifest: Manifest, layout: Layout, options: LoadOptions) -> None:
    """Note what the lake now holds. If this fails, the next pass is only slower."""
    with suppress(OSError):
        cache = {"valid_for": _valid_for(manifest, options), "stamps": stamps}
        replace_text(layout.seen(run_key(manifest.run_id)), json.dumps(cache))


def _valid_for(manifest: Manifest, options: LoadOptions) -> list[Any]:
    return [manifest.generation, decoder_version(), options.over(manifest.options)]
