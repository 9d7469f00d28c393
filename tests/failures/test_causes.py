"""What is a cause, what followed, and what blames nothing: small nights in other words than the shared consoles'."""

import json
from xml.sax.saxutils import escape, quoteattr

import pytest

from kdump_etl.answers.diagnosis.model import explain
from support.faults import scene, stage
from synth.logs import Fault

TRACEBACK = 'Traceback (most recent call last):\n  File "/srv/run.py", line 3, in main\n    step()\n'
NOTIFY_WAIT = (
    "[TaskExecStage][Timeout]Task run failed, base information is streamID:[3], taskID[7], tag[AllGather_group_name_2]"
)


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    return stage(__name__, tmp_path_factory.mktemp("causes"))


def roots(night, columns="kind"):
    return night.select(columns, "(from failures where is_root and not is_provoked and not is_stale)")


def rejected(operator, pid=7):
    return (
        f"{TRACEBACK}RuntimeError: call {operator} failed, error code is 161002\n"
        f"[PID: {pid}] 2026-01-05-02:10:00.000.001 AclNN_Parameter_Error(EZ1001): x must have 2 axes, not 3.\n"
    )


def logged(message, time="02:10:00", pid=7, day="2026-01-05", module="RUNTIME"):
    return f"[ERROR] {module}({pid},python3):{day}-{time}.000.001 [file.cc:10]{pid} {message}\n"


def junit(**tests):
    """A test passes unless it has a `failure`; `output` is what it printed."""
    cases = ""
    for name, test in tests.items():
        failure = test.get("failure", "")
        verdict = f"<failure message={quoteattr(failure[:60])}>{escape(failure)}</failure>" * bool(failure)
        cases += (
            f'<testcase name="{name}">{verdict}<system-out>{escape(test.get("output", ""))}</system-out></testcase>'
        )
    return f"<testsuite>{cases}</testsuite>"


def ranked(rank, text):
    return "".join(f"[rank{rank}]: {line}\n" for line in text.splitlines())


@scene
def test_a_result_alone_gives_its_kind_under_any_framework(night):
    texts = {
        "aicpu_error": "OSError: (External)  ACL error, the error code is : 507018.  (at runner.cc:6)",
        "hardware": "CANN failure 507054: ACL_ERROR_RT ; NPU=2 ; hostname=a ; expr=aclrtSynchronizeStream(s)",
        "device_open": "Call aclrtGetDeviceCount(&n) failed : 207004 at file runtime.cc line 4",
        "missing_kernel": "CANN error: EZ3003: no engine for optype [Foo].\ncurrent device: 0, in function f",
        "hang": "[ERROR] aclrtSynchronizeStream(stream) failed: 507046 (main.cpp:1)",
        "out_of_memory": "RuntimeError: NPU function error: call aclnnAdd failed, error code is 207001",
        "graph_capture": "RuntimeError: NPU function error: aclrtMemcpy, error code is 107030",
        "compile_error": "EB3000: [PID: 5] 2026-01-05-02:00:00.000.001 the buffer is too large",
        "invalid_argument": "E60005: the kernel's height is out of range",
        "communication": "EJ0001: [PID: 5] 2026-01-05-02:00:00.000.001 Failed to initialize the HCCP process.",
        "core_error": "RuntimeError: NPU function error: aclrtSynchronizeStream, error code is 507015",
        "crash": "step 3\nProcess completed with exit code 139.",
        "other": "terminate called after throwing an instance of 'E'\n  what():  map::at\nAborted (core dumped)",
    }
    for kind, text in texts.items():
        night.write(f"{kind}/job.log", f"{text}\n")
    yield
    assert roots(night, "kind, source") == [(kind, f"{kind}/job.log") for kind in sorted(texts)]


@scene
def test_a_network_resource_is_no_memory_whatever_its_codes_say(night):
    text = "EL0004: [PID: 5] 2026-01-05-02:00:00.000.001 Failed to allocate resource[qp] with info [size:64]."
    night.write("job.log", f"NPU function error: call HcclInit failed, error code is 207001\n{text}\n")
    yield
    assert roots(night) == ["communication"]


@scene
def test_two_operators_with_one_code_are_two_causes(night):
    night.write("job.log", rejected("aclnnAdd") + rejected("aclnnMul") + rejected("aclnnAdd"))
    yield
    assert roots(night, "operator") == ["aclnnAdd", "aclnnMul"]


@scene
def test_a_programs_own_error_is_no_consequence_of_the_one_before(night):
    night.write("job.log", rejected("aclnnAdd") + TRACEBACK + "ImportError: no layers\n")
    yield
    assert roots(night) == ["invalid_argument", "other"]


