"""Error words as bit numbers, and the names of the bits."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

_RUN = re.compile(r"\('([\w ]+)', '\w+', (\d+),\s+'([^']*)'\)")


def of_words(words: Sequence[int]) -> list[int]:
    """The bits set in up to three 64-bit error words. The third holds bits 128 to 144, a gap, and then 145 to 175."""
    bits = [64 * index + bit for index, word in enumerate(words) for bit in range(64) if word >> bit & 1]
    return [bit if bit <= 144 else bit - 15 for bit in bits if not 144 < bit < 160]


@cache
def _names() -> dict[tuple[str, int], str]:
    """Views need the table too and must run in any DuckDB client, so it lives in their SQL."""
    found: dict[tuple[str, int], str] = {}
    sql = files("kdump_etl.sql").joinpath("1_macros", "logs", "error_bits.sql").read_text(encoding="utf-8")
    for generations, first_bit, entries in _RUN.findall(sql):
        for bit, entry in enumerate(entries.split(), int(first_bit)):
            name, _, only_in = entry.partition("@")
            found |= {(generation, bit): name for generation in (only_in or generations).split() if name != "-"}
    return found


def names(generation: str | None, bits: list[int] | None) -> list[str | None] | None:
    # Only a mask can give bits without a generation, and both generations that use masks agree on its names.
    return None if bits is None else [_names().get((generation or "stars", bit)) for bit in bits]
