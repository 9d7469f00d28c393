"""Where the tiles that a kernel dumped lie in the whole tensor: by their blocks and order, else by their values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import isqrt

import numpy as np

from kdump_etl.tensors.dtypes import Array

#: Of a tile, this many elements decide whether it fits a place.
_SAMPLE = 256
#: The search looks up this many of a tile's rarest values, and tries as many of the places that they point to.
_ANCHORS = 8
#: Rows of unknown length are guessed from this many tiles, among this many lengths.
_PROBES, _MOST_WIDTHS = 4, 64
#: With less of its elements wrong than this, a tile fits.
_FITS = 0.5


@dataclass(frozen=True)
class Tile:
    block: int
    #: Its place among the tiles of its block, from 0.
    number: int
    values: Array
    #: Its last axis, if it has several.
    width: int | None


@dataclass(frozen=True)
class Place:
    """Where a tile's first element lies, and how long its rows are if they are not whole rows of the golden."""

    start: int
    width: int | None = None


@dataclass(frozen=True)
class Golden:
    values: Array
    #: Its last axis; None if it is flat.
    width: int | None
    rtol: float
    atol: float
    #: Filled when first needed, and shared with the same values in another shape.
    _sorted: list[Array] = field(default_factory=list)

    def indices(self, place: Place, elements: Array) -> Array:
        """The index in the golden of these elements of a tile; -1 for those beyond its edge, which are padding."""
        found = place.start + elements
        if place.width and self.width:
            rows, columns = np.divmod(elements, place.width)
            inside = place.start % self.width + columns < self.width
            found = np.where(inside, place.start + rows * self.width + columns, -1)
        return np.where((found >= 0) & (found < len(self.values)), found, -1)

    @np.errstate(invalid="ignore", over="ignore")
    def mismatches(self, values: Array, indices: Array) -> Array:
        expected = self.values[indices]
        if expected.dtype.kind == values.dtype.kind == "i":  # Exact, where float64 is not.
            return np.maximum(values, expected) - np.minimum(values, expected) > self.atol
        is_close = np.isclose(values, expected, self.rtol, self.atol, equal_nan=True)
        return ~is_close

    def with_width(self, width: int | None) -> "Golden":
        return self if width == self.width else replace(self, width=width)

    @property
    def order(self) -> tuple[Array, Array]:
        """The indices of its values in rising order, and those values."""
        if not self._sorted:
            self._sorted.extend((indices := np.argsort(self.values), self.values[indices]))
        return self._sorted[0], self._sorted[1]