@scene
def test_waiting_ranks_follow_from_the_one_that_failed(night):
    night.write("job.log", ranked(3, TRACEBACK + "ValueError: the batch is empty"))
    for pid in (11, 12):
        night.write(f"plog-{pid}_20260105020000000.log", logged(NOTIFY_WAIT, "02:40:00", pid, module="HCCL"))
    yield
    assert roots(night, "summary, rank") == [("ValueError: the batch is empty", 3)]
    assert night.select("kind, is_wait", "(from failures where not is_root)") == [("communication", True)] * 2


@scene
def test_an_exception_that_its_process_survived_explains_no_hang(night):
    refused = "".join(
        f"(Server pid=1) {line}\n" for line in [*TRACEBACK.splitlines(), "ValueError: too long", *"a" * 9]
    )
    night.write("job.log", refused + "(Engine pid=2) TimeoutError: RPC call to step timed out.\n")
    yield
    assert roots(night) == ["hang", "other"]


@scene
def test_a_device_that_does_not_open_for_want_of_memory(night):
    lines = ["EL0004: [PID: 7] 2026-01-05-02:00:00.000.001 Failed to allocate memory.", "  open device 2 failed"]
    night.write("job.log", "aclrtSetDevice(id) failed: 507033\n" + "\n".join(lines))
    yield
    assert roots(night, "kind, code") == [("out_of_memory", "EL0004")]


@scene
def test_mindspores_own_log_is_read(night):
    header = "[CRITICAL] DEVICE(1,ffff,python):2026-01-05-02:00:00.206.511 [pool.cc:761] Malloc]"
    night.write("job.log", f"{header} current memory size[33] is more than total mem size[32]\n")
    yield
    assert roots(night) == ["out_of_memory"]


@scene
def test_a_collectives_wait_in_ffts_is_no_fault(night):
    wait = "fftsplus task execute failed, dev_id=0, stream_id=5, task_id=9, err_type=13[hccl fftsplus timeout]"
    night.write("plog-7_20260105020000000.log", logged(wait) + logged("rtStreamSynchronize:ErrCode=507048"))
    yield
    assert (roots(night, "kind, code"), night.select("kind", "faults")) == ([("communication", "507048")], [])


@scene
def test_a_console_and_its_host_log_tell_one_failure(night):
    night.write("job.log", rejected("aclnnAdd"))
    night.write(
        "plog-7_20260105020000000.log", logged("errno[161002] OpName:[aclnnAdd_3] x must have 2 axes", module="OP")
    )
    yield
    assert night.select("source", "failures") == ["job.log"]


@scene
def test_a_device_log_belongs_to_the_hosts_process(night):
    line = "Aicpu engine process failed, result[5], opName[GatherV2], streamId[2], taskId[0]."
    night.write("device-0/device-4242_20260105020000000.log", logged(line, pid=31, module="CCECPU"))
    yield
    assert roots(night, "kind, operator, pid") == [("aicpu_error", "GatherV2", 4242)]


@scene
def test_a_bad_card_explains_the_fault_beside_it(night):
    night.log().fault(Fault("Add_0")).line("EZ2001: Fault RAS occurs in the system: 0x80E01801", level="ERROR").write(
        night.root
    )
    yield
    assert night.select("kind, is_root", "failures") == [("core_error", False), ("hardware", True)]


@scene
def test_tests_with_one_message_share_a_signature_but_bare_assertions_do_not(night):
    tests = {f"test_{n}": {"failure": f"ImportError: no 'ops' in /tmp/tmpx{n}abcdef/lib.py"} for n in range(3)}
    tests |= {f"test_{name}": {"failure": "assert 1 == 2"} for name in ("sum", "sort")}
    night.write("report.xml", junit(**tests))
    yield
    assert night.select("n", "(select run_id, signature, count(*) as n from failures group by all)") == [1, 1, 3]


@scene
def test_a_test_fails_from_the_error_in_its_output(night):
    night.write("report.xml", junit(test_a={"failure": "AssertionError: no answer", "output": rejected("aclnnAdd")}))
    yield
    assert roots(night, "case_name, kind") == [("test_a", "invalid_argument")]


@scene
def test_a_passing_tests_errors_blame_nothing_unless_the_card_is_bad(night):
    ecc = "RuntimeError: NPU function error: sync, error code is 507054"
    night.write("report.xml", junit(test_a={"output": rejected("aclnnAdd")}, test_b={"output": ecc}))
    night.write("plog-9_20260105020000000.log", logged("rtMalloc:ErrCode=207001, desc=[out of memory]", pid=9))
    yield
    assert night.select("kind, is_provoked", "failures") == [
        ("hardware", False),
        ("invalid_argument", True),
        ("out_of_memory", True),
    ]


