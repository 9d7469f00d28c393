"""Which lines make one fault, whose it is, and whether it blames anything."""

from dataclasses import replace
from datetime import timedelta

import pytest

from support.faults import firmware_dump, scene, stage
from synth import results
from synth.logs import Fault, console_fault
from synth.results import Result

ADD = Fault("Add_" + "a1" * 16 + "_high_performance_7", cores=(3, 4))
MUL = Fault("Mul_3", bits=(33,), cores=(5,), task_id=2, serial_no=2, pc_start=0x12C0C0200000, para_base=0x12C100030000)
ADD_SIGNATURE = "Add:exception:mte_biu_rdwr_resp"


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    return stage(__name__, tmp_path_factory.mktemp("correlation"))


def errors(log, *messages):
    for message in messages:
        log.line(message, "ERROR")
    return log


@scene
def test_console_host_and_firmware_show_one_fault(night):
    night.log().fault(ADD).write(night.root / "test_add")
    night.write("job.log", console_fault(ADD, 100, night.at, "[rank0]: ") * 2)
    night.write("test_add/debug/device-0/device-0_1.log", firmware_dump(ADD, night.at - timedelta(hours=8), 100))
    yield
    assert night.select("case_name, core_count, origins", "faults") == [
        ("test_add", 2, ["console", "firmware", "host"])
    ]
    assert night.select("case_name, core_id, origin", "core_errors") == [
        ("test_add", 3, "host"),
        ("test_add", 4, "host"),
    ]


@scene
def test_a_console_with_no_pid_or_time_joins_the_host_log(night):
    night.log().fault(ADD).write(night.root)
    night.write("job.log", "\n".join(["EZ9999: Inner Error!", *ADD.records(), ADD.failure()]))
    yield
    assert night.select("pid, core_count", "faults") == [(100, 2)]


@scene
def test_a_copied_log_adds_no_fault(night):
    log = night.log().fault(ADD)
    log.write(night.root)
    log.write(night.root / "bundle")
    yield
    assert night.select("case_name, core_count", "faults") == [("bundle", 2)]


@scene
def test_equal_ids_elsewhere_are_other_faults(night):
    night.log(100).fault(ADD).write(night.root / "node0")
    night.log(101).fault(ADD).write(night.root / "node0")
    night.log(100, seconds=1).fault(ADD).write(night.root / "node1")
    yield
    assert night.select("case_name, pid, core_count, is_first", "faults") == [
        ("", 100, 2, True),
        ("", 100, 2, True),
        ("", 101, 2, True),
    ]


@scene
def test_records_wait_for_the_failure_line_of_their_own_thread(night):
    log = errors(night.log(), *ADD.records())
    log.tid = 101
    errors(log, *MUL.records(), MUL.failure()).wait(5).tid = 100
    errors(log, ADD.failure()).write(night.root)
    yield
    assert night.select("task_id, core_id", "core_errors") == [(1, 3), (1, 4), (2, 5)]


@scene
def test_a_fault_spans_a_rotated_file(night):
    errors(night.log(), *ADD.records()).write(night.root)
    errors(night.log(seconds=2), ADD.failure()).write(night.root)
    errors(night.log(minutes=30), ADD.failure()).write(night.root)
    yield
    assert night.select("task_id, core_count", "faults") == [(1, 2)]


@scene
def test_records_whose_failure_line_is_lost_do_not_blame_the_next_kernel(night):
    errors(night.log(), *ADD.records(), *MUL.records(), MUL.failure()).write(night.root)
    yield
    assert night.select("signature, core_count, is_first", "faults") == [
        ("Mul:exception:mte_gdma_write_overflow", 1, False),
        ("unknown@0x4e8:exception:mte_biu_rdwr_resp", 2, True),
    ]


@scene
def test_a_cut_console_block_joins_the_whole_one(night):
    night.log().fault(ADD).write(night.root)
    whole = console_fault(ADD, 100, night.at)
    night.write("job.log", whole[: whole.rindex("pc start")])
    yield
    assert night.select("signature, core_count, origins", "faults") == [(ADD_SIGNATURE, 2, ["console", "host"])]


