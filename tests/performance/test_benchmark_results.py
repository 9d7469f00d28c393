import json
import random
from datetime import datetime

import pytest

from kdump_etl.decoders.support.metrics import meaning_of
from support.rows import decode_bytes
from synth.profiles import serve_result

NIGHT = datetime(2026, 3, 5, 2)
ACCURACY = {"name": "gsm8k", "metrics": {"accuracy": 88.0}, "test_input": {"batch_size": 32}, "pass_fail": "pass"}
SPEED = {
    "name": "gsm8k",
    "metrics": {"Output_Token_Throughput(OTT)": 700.0, "Benchmark_Duration(BD)": 9000.0},
    "test_input": {"batch_size": 8},
    "target": {"baseline": 900, "threshold": 0.97},
    "pass_fail": "fail",
}
TIMED = {"run_name": "Add/64", "run_type": "iteration", "iterations": 9, "family_index": 0, "time_unit": "us"}
#: A file, and its rows as (case, metric, value, unit, better).
FILES = {
    "vllm-ascend": (
        {"model_name": "m", "hardware": "A3", "tasks": [ACCURACY, SPEED]},
        [
            ("job", "accuracy", 88, "%", "higher"),
            ("job", "Output_Token_Throughput(OTT)", 700, "tokens/s", "higher"),
            ("job", "Benchmark_Duration(BD)", 9000, "ms", "lower"),
        ],
    ),
    "sglang": (
        {"test_case": "test_m", "metrics": {"tpot": 21.5, "host_hit_rate": 40}, "baselines": {"tpot": 22.0}},
        [("test_m", "tpot", 21.5, "ms", "lower"), ("test_m", "host_hit_rate", 40, "%", "higher")],
    ),
    "sglang on GPUs": (
        {"results": [{"model": "m", "benchmarks": [{"batch_size": 8, "latency_ms": 900.0, "acc_length": None}]}]},
        [("m", "latency_ms", 900, "ms", "lower")],
    ),
    "lm-eval": (
        {
            "results": {"t": {"alias": "t", "acc,none": 0.71, "acc_stderr,none": "N/A", "bits,none": 2}},
            "higher_is_better": {"t": {"acc": True, "bits": False}},
        },
        [("t", "acc,none", 0.71, "fraction", "higher"), ("t", "bits,none", 2, None, "lower")],
    ),
    "Google Benchmark": (
        {
            "context": {},
            "benchmarks": [
                TIMED | {"real_time": 99.0},
                TIMED | {"aggregate_name": "median", "real_time": 12.5, "bytes_per_second": 8.0, "tiles": 3.0},
                TIMED | {"aggregate_name": "stddev", "real_time": 0.1},
            ],
        },
        [
            ("Add/64", "real_time", 12.5, "us", "lower"),
            ("Add/64", "bytes_per_second", 8, "bytes/s", "higher"),
            ("Add/64", "tiles", 3, None, None),
        ],
    ),
    "pytest-benchmark": (
        {"machine_info": {}, "benchmarks": [{"fullname": "a.py::t", "stats": {"median": 0.5, "ops": 2, "rounds": 4}}]},
        [("a.py::t", "median", 0.5, "s", "lower"), ("a.py::t", "ops", 2, "1/s", "higher")],
    ),
    "a team's own": (
        [{"case": "c", "metric": "depth", "value": 3}, {"case": "c", "metric": "batch_size", "value": 8}],
        [("c", "depth", 3, None, None)],
    ),
}


def read(*documents, name="job.json", **options):
    return decode_bytes("\n".join(map(json.dumps, documents)).encode(), name, **options)


def results(tables):
    return [(row["test_id"], row["metric"], row["value"], row["unit"], row["better"]) for row in tables["metrics"]]


def verdicts(tables):
    return [(row["test_id"], row["outcome"], row["message"]) for row in tables["cases"]]


def test_the_shared_results_of_vllm(shared):
    folder = shared / "cases/metrics"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        tables = decode_bytes((folder / name).read_bytes(), name)
        rows = {row["metric"]: row for row in tables["metrics"]}
        for metric, result in expected["metrics"].items():
            assert (rows[metric]["value"], rows[metric]["better"] == "higher") == tuple(result.values())
        assert all(row["unit"] and row["better"] for row in rows.values())
        assert not rows.keys() & set(expected["settings"])
        assert not tables["problems"]


@pytest.mark.parametrize("tool", FILES)
def test_each_tool_gives_its_results_and_no_settings(tool):
    document, expected = FILES[tool]
    tables = decode_bytes(b"\xef\xbb\xbf" + json.dumps(document, indent=2).replace("\n", "\r\n").encode(), "job.json")
    assert (tables["kind"], results(tables), tables["problems"]) == ("benchmark", expected, [])


