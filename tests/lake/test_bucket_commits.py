"""Machines that share only a bucket: rivals, upkeep during a load, and lost connections."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from kdump_etl import KdumpError, ingest
from kdump_etl.intake.runs import runs_of
from kdump_etl.lake.compact import compact
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import read_manifests
from kdump_etl.lake.prune import plan_pruning, prune
from kdump_etl.lake.verify import verify
from kdump_etl.load.many import load_runs
from kdump_etl.load.progress import Progress
from kdump_etl.options import LoadOptions
from kdump_etl.tables import TABLES
from support.buckets import Reply
from support.runs import DUMP, dump, write


def load(layout, path):
    [result] = load_runs(runs_of([path], run_id="night"), layout, LoadOptions(), Progress(), 1)
    return result


def row_counts(layout):
    """Of a lake that must be sound."""
    assert not verify(layout).damaged
    files = [file for manifest in read_manifests(layout)[0] for file in manifest.files]
    return [sum(file.rows for file in files if file.table == table) for table in ("runs", "files", "prints")]


def parquet_count(layout):
    return sum(map(len, layout.store.each(layout.store.list_under, TABLES)))


def interrupt(proxy, pattern, action):
    """Do something just before the first request that matches reaches the server."""
    done = []

    def meddle(request, forward):
        if re.search(pattern, str(request)):
            proxy.meddle = None
            done.append(action())
        return forward(request)

    proxy.meddle = meddle
    return done


@pytest.fixture
def shards(tmp_path):
    return [write(tmp_path / f"part{n}", {"k.bin": dump(n)}) for n in range(5)]


def test_loaders_of_one_run_on_many_machines_all_land_once(bucket, new_machine, shards):
    Layout.create(bucket)
    work = [*shards, shards[0]]
    with ThreadPoolExecutor(len(work)) as pool:
        results = list(pool.map(load, [new_machine() for _ in work], work))
    assert sorted(result.status for result in results) == ["loaded"] * 5 + ["unchanged"]
    assert row_counts(new_machine()) == [1, 5, 5]


def test_a_rival_with_other_content_under_the_same_name_is_refused(proxy, new_machine, tmp_path):
    ours, theirs = (write(tmp_path / side / "part", {"k.bin": dump(n)}) for n, side in enumerate("ab"))
    rival = new_machine()
    interrupt(proxy, r"PUT .*\.ticket", lambda: load(rival, theirs))
    assert "--replace" in load(new_machine(), ours).error
    assert row_counts(rival) == [1, 1, 1]


@pytest.mark.parametrize("moment", [r"PUT .*\.ticket", r"PUT .*\.json", r"GET .*/files/.*parquet"])
@pytest.mark.parametrize("earlier", [0, 2])
def test_compact_with_no_grace_takes_nothing_from_a_loader(proxy, new_machine, shards, moment, earlier):
    other = new_machine()
    for shard in shards[:earlier]:
        load(other, shard)
    done = interrupt(proxy, moment, lambda: compact(other, 0))
    assert load(new_machine(), shards[4]).status == "loaded"
    assert [bool(one.deleted) for one in done] == ([] if "GET" in moment and not earlier else [True])
    proxy.meddle = None
    assert row_counts(other) == [1, earlier + 1, earlier + 1]
    assert not compact(other, 0).errors
    assert parquet_count(other) == verify(other).file_count


@pytest.mark.parametrize("upkeep", ["compact", "prune"])
def test_upkeep_that_a_loader_overtakes_keeps_its_rows(proxy, new_machine, shards, upkeep):
    ours, loader = new_machine(), new_machine()
    for shard in shards[:2]:
        load(loader, shard)
    done = interrupt(proxy, r"PUT .*\.json", lambda: load(loader, shards[2]))
    compact(ours, 0) if upkeep == "compact" else prune(ours, plan_pruning(ours, ["night"], None, whole=False)[0])
    assert [result.status for result in done] == ["loaded"]
    assert row_counts(ours) == [1, 3, 3]


def test_a_loader_that_is_cut_off_at_any_step_loses_nothing(proxy, bucket, tmp_path):
    """From one request of the commit on, the server does what it is asked, and then the loader hears a refusal."""
    states = set()
    for step in count():
        lake, run = f"{bucket}/{step}", write(tmp_path / str(step) / "night", {DUMP: dump(1)})
        ingest(run, lake)
        write(run, {DUMP: dump(1, 2)})
        writes, is_cut = count(), []

        def meddle(request, forward, step=step, writes=writes, is_cut=is_cut):
            if is_cut:
                return Reply(403)
            reply = forward(request)
            if re.search(r"(PUT|DELETE) .*(_manifests|/runs/)", str(request)) and next(writes) == step:
                is_cut.append(True)
            return Reply(403) if is_cut else reply

        proxy.meddle = meddle
        try:
            ingest(run, lake)
            was_told = True
        except KdumpError:
            was_told = False
        proxy.meddle = None
        if not is_cut:
            break
        states.add((was_told, *row_counts(Layout(lake))))
        ingest(run, lake)
        assert row_counts(Layout(lake)) == [1, 1, 2]
    assert states == {(False, 1, 1, 1), (False, 1, 1, 2), (True, 1, 1, 2)}


def test_dropped_connections_cut_replies_and_server_errors_are_retried(proxy, new_machine, shards):
    met = set()

    def meddle(request, forward):
        reply = forward(request)
        if str(request) in met or request.is_listing:
            return reply
        met.add(str(request))
        if request.method == "GET" and reply.status == 200:
            reply.cut_at = len(reply.body) // 2
            return reply
        return Reply(503) if len(met) % 2 else None

    proxy.meddle = meddle
    assert [load(new_machine(), shard).status for shard in shards[:2]] == ["loaded"] * 2
    assert row_counts(new_machine()) == [1, 2, 2]


def test_a_listing_that_lags_is_waited_for(proxy, new_machine, shards):
    last = {}

    def meddle(request, forward):
        reply = forward(request)
        if request.is_listing:
            reply, last[request.target] = last.get(request.target, reply), reply
        return reply

    proxy.meddle = meddle
    assert [load(new_machine(), shard).status for shard in shards[:2]] == ["loaded"] * 2
    proxy.meddle = None
    assert row_counts(new_machine()) == [1, 2, 2]


def test_a_commit_between_two_listings_is_no_cut_listing(proxy, new_machine):
    """Its ticket sorts after its record, and is gone by the second listing."""
    ours, rival = new_machine().store, new_machine().store
    rival.write("t/1-a.json", b"")

    def finish():
        rival.write("t/2-b.json", b"")
        rival.each(rival.delete, ["t/1-a.json", "t/2-b.ticket"])

    def begin():
        rival.write("t/2-b.ticket", b"")
        interrupt(proxy, r"^(?!.*start-after).*list-type", finish)

    interrupt(proxy, "start-after", begin)
    assert list(ours.list_under("t")) == ["t/2-b.json"]


def test_a_load_that_finds_its_files_in_an_unfinished_commit_finishes_it(proxy, new_machine, shards):
    """A killed loader's record arrives late. Its restart reads that, while a rival is about to write a higher one."""
    killed, rival, restarted = new_machine(), new_machine(), new_machine()
    load(killed, shards[0])
    late = []

    def hold_back(request, forward):
        if re.search(r"PUT .*\.json", str(request)):
            late.append(request)
            return Reply(403)
        return forward(request)

    proxy.meddle = hold_back
    assert load(killed, shards[1]).error
    done = interrupt(proxy, r"PUT .*\.json", lambda: (proxy.forward(late[0]), load(restarted, shards[1]).status)[1])
    assert load(rival, shards[2]).status == "loaded"
    assert done == ["unchanged"]
    assert row_counts(new_machine()) == [1, 3, 3]