@scene
def test_fftsplus_lines_take_the_records_of_their_own_code(night):
    def failure(context, fault):
        return (
            f"fftsplus task execute failed, dev_id=0, stream_id=2, task_id=9, context_id={context}, thread_id=0,"
            f" err_type=12[fftsplus aivector error], pc start={fault.pc_start:#x}."
            f" fault kernel_name={fault.kernel_name}, blockDim=8"
        )

    errors(night.log(), *ADD.records(), *MUL.records(), failure(0, ADD), failure(1, MUL)).write(night.root)
    yield
    assert night.select("base_kernel, core_count", "faults") == [("Add", 2), ("Mul", 1)]


@scene
def test_a_wrapped_task_id_is_another_launch(night):
    errors(night.log(), ADD.failure(), ADD.failure().replace("flip_num=0", "flip_num=1")).write(night.root)
    yield
    assert night.select("task_id, core_count", "faults") == [(1, 0), (1, 0)]


@scene
def test_echoes_are_later_failures_of_one_process_on_one_device(night):
    other_card = replace(MUL, device_id=1, chip_id=1, task_id=3)
    night.log().fault(ADD).wait(2).fault(MUL).wait(2).fault(other_card).write(night.root)
    yield
    assert night.select("task_id, is_first, first_fault_id = fault_id", "faults") == [
        (1, True, True),
        (2, False, False),
        (3, True, True),
    ]


@scene
def test_processes_that_give_no_pid_fail_apart(night):
    blocks = [console_fault(replace(ADD, serial_no=n), 7, night.at + timedelta(minutes=n)) for n in (1, 2)]
    night.write("job.log", "".join(blocks).replace("[PID: 7] ", "").replace("PID:7, ", ""))
    yield
    assert night.select("core_count, is_first", "faults") == [(2, True), (2, True)]


@scene
def test_a_pytest_fault_belongs_to_its_test_and_lists_its_echoes(night):
    later = night.at + timedelta(seconds=9)
    inherited = (
        f"EH9999: [PID: 100] {later:%Y-%m-%d-%H:%M:%S}.000.001 synchronize stream failed, runtime result = 507035"
    )
    tests = [
        Result("t.py::test_early", "failed"),
        Result("t.py::test_add", "failed", traceback=console_fault(ADD, 100, night.at)),
        Result("t.py::test_wait", "failed", traceback=inherited),
        Result("t.py::test_mul", "failed", traceback=console_fault(MUL, 100, later)),
    ]
    night.write("job.log", results.console(tests))
    night.log().fault(ADD).wait(9).fault(MUL).write(night.root / "ascend" / "log")
    yield
    assert night.select("case_name, is_first", "faults") == [("t.py::test_add", True), ("t.py::test_mul", False)]
    assert night.select("case_name, fault_case_name", "fault_echoes") == [
        ("t.py::test_mul", "t.py::test_add"),
        ("t.py::test_wait", "t.py::test_add"),
    ]


@scene
def test_a_junit_report_gives_the_test_and_its_echoes_too(night):
    inherited = (
        "RuntimeError: error code is 507035\n[ERROR] 2026-01-05-03:00:00 (PID:100, Device:0, RankID:-1) ERR00100"
    )
    tests = [
        Result("t.py::test_add", "failed", traceback=console_fault(ADD, 100, night.at)),
        Result("t.py::test_wait", "failed", traceback=inherited),
    ]
    night.write("junit.xml", results.junit(tests))
    night.log().fault(ADD).write(night.root)
    yield
    [case] = night.select("case_name", "faults")
    [echo] = night.select("case_name", "fault_echoes")
    assert (case.endswith("test_add"), echo.endswith("test_wait")) == (True, True)