@pytest.mark.parametrize(
    ("name", "folder", "expected"),
    [
        ("openai-infqps-concurrency16-chat-7b-20260305-021744.json", "", "openai-chat-7b"),
        ("serve_tp4_npu-node-07_2026-03-05T02-17-44.json", "", "serve_tp4"),
        ("serve_10.0.3.7_pid4411_9f8e7d6c.json", "qwen", "qwen/serve"),
        ("deepseek_2node_tp16_32768.json", "", "deepseek_2node_tp16_32768"),
        ("results_1772677064.json", "qwen", "qwen"),
    ],
)
def test_a_file_name_loses_times_and_hosts(name, folder, expected):
    tables = read(serve_result("m", NIGHT, 20), name=f"job/results/{folder}/{name}".replace("//", "/"))
    assert {row["test_id"] for row in tables["metrics"] + tables["cases"]} == {expected}


@pytest.mark.parametrize(
    ("key", "times"),
    [("date", ("2026-03-01", "2026/03/04", "2026-03-05")), ("ts", (1772330400, 1772589600, 1772676000))],
)
def test_an_appended_file_gives_its_last_night(key, times):
    rows = [("old", 0, 1), ("a", 1, 2), ("before_midnight", 1, 3), ("a", 2, 4)]
    text = f"{key},case,metric,value\n" + "".join(f"{times[at]},{case},loss,{value}\n" for case, at, value in rows)
    tables = decode_bytes(text.encode(), "perf.csv")
    assert [row["value"] for row in tables["metrics"]] == [3, 4]
    assert [row["code"] for row in tables["problems"]] == ["earlier_result"]


def test_a_rate_beside_a_result_is_its_setting():
    tables = decode_bytes(b"case,metric,value,qps\ns,ttft,50,1\ns,ttft,200,16\n", "perf.csv")
    assert [row["config"] for row in tables["metrics"]] == ["qps=1", "qps=16"]


def test_an_accuracy_that_is_nan_is_an_error():
    tables = decode_bytes(b"case,metric,value\nbert,accuracy,nan\nbert,depth,nan\n", "perf.csv")
    assert [row["severity"] for row in tables["problems"]] == ["error", "warning"]


def test_only_settings_change_the_config():
    def config(document):
        return read(document)["metrics"][0]["config"]

    usual = config(serve_result("m", NIGHT, 20))
    assert config(serve_result("m", datetime(2026, 3, 6), 30, commit="abc", burstiness=1)) == usual
    assert config(serve_result("m", NIGHT, 20, max_concurrency=32)) != usual
    assert config(serve_result("m", NIGHT, 20, tp="4")) != usual

    def job(command, **more):
        return config({"hardware": "A3", "serve_cmd": {"mix": command}, "tasks": [ACCURACY], **more})

    usual = job("vllm serve m --host 10.0.0.1 --port 8011 -tp 4", vllm_version="1")
    assert job("vllm serve m --host 10.0.0.9 --port 40233 -tp 4", vllm_version="2") == usual
    assert job("vllm serve m --host 10.0.0.1 --port 8011 -tp 4", environment={"GITHUB_RUN_ID": "77"}) == usual
    assert job("vllm serve m --host 10.0.0.1 --port 8011 -tp 8", vllm_version="1") != usual


def test_failed_requests_and_missed_targets_are_failed_cases():
    assert verdicts(read(serve_result("m", NIGHT, 20))) == [("job", "passed", None)]
    for lost in ({"completed": 60, "failed": 4}, {"completed": 60, "failed": None}):
        assert verdicts(read(serve_result("m", NIGHT, 20, **lost))) == [("job", "failed", "4 of 64 requests failed")]
    ((_, outcome, message),) = verdicts(read(FILES["vllm-ascend"][0]))
    assert (outcome, "baseline=900" in message, "(OTT)=700" in message) == ("failed", True, True)
    broken = {
        "context": {},
        "benchmarks": [TIMED | {"error_occurred": True, "error_message": "no card", "real_time": 0}],
    }
    assert (verdicts(read(broken)), results(read(broken))) == ([("Add/64", "error", "no card")], [])


@pytest.mark.parametrize(
    ("metric", "target", "passes", "fails"),
    [("tpot", 20, 20.9, 21.1), ("tpot", 100, 101.9, 102.1), ("throughput", 100, 98.1, 97.9), ("accept_rate", 1, 2, 1)],
)
def test_sglang_allows_what_its_tests_allow(metric, target, passes, fails):
    for value, outcome in ((passes, "passed"), (fails, "failed")):
        assert (
            verdicts(read({"test_case": "t", "metrics": {metric: value}, "baselines": {metric: target}}))[0][1]
            == outcome
        )


def test_the_lines_of_a_killed_sglang_case_keep_the_last_try():
    lines = [("tpot", 50), ("tpot_baseline", 20), ("tpot", 30), ("tpot_baseline", 20)]
    tables = read(
        *({"test_case": "x", "metric_name": name, "value": n} for name, n in lines), name="test_m/metrics.7.jsonl"
    )
    assert results(tables) == [("test_m", "tpot", 30, "ms", "lower")]
    assert verdicts(tables) == [("test_m", "failed", "tpot is 30, and its target 20")]