def with_row_lengths(tiles: list[Tile], golden: Golden) -> tuple[list[Tile], Golden]:
    """Tiles may be rectangles though they, or the golden, were saved flat. A few tiles' values then show the rows."""
    probes = tiles[:: max(len(tiles) // _PROBES, 1)]

    def fit(tile_width: int | None, golden_width: int | None) -> int:
        shaped = golden.with_width(golden_width)
        tried = [replace(tile, width=tile.width or tile_width) for tile in probes]
        found = [(tile, search(tile, shaped)) for tile in tried]
        return sum(_misfit(tile, place, shaped, _sample(tile))[0] < 0.1 for tile, place in found if place)

    best: tuple[int | None, int | None] = tiles[0].width, golden.width
    if (tiles[0].width is None) != (golden.width is None) and fit(*best) * 2 < len(probes):
        others: list[tuple[int | None, int | None]]
        if tiles[0].width:
            others = [(tiles[0].width, n) for n in _divisors(len(golden.values)) if n > tiles[0].width]
        else:
            others = [(n, golden.width) for n in _divisors(len(tiles[0].values)) if n < (golden.width or 0)]
        best = max([best, *others[:_MOST_WIDTHS]], key=lambda widths: fit(*widths))
    return [replace(tile, width=tile.width or best[0]) for tile in tiles], golden.with_width(best[1])


def _divisors(number: int) -> list[int]:
    small = [n for n in range(2, isqrt(number) + 1) if number % n == 0]
    return sorted({*small, *(number // n for n in small)})


def place_tiles(tiles: Sequence[Tile], golden: Golden) -> tuple[list[Place | None], str]:
    """Each tile's place, and whether `order` or `values` gave them.

    Order comes first: a tile that holds another tile's values is wrong, though those values are in the golden.
    """
    ranked = [(_misfits(tiles, places, golden), places) for places in _layouts(tiles, golden)]
    misfits, places = min(ranked, key=lambda layout: tuple(layout[0].mean(axis=0)))
    if (misfits[:, 0] < _FITS).mean() > 0.75:
        return list(places), "order"
    found = [search(tile, golden) for tile in tiles]
    for stride_places in _strided(tiles, found):
        if (strided := _misfits(tiles, stride_places, golden))[:, 0].mean() < misfits[:, 0].mean():
            misfits, places = strided, stride_places
    fitting, distinct = (misfits[:, 0] < _FITS).sum(), len({place for place in found if place})
    # Where all values are off, as by a wrong scale, the right places are still much nearer than others.
    if fitting >= max(distinct, 1) or (misfits[:, 1].mean() < 0.5 and distinct * 2 < len(tiles)):
        return list(places), "order"
    return _with_gap_filled(tiles, found, golden), "values"


def _sample(tile: Tile) -> Array:
    return np.unique(np.linspace(0, len(tile.values) - 1, _SAMPLE).astype(np.int64))


@np.errstate(all="ignore")
def _misfit(tile: Tile, place: Place, golden: Golden, sample: Array) -> tuple[float, float]:
    """The share of a tile's elements that are wrong there, and their error as a share of the values."""
    indices = golden.indices(place, sample)
    if place.start < 0 or not (inside := indices >= 0).any():
        return 1, 1
    values, expected = tile.values[sample[inside]], golden.values[indices[inside]]
    error = np.nan_to_num(abs(values - expected) / (abs(values) + abs(expected)), nan=0.5)
    return golden.mismatches(values, indices[inside]).mean(), np.where(values == expected, 0, error).mean() * 2


def _misfits(tiles: Sequence[Tile], places: Sequence[Place], golden: Golden) -> Array:
    samples = {len(tile.values): _sample(tile) for tile in {len(tile.values): tile for tile in tiles}.values()}
    return np.array([_misfit(t, place, golden, samples[len(t.values)]) for t, place in zip(tiles, places, strict=True)])


def _layouts(tiles: Sequence[Tile], golden: Golden) -> Iterator[list[Place]]:
    """The usual ways to share out a tensor: each block takes a run of tiles, or the blocks take turns."""
    size = len(golden.values)
    blocks, numbers = (np.array([getattr(tile, name) for tile in tiles]) for name in ("block", "number"))
    lengths = np.array([len(tile.values) for tile in tiles])
    block_count, tile_count = blocks.max() + 1, numbers.max() + 1
    launches = lengths.sum() // size
    if launches > 1 and lengths.sum() % size == 0 and tile_count % launches == 0:
        per_launch = np.bincount(blocks)[blocks] // launches
        tile_count, launch_nos = tile_count // launches, numbers // np.maximum(per_launch, 1)
        numbers = numbers % np.maximum(per_launch, 1)
    else:
        launch_nos = np.zeros(len(tiles), np.int64)
    for keys in ((numbers, blocks), (blocks, numbers)):
        order = np.lexsort((*keys, launch_nos))
        starts = np.empty(len(tiles), np.int64)
        starts[order] = np.cumsum(lengths[order]) - lengths[order]
        yield [Place(int(start)) for start in starts - launch_nos * size]
    # The same, where some blocks left no dump, or only the start of each tile was dumped.
    turns = (blocks * tile_count + numbers, numbers * block_count + blocks)
    for turn, length in product(turns, {lengths.max(), size // (block_count * tile_count)}):
        yield [Place(int(start)) for start in turn * length]
    if golden.width and (width := max(tile.width or 0 for tile in tiles)) and width < golden.width:
        height = lengths.max() // width
        across, down = -(-golden.width // width), -(-size // golden.width // height)
        for turn in turns:
            for rows, columns in (np.divmod(turn, across), np.divmod(turn, down)[::-1]):
                starts = rows * height * golden.width + columns * width
                yield [Place(int(start), tile.width or width) for start, tile in zip(starts, tiles, strict=True)]


def search(tile: Tile, golden: Golden) -> Place | None:
    """The place whose values are the tile's, if there is one."""
    indices, ordered = golden.order
    sample = _sample(tile)
    anchors = sample[np.isfinite(tile.values[sample])]
    room = golden.atol + golden.rtol * abs(tile.values[anchors])
    low, high = (
        ordered.searchsorted(tile.values[anchors] - room),
        ordered.searchsorted(tile.values[anchors] + room, "right"),
    )
    rarest = [at for at in np.argsort(high - low) if high[at] > low[at]][:_ANCHORS]
    widths = [None, tile.width] if tile.width and golden.width and tile.width < golden.width else [None]
    best, least = None, _FITS
    for width in widths:
        offsets = anchors // width * (golden.width or 0) + anchors % width if width else anchors
        starts = [indices[low[at] : high[at]] - offsets[at] for at in rarest]
        candidates, votes = np.unique(np.concatenate([np.empty(0, np.int64), *starts]), return_counts=True)
        for start in candidates[np.argsort(-votes, kind="stable")[:_ANCHORS]].tolist():
            place = Place(start, width)
            # A few elements at the golden's very end would fit by chance.
            is_inside = (golden.indices(place, sample) >= 0).sum() >= min(4, len(sample))
            if is_inside and (wrong := _misfit(tile, place, golden, sample)[0]) < least:
                best, least = place, wrong
    return best


def _strided(tiles: Sequence[Tile], found: Sequence[Place | None]) -> Iterator[list[Place]]:
    """The layout with a fixed step from block to block and from tile to tile that most found places agree with."""
    places = {(tile.block, tile.number): place for tile, place in zip(tiles, found, strict=True) if place}
    if len(places) < 2:
        return

    def usual_step(blocks: int, numbers: int) -> int:
        following = ((place, places.get((b + blocks, n + numbers))) for (b, n), place in places.items())
        steps = Counter(after.start - before.start for before, after in following if after)
        return steps.most_common(1)[0][0] if steps else 0

    per_block, per_tile = usual_step(1, 0), usual_step(0, 1)
    origins = Counter((place.start - b * per_block - n * per_tile, place.width) for (b, n), place in places.items())
    origin, width = origins.most_common(1)[0][0]
    layout = [Place(origin + tile.block * per_block + tile.number * per_tile, width) for tile in tiles]
    if len(set(layout)) == len(layout):
        yield layout


def _with_gap_filled(tiles: Sequence[Tile], found: list[Place | None], golden: Golden) -> list[Place | None]:
    """If one tile has no place of its own, and the others leave a gap of its size, that is its place."""
    first_at = {place: at for at, place in reversed(list(enumerate(found)))}
    homeless = [at for at, place in enumerate(found) if place is None or first_at[place] != at]
    if len(homeless) != 1:
        return found
    is_free = np.ones(len(golden.values) + 1, bool)
    for tile, place in zip(tiles, found, strict=True):
        if place:
            is_free[golden.indices(place, np.arange(len(tile.values)))] = False
    free, tile = np.flatnonzero(is_free[:-1]), tiles[homeless[0]]
    for width in (None, tile.width) if 0 < len(free) <= len(tile.values) else ():
        indices = golden.indices(place := Place(int(free[0]), width), np.arange(len(tile.values)))
        if np.array_equal(indices[indices >= 0], free):
            found[homeless[0]] = place
            break
    return found