@scene
def test_a_script_may_kill_its_server_once_the_tests_are_done(night):
    session = "=== test session starts ===\na.py::test_a PASSED [100%]\n=== 1 passed in 1.0s ===\n"
    night.write("job.log", session + "run.sh: line 12: 398 Killed   vllm serve tiny\nFinished: SUCCESS\n")
    yield
    assert night.select("kind, is_provoked", "failures") == [("crash", True)]


@scene
def test_a_log_from_last_week_blames_nothing(night):
    night.write("plog-5_20251229020000000.log", logged("TsdOpen failed. devId=0", day="2025-12-29", pid=5))
    night.log().noise(1).write(night.root)
    yield
    assert night.select("kind, is_stale", "failures") == [("device_open", True)]


@scene
def test_a_failure_deep_in_a_large_console_is_found(night):
    steps = "step 1: max abs error: 0.001, 0 failed\n" * 5000
    night.write("job.log", steps + "ValueError: Free memory on device (1/9 GiB) on startup is low\n" + steps)
    yield
    assert (roots(night), night.select("n", "(select run_id, count(*) n from error_lines group by all)")) == (
        ["out_of_memory"],
        [51],
    )


@scene
def test_an_error_that_a_job_caught_before_it_ended_well_blames_nothing(night):
    checkout = "HEAD is now at 1a2b3c4 Fix a Segmentation fault\n"
    caught = TRACEBACK + "ModuleNotFoundError: No module named 'apex'\nstep 1\n"
    night.write("caught/console.log", checkout + caught + "Finished: SUCCESS\n")
    night.write("uncaught/console.log", caught.replace("in main", "in <module>") + "Finished: SUCCESS\n")
    night.write("died/console.log", caught + "Finished: FAILURE\n")
    yield
    assert roots(night, "job") == ["died", "uncaught"]


@scene
def test_a_diagnosis_opens_with_the_error_that_the_program_did_not_outlive(night):
    last = TRACEBACK.replace("in main", "in <module>") + "KeyError: 'mask'\n"
    night.write("job.log", TRACEBACK + "ImportError: no apex\n" + "step 1\n" * 50 + last)
    yield
    causes = [it.cause for it in explain(night.session, night.run_id, with_history=False)]
    assert causes == ["KeyError: 'mask'", "ImportError: no apex"]


@scene
def test_dockers_json_log_reads_as_its_text(night):
    records = (
        {"log": line, "stream": "stderr", "time": "2026-01-05T02:10:00Z"}
        for line in rejected("aclnnTril").splitlines(True)
    )
    night.write("docker/console.log", "".join(json.dumps(record) + "\n" for record in records))
    night.write("plain/console.log", rejected("aclnnTril"))
    yield
    [docker, plain] = roots(night, "signature, summary")
    assert docker == plain


@scene
def test_a_test_librarys_words_do_not_join_unrelated_tests(night):
    failure = {"failure": "AssertionError: Tensor-likes are not close!"}
    night.write("junit.xml", junit(**{"test_a[1]": failure, "test_a[2]": failure, "test_b": failure}))
    yield
    assert len(set(roots(night, "signature"))) == 2


def waiting_job(night, job, *, silent=None, absent=None, short_of_memory=None):
    for rank in {0, 1, 2, 3} - {absent}:
        member = f"SetupAgent rankNum[4], rank[{rank}], rootInfo identifier[group_name_2], server[10.0.0.1%eth0]"
        member += f", logicDevId[{rank}]"
        text = logged(member, "02:01:00", 70 + rank, module="HCCL").replace("[ERROR]", "[INFO]")
        text += logged("rtMalloc:ErrCode=207001", "02:02:00", 70 + rank) * (rank == short_of_memory)
        text += logged(NOTIFY_WAIT, "02:45:00", 70 + rank, module="HCCL") * (rank != silent)
        night.write(f"{job}/plog/plog-{70 + rank}_20260105020100000.log", text)
    night.write(f"{job}/console.log", "Finished: FAILURE\n")


@scene
def test_a_rank_that_went_on_to_wait_is_not_what_the_others_waited_for(night):
    waiting_job(night, "silent", silent=3, short_of_memory=1)
    waiting_job(night, "absent", absent=3, short_of_memory=1)
    yield
    assert night.select("job, rank", "(from ranks where state = 'root')") == [("silent", 3)]
    assert roots(night) == ["communication"] * 2 + ["out_of_memory"] * 2


@scene
def test_jobs_that_waited_for_ranks_of_their_own_are_two_causes(night):
    waiting_job(night, "train", silent=3)
    waiting_job(night, "serve", silent=1)
    yield
    causes = night.select("distinct job, title, cause", "internal.failure_causes")
    assert [title.split(". ")[1][:6] for _, title, _ in causes] == ["Rank 1", "Rank 3"]
    assert len({cause for *_, cause in causes}) == 2
