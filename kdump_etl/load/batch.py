"""A run's files in batches, each of which one process decodes."""

from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kdump_etl.intake.inputs import Input
from kdump_etl.options import DecodeOptions

if TYPE_CHECKING:
    from kdump_etl.decoders.support.rows import Provenance

#: Opening and recognising a file costs about as much as decoding this many bytes.
_FILE_COST_BYTES = 32 << 10
_SMALLEST_BYTES, _LARGEST_BYTES = 12 << 20, 256 << 20
#: Less work than this is done before another process could start.
WORTH_A_PROCESS_BYTES = 32 << 20

_input_fields = attrgetter(*(field.name for field in fields(Input)))

Work = tuple["Provenance", Input]


@dataclass(frozen=True, eq=False)
class Batch:
    work: tuple[Work, ...]
    options: DecodeOptions
    staging: Path

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker waits while its batch is pickled, and plain tuples take a seventh of the time."""
        work = [(tuple(provenance), _input_fields(found)) for provenance, found in self.work]
        return _unpickled, (work, self.options, self.staging)


def _unpickled(work: list[tuple[Any, Any]], options: DecodeOptions, staging: Path) -> Batch:
    from kdump_etl.decoders.support.rows import Provenance

    return Batch(tuple((Provenance._make(provenance), Input(*found)) for provenance, found in work), options, staging)


def cost(found: Input) -> int:
    return (found.size_bytes or 0) + _FILE_COST_BYTES


def split(work: list[Work], options: DecodeOptions, staging: Path, workers: int) -> list[Batch]:
    """Batches of neighbouring files: large ones first, for large Parquet files; small ones last, to end together."""
    work = sorted(work, key=lambda item: f"{item[0].part}\0{item[0].source}")  # Tuples compare slowly.
    costs = [cost(found) for _, found in work]
    left = sum(costs)
    smallest = _SMALLEST_BYTES if left > WORTH_A_PROCESS_BYTES else WORTH_A_PROCESS_BYTES
    groups: list[list[Work]] = []
    group_costs: list[int] = []
    room = 0.0
    for item, own in zip(work, costs, strict=True):
        if room <= 0:
            groups.append([])
            group_costs.append(0)
            room = min(max(left / (2 * workers), smallest), _LARGEST_BYTES)
        groups[-1].append(item)
        group_costs[-1] += own
        room, left = room - own, left - own
    # In the order of their ids, so that a Parquet file's tensors are sorted by id.
    batches = [Batch(tuple(sorted(group, key=lambda item: item[0].file_id)), options, staging) for group in groups]
    return [batches[index] for index in sorted(range(len(batches)), key=lambda index: -group_costs[index])]
