"""The commit that needs no lock, with its writers' requests interleaved at random and some writers killed."""

import random
import threading
from types import SimpleNamespace

import pytest

from kdump_etl.lake import publishing
from kdump_etl.lake.manifest import Manifest, read_head
from kdump_etl.lake.publishing import OvertakenError, publish

KEY = "r-night-0"


class KilledError(Exception):
    pass


class Memory:
    """A store in which each request first calls `before`."""

    is_remote, name = True, "memory"

    def __init__(self, files, written, before):
        self.files, self.written, self.before = files, written, before

    def list_under(self, prefix):
        self.before()
        return dict.fromkeys(name for name in self.files if name.startswith(prefix + "/"))

    def read(self, name):
        self.before()
        return self.files.get(name)

    def write(self, name, content):
        self.before()
        self.written.append(name)
        self.files[name] = content

    def delete(self, name):
        self.before()
        self.files.pop(name, None)

    def each(self, action, items):
        return list(map(action, sorted(items)))


def race(seed):
    """Four writers each add their name to the manifest. Gives those that were told they had, and what it holds."""
    rng, files, written, told = random.Random(seed), {}, [], []
    turns, paused, alive = {name: threading.Semaphore(0) for name in "abcd"}, threading.Semaphore(0), list("abcd")

    def writer(name):
        def before():
            paused.release()
            turns[name].acquire()
            if rng.random() < 0.01:
                raise KilledError

        layout = SimpleNamespace(store=Memory(files, written, before))
        try:
            while name not in told:
                base = read_head(layout, KEY)
                names = base.manifest.pruned if base.manifest else []
                try:
                    publish(layout, KEY, base, Manifest("night", pruned=[*names, name]), sweep="")
                    told.append(name)
                except OvertakenError:
                    pass
        except KilledError:
            pass
        finally:
            alive.remove(name)
            paused.release()

    def stored():
        manifest = read_head(SimpleNamespace(store=Memory(files, written, lambda: None)), KEY).manifest
        return manifest.pruned if manifest else []

    for name in "abcd":
        threading.Thread(target=writer, args=[name], daemon=True).start()
        paused.acquire()
    current = "a"
    while alive:
        if current not in alive or rng.random() < 0.25:
            current = rng.choice(alive)
        turns[current].release()
        paused.acquire()
        assert set(told) <= set(stored())
    assert len(written) == len(set(written))
    return told, stored()


@pytest.mark.parametrize("seeds", [range(150)])
def test_every_commit_that_was_reported_stands_exactly_once(seeds, monkeypatch):
    monkeypatch.setattr(publishing.time, "sleep", lambda seconds: None)
    results = [race(seed) for seed in seeds]
    assert all(len(stored) == len(set(stored)) for _, stored in results)
    assert {len(told) for told, _ in results} >= {2, 3, 4}