@scene
def test_a_left_over_log_is_stale_but_the_same_bug_again_is_not(night):
    old, tonight = night.log().fault(ADD), night.next_night()
    old.write(night.root)
    old.write(tonight.root)
    tonight.log().fault(ADD).write(tonight.root)
    yield
    assert night.select("is_stale", "faults") == [False]
    assert tonight.select("is_stale, is_first, stale_reason", "faults") == [
        (False, True, None),
        (True, True, f"already stored by run {night.run_id}"),
    ]


@scene
def test_last_nights_dump_in_a_device_export_does_not_excuse_tonights_fault(night):
    tonight, on_other_cores = night.next_night(), replace(ADD, cores=(7,))
    night.log().fault(ADD).write(night.root)
    night.write("device-0_1.log", firmware_dump(ADD, night.at, 100))
    tonight.log().fault(on_other_cores).write(tonight.root)
    tonight.write("device-0_1.log", firmware_dump(ADD, night.at, 100) + firmware_dump(on_other_cores, tonight.at, 100))
    yield
    assert tonight.select("is_stale, core_count, origins", "faults") == [
        (False, 1, ["firmware", "host"]),
        (True, 2, ["firmware"]),
    ]


@scene
def test_a_fault_from_long_before_the_run_is_stale(night):
    night.log(50, days=-6).fault(ADD).write(night.root)
    night.log(60, hours=-8).fault(MUL).write(night.root)  # A zone west of UTC that nobody stated.
    night.log().noise(3).write(night.root)
    yield
    assert night.select("pid, is_stale", "faults") == [(50, True), (60, False)]


@scene
def test_a_run_whose_logs_are_all_older_than_its_date_keeps_its_faults(night):
    night.log(days=-300).fault(ADD).write(night.root)
    yield
    assert night.select("is_stale", "faults") == [False]


@scene
def test_another_process_in_a_device_export_is_stale(night):
    night.log().fault(ADD).write(night.root)
    exported = firmware_dump(ADD, night.at - timedelta(minutes=20), 55) + firmware_dump(ADD, night.at, 100)
    night.write("debug/device-0/device-0_1.log", exported)
    yield
    assert night.select("pid, is_stale, core_count", "faults") == [(55, True, 2), (100, False, 2)]


@scene
def test_a_signature_is_equal_from_console_and_host_whatever_else_changed(night):
    rebuilt = replace(ADD, kernel_name="Add_" + "f0" * 16 + "_12", cores=(9,), pc_offset=0x90, chip_id=4, task_id=70)
    trap = replace(MUL, bits=(), assertion="no")
    night.log(100).fault(ADD).write(night.root)
    night.log(101).fault(trap).write(night.root)
    night.log(102).fault(replace(MUL, bits=(), ret_code=0x30)).write(night.root)
    night.write("job.log", console_fault(rebuilt, 200, night.at) + console_fault(trap, 201, night.at))
    yield
    assert night.select("pid, signature", "faults") == [
        (100, ADD_SIGNATURE),
        (101, "Mul:trap"),
        (102, "Mul:timeout"),
        (200, ADD_SIGNATURE),
        (201, "Mul:trap"),
    ]
    assert len(night.select("distinct signature_id", "faults")) == 3


@scene
def test_a_core_whose_code_was_cut_off_is_not_taken_for_a_trap(night):
    quiet = replace(ADD, bits=(), cores=(4,))
    cut = ADD.records()[0].partition("error code")[0]
    result = "Kernel task happen error, retCode=0x31, [vector core exception]."
    errors(night.log(), cut, quiet.records()[0], result, quiet.failure()).write(night.root)
    yield
    assert night.select("signature, core_count", "faults") == [("Add:exception", 2)]


@scene
def test_an_ai_cpu_failure_is_no_fault(night):
    failure = "Aicpu kernel execute failed, device_id=0, stream_id=2, task_id=5, fault op_name=Unique."
    errors(night.log(), failure, "ErrCode=507018, desc=[aicpu exception], InnerCode=0x715002a").write(night.root)
    yield
    assert night.select("fault_id", "faults") == []
