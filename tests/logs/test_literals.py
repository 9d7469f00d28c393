"""The search that decides which lines are read at all."""

import random
from concurrent.futures import ThreadPoolExecutor

from kdump_etl.decoders.support.literals import Literals

TEXTS = ("[a.b]", "b]", "ab", "aba", "，", "a\\")


def test_every_occurrence_is_found_by_threads_that_search_at_once():
    literals = Literals(TEXTS)

    def check(seed):
        rng = random.Random(seed)
        data = b"".join(rng.choices([*map(str.encode, TEXTS), b"a", b"B", b"\0", b"\xff", b"\n"], k=seed**2))
        ends = range(len(data) + 1)
        wanted = [(i, end) for i, text in enumerate(TEXTS) for end in ends if data.endswith(text.encode(), 0, end)]
        assert sorted(zip(*literals.find(data), strict=True)) == wanted
        assert literals.held_by(data) == {TEXTS[index] for index, _ in wanted}

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(check, range(30)))


def test_a_text_is_found_wherever_it_stands_in_a_large_file():
    literals = Literals(["needle"])
    assert all(literals.any_in(bytes((256 << 10) + shift) + b"needle") for shift in range(-7, 2))
    assert not literals.any_in(b"needl" * 100_000)