def test_an_appended_file_gives_only_tonight():
    tables = read(serve_result("m", datetime(2026, 3, 4, 2), 20), serve_result("m", NIGHT, 30))
    assert [(row["value"], row["line_no"]) for row in tables["metrics"] if row["metric"] == "mean_tpot_ms"] == [(30, 2)]
    assert [problem["code"] for problem in tables["problems"]] == ["earlier_result"]


def test_damage_costs_only_its_line():
    lines = [
        '{"case": "c", "metric": "a", "value": 1}',
        '{"case": "c", "met',
        '{"case": "c", "metric": "b", "value": NaN}',
    ]
    tables = decode_bytes("\n".join([*lines, '{"case": "c", "metric": "d", "value": 4}']).encode())
    assert [(row["metric"], row["line_no"]) for row in tables["metrics"]] == [("a", 1), ("d", 4)]
    assert [(problem["code"], problem["line_no"]) for problem in tables["problems"]] == [
        ("malformed", 2),
        ("no_result", 3),
    ]


def test_a_result_that_was_cut_is_an_error():
    text = json.dumps(serve_result("m", NIGHT, 20))
    assert [problem["severity"] for problem in decode_bytes(text[:-40].encode())["problems"]] == ["error"]


@pytest.mark.parametrize(
    "text",
    [
        "case,metric,value,unit,better\nc,speed,1234.5,img/s,higher\nTotal,,1234.5,,\n",
        "\ufeffNightly figures\r\n\r\nCase;Metric;Value;Unit;Better\r\n;;;;\r\nc;speed;1234,5;img/s;HIGHER\r\n",
        'value, case, unit, metric\r"1,234.5", c, img/s, speed\r',
        "case\tmetric\tvalue\tunit\tbetter\nc\tspeed\t1234.5\timg/s\thigher is better",
    ],
)
def test_a_table_as_people_save_it(text):
    tables = decode_bytes(text.encode())
    assert (results(tables), tables["problems"]) == ([("c", "speed", 1234.5, "img/s", "higher")], [])


def test_a_table_names_what_it_cannot_read():
    tables = decode_bytes(b"case,metric,value,better,batch_size\nc,a,fast,,\nc,b\nc,d,1,sideways,8\nc,e,1,5,,x\n")
    assert [(row["metric"], row["better"], row["config"]) for row in tables["metrics"]] == [("d", None, "batch_size=8")]
    found = sorted((problem["line_no"], problem["code"]) for problem in tables["problems"])
    assert found == [(2, "no_result"), (3, "malformed"), (4, "unknown_direction"), (5, "malformed")]


@pytest.mark.parametrize(
    ("name", "unit", "better"),
    [
        ("p99LatencyMs", "ms", "lower"),
        ("tokens_per_s", "tokens/s", "higher"),
        ("samples/s", "1/s", "higher"),
        ("time_per_token_us", "us", "lower"),
        ("peak_memory_mb", "MB", "lower"),
        ("top1_accuracy", None, "higher"),
        ("accuracy_loss", None, None),
        ("latency_std_ms", "ms", None),
        ("score", None, None),
    ],
)
def test_a_name_gives_a_direction_only_if_it_is_clear(name, unit, better):
    assert meaning_of(name) == (unit, better)


def test_values_of_the_wrong_type_stop_no_reader():
    chance = random.Random(1)

    def mutated(value):
        if chance.random() < 0.1:
            return chance.choice([None, [], {}, "x", True, 10**400, [[1]], {"a": None}])
        if isinstance(value, dict):
            return {key: mutated(item) for key, item in value.items()}
        return list(map(mutated, value)) if isinstance(value, list) else value

    documents = [serve_result("m", NIGHT, 20), *(document for document, _ in FILES.values())]
    assert sum(len(read(mutated(document))["metrics"]) for document in documents * 30) > 300


def test_numeric_junit_properties_are_results():
    def properties(**values):
        listed = "".join(f'<property name="{name}" value="{value}"/>' for name, value in values.items())
        return f"<properties>{listed}</properties>"

    of_test = properties(latency_ms=2.5, depth=3, batch_size=8, seed=7, note="fast")
    of_suite = properties(total_tflops=90, **{"java.class.version": 61})
    tables = decode_bytes(f'<testsuite name="s">{of_suite}<testcase name="t">{of_test}</testcase></testsuite>'.encode())
    expected = [("t", "latency_ms", 2.5, "ms", "lower"), ("t", "depth", 3, None, None)]
    assert results(tables) == [*expected, ("s", "total_tflops", 90, "TFLOPS", "higher")]
    assert tables["metrics"][0]["config"] == "batch_size=8"


def test_outcomes_beside_results_are_not_lost():
    tables = decode_bytes(b"case,status,metric,value\nadd,FAIL,latency_ms,3\n")
    assert (verdicts(tables), len(tables["metrics"])) == ([("add", "failed", None)], 1)
    report = {"results": [{"nodeid": "a.py::t", "status": "failed", "benchmarks": []}]}
    assert verdicts(read(report)) == [("a.py::t", "failed", None)]
