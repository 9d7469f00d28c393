import pytest

from kdump_etl.intake.folder_groups import Clues, Rules
from kdump_etl.intake.job_names import job_name
from kdump_etl.intake.places import place_files

PLOG = "log/debug/plog/plog-7_20260304023000000.log"
SGLANG = "main-20260520-0000-21069441999-1"


@pytest.mark.parametrize(
    ("name", "job", "shard", "attempt"),
    [
        ("kernels-910b-run4097", "kernels-910b", "", 1),
        ("build_412-ops-310p3", "ops-310p3", "", 1),
        ("build-910b", "build-910b", "", 1),
        ("qwen-32b-tp8-2card", "qwen-32b-tp8-2card", "", 1),
        ("llama-3.1-8b-1p1d", "llama-3.1-8b-1p1d", "", 1),
        ("ops-2026-03-04", "ops", "", 1),
        ("ops-20260304-2", "ops-2", "", 1),
        ("ops-21069441999-2", "ops", "", 2),
        ("ops-attempt3", "ops", "", 3),
        ("ops-4c22791a", "ops", "", 1),
        ("ops-shard-02", "ops", "2", 1),
        ("ops-2of4", "ops", "2", 1),
        ("e2e (a2, shard 3)", "e2e (a2)", "3", 1),
        ("speech-910b-p0", "speech-910b", "0", 1),
        ("test-reports-kernels-310p-1", "kernels-310p", "1", 1),
        ("ascend-cann-logs-kernels-310p-1", "kernels-310p", "1", 1),
        ("test-reports-ops", "ops", "", 1),
        ("ops-logs", "ops", "", 1),
        ("main-quant-910b-ascend-logs", "quant-910b", "", 1),
        ("nightly-test-benchmark-results-tiny-7b-20260613T164931Z", "tiny-7b", "", 1),
        ("shard-3", "", "3", 1),
        ("test-reports-2", "", "2", 1),
        ("artifacts", "", "", 1),
        ("node1", "", "", 1),
    ],
)
def test_a_jobs_name_drops_what_changes_between_nights(name, job, shard, attempt):
    assert job_name(name) == (job, shard, attempt)


def placed(*paths, run_id="night-7", **rules):
    """Paths are `[part|]source[=test,test]`, and give `job:case[:shard:node]`."""
    files = []
    for path in paths:
        place, _, tests = path.partition("=")
        part, _, source = place.rpartition("|")
        files.append(Clues(path, part, source, is_report=bool(tests), test_ids=tests.split(",") if tests else ()))
    places = place_files(files, Rules(run_id, **rules))
    return [":".join(value or "" for value in places[path][:4]).removesuffix("::") for path in paths]


