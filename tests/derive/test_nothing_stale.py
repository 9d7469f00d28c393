"""Whatever happens to a lake, stored conclusions say what a fresh computation says."""

import gc
import os
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import pytest

from kdump_etl import Lake, ingest
from kdump_etl.derive import checkpoints, linking, pieces
from kdump_etl.derive.conclusions import Conclusions
from kdump_etl.derive.database import Database
from kdump_etl.derive.opening import open_session
from kdump_etl.derive.pieces import PieceStore
from kdump_etl.derive.session import Session
from support.cli import kdump
from support.runs import contents
from synth.history import write_history

VIEWS = ("regressions", "ongoing_regressions", "case_history", "fault_history", "timing_history", "runs")


def answers(asked, views=VIEWS):
    return {view: Counter(map(repr, asked.sql(f"from {view}").fetchall())) for view in views}


def afresh(lake):
    stored = open_session(lake).conclusions
    return Session(Conclusions(stored.source, stored.config, PieceStore(None)))


class Events:
    """What can happen to a lake between two questions."""

    def __init__(self, folder, rng, monkeypatch):
        self.lake, self.rng, self.monkeypatch = folder / "lake", rng, monkeypatch
        write_history(folder / "drop", seed=2, nights=18, cases=8, incidents=4)
        self.waiting = sorted((folder / "drop").iterdir())
        self.late = self.waiting.pop(rng.randrange(3, 10))
        self.loaded, self.waiting = self.waiting[:-2], self.waiting[-2:]
        self.incomplete = rng.choice(self.loaded[6:])
        self.shards = {path: path.rename(folder / path.name) for path in sorted(self.incomplete.glob("*/"))[:3]}
        ingest(self.loaded, self.lake, jobs=1)
        self.asked = Lake(self.lake)

    def run(self, *arguments):
        assert kdump(*arguments, "--lake", self.lake).status == 0

    def some_run(self):
        return self.rng.choice([path for path in self.loaded if path != self.incomplete])

    def load_the_next_nights(self):
        ingest(self.waiting, self.lake, jobs=1)

    def load_an_earlier_night(self):
        ingest(self.late, self.lake)

    def load_a_late_shard(self):
        for path, moved in self.shards.items():
            moved.rename(path)
        ingest(self.incomplete, self.lake)

    def move_a_run_in_time(self):
        self.run("runs", "set", self.some_run().name, "--started-at", "2026-01-08T12:00", "--commit", "abc")

    def move_a_run_to_another_series(self):
        self.run("runs", "set", self.some_run().name, "--branch", "other")

    def prune_a_run(self):
        self.loaded.remove(pruned := self.some_run())
        self.run("prune", pruned.name, "--whole", "--yes")

    def edit_the_settings(self):
        (self.lake / "settings.toml").write_text("history_runs = 4\nslower_ratio = 0.01\nnoise_factor = 1.0\n")

    def upgrade_a_rule(self):
        written = dict(linking.definitions())
        old = written["internal.is_failure"]
        written[old.name] = replace(old, body="outcome in ('error', 'timeout', 'skipped')")
        self.monkeypatch.setattr(linking, "definitions", lambda: written)
        self.asked = Lake(self.lake)

    def delete_some_conclusions(self):
        for folder in self.rng.sample(sorted(self.lake.glob("_derived/*/")), 8):
            shutil.rmtree(folder)

    def damage_some_conclusions(self):
        files = sorted(path for path in self.lake.glob("_derived/**/*") if path.is_file())
        for path in self.rng.sample(files, len(files) // 3):
            whole, other = path.read_bytes(), self.rng.choice(files).read_bytes()
            path.write_bytes(self.rng.choice([b"", other, whole[:-9], whole[:40] + b"7" + whole[41:]]))


def test_no_order_of_events_leaves_a_stale_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "RENEW_AFTER_RUNS", 4)
    rng = random.Random(int(os.environ.get("KDUMP_TEST_SEED", "1")))
    events = Events(tmp_path, rng, monkeypatch)
    names = [name for name in vars(Events) if name not in ("run", "some_run") and not name.startswith("_")]
    rng.shuffle(names)
    seen = [answers(events.asked)]
    for start in range(0, len(names), 3):
        for name in names[start : start + 3]:
            getattr(events, name)()
        seen.append(answers(events.asked))
        assert seen[-1] == answers(afresh(events.lake)), names[: start + 3]
    assert len({str(found) for found in seen}) >= 4


