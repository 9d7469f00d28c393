"""Which blocks of a kernel that timed out stopped before the others, and the look-alikes in which none did."""

from dataclasses import replace

import pytest

from support.faults import scene, stage
from synth import kernel
from synth.logs import Fault

#: Every block is still running, as when the others wait at a barrier.
TIMEOUT = Fault("Scan_" + "a1" * 16 + "_0", bits=(), cores=(10, 11, 12, 13), ret_code=0x30)
STEPS = ("start block %d\n", "loaded %d\n", "scanned %d\n", "at the barrier %d\n")


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    return stage(__name__, tmp_path_factory.mktemp("stuck"))


def timed_out(night, blocks, fault=TIMEOUT):
    for block, records in enumerate(blocks):
        name = f"scan/dump/{kernel.fifo_name('aiv', 10 + block)}"
        night.write(name, kernel.fifo_file(records, core_id=10 + block))
    night.log().fault(fault).write(night.root / "scan")


def printing(*step_counts):
    return [
        [kernel.Print(text, block, block=block) for text in STEPS[:count]] for block, count in enumerate(step_counts)
    ]


def tiles(*tile_counts):
    return [
        [kernel.Print("tile %d\n", n, block=block) for n in range(count)] for block, count in enumerate(tile_counts)
    ]


def findings(night):
    return night.select("finding_no, finding, detail", "findings")


def names(night):
    return [name for _, name, _ in findings(night)]


@scene
def test_a_block_that_stops_after_an_earlier_print_leads_the_findings(night):
    timed_out(night, printing(4, 4, 2, 4))
    yield
    assert names(night) == ["stuck_block", "timeout"]
    assert findings(night)[0][2] == (
        'The kernel timed out, and block 2 (aiv) stopped after print "loaded 2".'
        ' Other blocks reached print "at the barrier 0".'
    )


@scene
def test_stamps_tell_it_too_and_only_the_last_launch_counts(night):
    def stamps(block, entry, count):
        return [kernel.Stamp(70000 + n, entry + 10 * (n + 1), block=block, entry=entry) for n in range(count)]

    earlier = [stamps(block, 1000, 9 if block == 1 else 3) for block in range(4)]
    timed_out(night, [old + stamps(block, 9000, 1 if block in (1, 2) else 3) for block, old in enumerate(earlier)])
    yield
    assert (
        "blocks 1-2 (aiv) stopped after timestamp 70000. Other blocks reached timestamp 70002" in findings(night)[0][2]
    )


@scene
def test_the_only_block_that_hangs_may_do_so_inside_a_loop(night):
    timed_out(night, tiles(3, 8, 8, 6), replace(TIMEOUT, cores=(10,)))
    yield
    assert 'block 0 (aiv) stopped after print "tile 2". Other' in findings(night)[0][2]


@scene
def test_a_block_that_returned_before_the_barrier_is_named(night):
    timed_out(night, printing(4, 4, 4, 1), replace(TIMEOUT, cores=(10, 11, 12)))
    yield
    assert 'block 3 (aiv) stopped after print "start block 3"' in findings(night)[0][2]


@scene
def test_a_block_may_hang_before_its_first_print(night):
    timed_out(night, printing(4, 4, 4))
    yield
    assert "block 3 (aiv) stopped before any print or timestamp" in findings(night)[0][2]


@scene
def test_blocks_that_all_got_as_far_are_not_stuck(night):
    timed_out(night, printing(3, 3, 3, 3))
    yield
    assert names(night) == ["timeout"]


@scene
def test_nor_is_a_last_block_with_fewer_tiles(night):
    timed_out(night, tiles(8, 8, 8, 5))
    yield
    assert names(night) == ["timeout"]


@scene
def test_nor_are_the_others_if_one_block_prints_more(night):
    timed_out(night, printing(4, 3, 3, 3))
    yield
    assert names(night) == ["timeout"]


@scene
def test_nor_if_only_one_block_prints_at_all(night):
    timed_out(night, printing(4))
    yield
    assert names(night) == ["timeout"]


@scene
def test_a_kernel_that_crashed_has_no_stuck_block(night):
    timed_out(night, printing(4, 4, 2, 4), replace(TIMEOUT, bits=(23,), ret_code=0x31))
    yield
    assert names(night) == []