LAYOUTS = {
    "one job": {"junit.xml=test_add": ":", f"add/{PLOG}": ":add", "add/stdout.log": ":add"},
    "a folder per job": {"a/console.log=t": "a:", f"a/add/{PLOG}": "a:add", "b/reports/junit.xml=t": "b:"},
    "jobs in a container": {"artifacts/a/out.log=t": "a:", "artifacts/b/out.log=t": "b:"},
    "a console per chip": {"ops-910B.log=t": "910b:", "ops-310p.log": "310p:", "run.toml": ":"},
    "a report per chip": {"a/junit-a2.xml=t": "a/a2:", "a/junit-a3.xml=u": "a/a3:"},
    "one chip": {"a/junit-910b.xml=t": "a:", "b/910b/console.log=t": "b:910b"},
    "tests named after chips": {"a/1-test_x_910b.log=t": "a:", "a/2-test_x_310p.log=u": "a:"},
    "chips below a job": {"a/910b/c.log": "a/910b:", "a/310p/c.log=t": "a/310p:", f"a/310p/add/{PLOG}": "a/310p:add"},
    "the same tests twice": {"ci/a/eager/c.log=t,u": "ci/a/eager:", "ci/a/graph-shard-2/c.log=t,u": "ci/a/graph::2:"},
    "other tests below a job": {"a/x/c.log=t": "a:x", "a/y/c.log=u": "a:y", "a/z/junit.xml=t": "a:z"},
    "the same tests on each rank": {"a/rank0/c.log=t": "a:", "a/rank1/c.log=t": "a:"},
    "a report that is garbled": {"a/junit.xml": "a:", f"a/add/{PLOG}": "a:add"},
    "a console that shows no test": {"a/console.log=t": "a:", "b/console.log": "b:"},
    "consoles alone": {"add/console.log": "add:add", f"add/{PLOG}": "add:add"},
    "a report per test": {"add/junit.xml=t.py::test_add": ":add", "ops/mul/junit.xml=test_mul[2]": ":ops/mul"},
    "shards of the run": {"shard-1/junit.xml=a": "::1:", f"shard-2/add/{PLOG}": ":add:2:"},
    "nodes and ranks": {"a/c.log=t": "a:", f"a/collected-logs/node0/add/rank3/{PLOG}": "a:add::node0"},
    "a case called log": {f"log/{PLOG}": ":log", f"exp/{PLOG}": ":exp", PLOG: ":", "reports/junit.xml=t": ":"},
    "a test called log": {"junit.xml=test_log": ":", f"log/{PLOG}": ":log"},
    "torch_npu": {
        "test-reports-lora-2.zip/junit_xmls.tar.gz/junit_xmls/x.xml=t": "lora::2:",
        f"ascend-cann-logs-lora-2.zip/ascend-cann-logs-lora-2.tar.gz/ascend/{PLOG}": "lora::2:",
    },
    "vllm-ascend": {
        "q-ascend-logs.zip/ascend-logs.tar.gz/collected-logs/node1/var/log/pod_logs.txt=t": "q:::node1",
        "q-ascend-logs.zip/collected-logs/node1/external-dp/node_1_external_dp_logs.tar.gz/x": "q:::node1",
    },
    "sglang": {"flow/accuracy/speech-p1/npu-58/speech-p1.log": "speech::1:npu-58"},
    "an archive that repeats its name": {"a.zip/a/junit.xml=t": "a:", f"a.zip/a/add/{PLOG}": "a:add"},
    "paths that are jobs": {"a|console.log=t": "a:", f"a|add/{PLOG}": "a:add", "night-7-b|junit.xml=t": "b:"},
    "paths that hold jobs": {"x|a/console.log=t": "a:", "y|b/console.log=t": "b:"},
    "a test's folder beside its job": {
        "pytest/junit.xml=test_add": "pytest:",
        f"add/{PLOG}": "pytest:add",
        f"x/{PLOG}": ":x",
    },
    "the rerun of a run with no jobs": {"out-kx3|junit.xml=t": ":", "out-z81-attempt2|junit.xml=t": ":"},
    "the rerun of one job": {"a/junit.xml=t": "a:", "a-attempt2|junit.xml=t": "a:"},
    "paths that are files": {"junit.xml|junit.xml=t": ":", "c.log|c.log=t": ":"},
    "one path with another name each night": {"out-kx3|junit.xml=t": ":"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_jobs_and_cases_of_a_layout(layout):
    assert dict(zip(LAYOUTS[layout], placed(*LAYOUTS[layout]), strict=True)) == LAYOUTS[layout]


def test_the_only_path_is_a_job_if_other_runs_have_that_job():
    assert placed("a|junit.xml=t", is_known_job=lambda job: job == "a") == ["a:"]


def test_a_chips_job_keeps_its_name_when_it_comes_alone():
    known = {"a/310p", "910b"}.__contains__
    assert placed("a/310p/c.log=t", is_known_job=known) + placed("910b.log", is_known_job=known) == ["a/310p:", "910b:"]


def test_sglangs_metrics_join_their_suite():
    assert placed("flow/perf/qwen-p2/metrics.json", run_id=SGLANG) == ["qwen::2:"]


def test_a_pattern_names_jobs_in_folders_and_in_file_names():
    assert placed("ci/a2/ops/c.log=t", f"ci/a2/ops/add/{PLOG}", job_pattern=r"ci/(\w+/\w+)/") == [
        "a2/ops:",
        "a2/ops:add",
    ]
    assert placed("a.log=t", "b.log=t", "run.toml", job_pattern=r"(\w+)\.log") == ["a:", "b:", ":"]