@pytest.fixture
def lake(tmp_path):
    write_history(tmp_path / "drop", nights=5, cases=4, incidents=0)
    ingest(sorted((tmp_path / "drop").iterdir()), tmp_path / "lake", jobs=1)
    return tmp_path / "lake"


def history(lake):
    return answers(Lake(lake), ["case_history"])


def test_asking_again_computes_and_writes_nothing(lake, monkeypatch):
    expected, before = history(lake), contents(lake)
    monkeypatch.setattr(Database, "write_numbered", lambda *_: pytest.fail("a piece was computed"))
    assert (history(lake), contents(lake)) == (expected, before)
    assert expected["case_history"]


def test_a_lake_that_cannot_be_written_answers(lake):
    (lake / "_derived").write_text("Not even root can make a folder here.")
    relation = Lake(lake).sql("from case_history")
    gc.collect()  # The relation outlives its lake.
    assert Counter(map(repr, relation.fetchall())) == answers(afresh(lake), ["case_history"])["case_history"]


@pytest.mark.parametrize("query_no", [2, "the answer"])
def test_the_folder_may_be_deleted_just_before_a_query_reads_it(lake, monkeypatch, query_no):
    session, define, numbers = open_session(lake), Database.define, count(1)
    session.rows("from runs")
    deletions = [lambda: shutil.rmtree(lake / "_derived", ignore_errors=True)]

    def deleting(database, statements):
        define(database, statements)
        if query_no == ("the answer" if database.connection is session.connection else next(numbers)) and deletions:
            deletions.pop()()

    monkeypatch.setattr(Database, "define", deleting)
    found = Counter(map(repr, session.rows("from internal.case_runs")))
    assert deletions == []
    assert found == Counter(map(repr, afresh(lake).rows("from internal.case_runs")))


def test_a_users_own_views_follow_the_lake(lake):
    asked = Lake(lake)
    asked.sql('create view "Nights" as from runs')
    asked.sql("create temp macro night_count() as (select count(*) from nights)")
    run_ids = asked.sql("select run_id from runs").fetchall()
    assert kdump("prune", run_ids[0][0], "--whole", "--yes", "--lake", lake).status == 0
    assert asked.sql("select night_count()").fetchall() == [(len(run_ids) - 1,)]


def test_several_readers_may_derive_at_once(lake):
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(history, [lake] * 3))
    assert [*found, history(lake)] == [answers(afresh(lake), ["case_history"])] * 4


def test_tonight_opens_no_file_of_an_old_night(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "RENEW_AFTER_RUNS", 4)
    run_ids = write_history(tmp_path / "drop", nights=12, cases=4, incidents=0).run_ids
    *earlier, tonight = (tmp_path / "drop" / run_id for run_id in run_ids)
    ingest(earlier, tmp_path / "lake", jobs=1)
    history(tmp_path / "lake")
    ingest(tonight, tmp_path / "lake")
    opened, select = set(), PieceStore.select

    def noting(store, view, wanted):
        opened.update(piece.run_id for piece in wanted)
        return select(store, view, wanted)

    monkeypatch.setattr(PieceStore, "select", noting)
    assert open_session(tmp_path / "lake").of_runs([tonight.name]).rows("from case_history")
    assert opened - {""} == set(run_ids[-3:])


def test_replaced_pieces_go_after_the_grace(lake, monkeypatch):
    monkeypatch.setattr(pieces, "GRACE_S", 0)
    for runs in (3, 4, 5):
        (lake / "settings.toml").write_text(f"flaky_runs = {runs}")
        history(lake)
    assert len(list(lake.glob("_derived/case_history/*.parquet"))) == 1


def test_the_teams_files_may_lie_elsewhere(lake, tmp_path, monkeypatch):
    monkeypatch.setenv("KDUMP_CONFIG", str(tmp_path))
    asked = Lake(lake)
    (tmp_path / "settings.toml").write_text("history_runs = 7")
    assert asked.sql("select history_runs from settings").fetchall() == [(7,)]
