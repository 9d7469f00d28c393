"""Error words as bit numbers, and the names of the bits."""

from collections.abc import Sequence
from functools import cache

from kdump_etl.tables.error_bits import named_bits


def of_words(words: Sequence[int]) -> list[int]:
    """The bits set in up to three 64-bit error words. The third holds bits 128 to 144, a gap, and then 145 to 175."""
    bits = [64 * index + bit for index, word in enumerate(words) for bit in _set_bits(word)]
    return [bit if bit <= 144 else bit - 15 for bit in bits if not 144 < bit < 160]


def _set_bits(word: int) -> list[int]:
    return [bit for bit, digit in enumerate(f"{word:b}"[:-65:-1]) if digit == "1"]


@cache
def _names() -> dict[tuple[str, int], str]:
    return {(generation, bit): name for generation, bit, name, _ in named_bits()}


def names(generation: str | None, bits: list[int] | None) -> list[str | None] | None:
    # Only a mask can give bits without a generation, and both generations that use masks agree on its names.
    return None if bits is None else [_names().get((generation or "stars", bit)) for bit in bits]
