"""Whether a run needs loading at all, decided without opening its inputs."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kdump_etl.decoders.registry import decoder_version, has_improved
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
    #: By path: the files on disk that the lake is known to hold, each with its stamp and then the kinds of input in it.
    seen: dict[str, list[Any]]

    @cached_property
    def changed(self) -> list[Input]:
        stamps = self.listing.stamps
        return [found for path, found in self.listing.inputs.items() if self.seen.get(path, [None])[0] != stamps[path]]


def survey(
    run: RunRoots, manifest: Manifest | None, layout: Layout, options: LoadOptions, listing: Listing | None = None
) -> Survey:
    listing = listing or list_roots(run.roots, max_files=options.limits.max_files, lake=layout.root)
    if manifest and not options.replace:
        with suppress(OSError, ValueError, KeyError, TypeError):  # It is only a cache.
            cache = json.loads(layout.seen(run_key(run.run_id)).read_bytes())
            if cache["valid_for"] == _valid_for(manifest, options):
                return Survey(listing, _still_current(cache["seen"], cache["decoder_version"]))
    return Survey(listing, {})


def remember(
    found: Survey,
    kinds: Iterable[tuple[str, set[str | None]]],
    manifest: Manifest,
    layout: Layout,
    options: LoadOptions,
) -> None:
    """Note that the lake also holds these files, of these kinds. If this fails, the next pass is only slower."""
    seen = found.seen | {path: [found.listing.stamps[path], *held] for path, held in kinds}
    with suppress(OSError):
        cache = {"valid_for": _valid_for(manifest, options), "decoder_version": decoder_version(), "seen": seen}
        replace_text(layout.seen(run_key(manifest.run_id)), json.dumps(cache))


def _still_current(seen: dict[str, list[Any]], version: int) -> dict[str, list[Any]]:
    if version == decoder_version():
        return seen
    outdated = {kind for kind in {kind for _, *kinds in seen.values() for kind in kinds} if has_improved(kind, version)}
    return {path: entry for path, entry in seen.items() if outdated.isdisjoint(entry[1:])}


def _valid_for(manifest: Manifest, options: LoadOptions) -> list[Any]:
    return [manifest.generation, options.over(manifest.options)]
