import json

import pytest

from support.outcomes import codes, decoded, outcomes


def timings(text):
    return [(row["test_id"], row["metric"], row["unit"], row["value"]) for row in decoded(text)["case_timings"]]


@pytest.mark.parametrize(
    "text",
    [
        "case,outcome\nadd,passed\nmul,failed\n",
        "\ufeffTestcase_Name;Precision Status\r\nadd;PASS\r\n;\r\n\r\nmul;Fail",
        "Nightly results, March\n\n Test \t Result \n add \t OK \n mul \t FAILED \nTotal\t2\n",
        'sep=,\r"status","name"\r"pass","add"\r"fail","mul"\r',
        ",用例名称,结果\n0,add,通过\n1,mul,失败\n",
        "case,result\nadd,pass\nresult,case\nfail,mul\n",
        "add,PASS\nmul,FAIL\n",
    ],
)
def test_as_people_save_it(text):
    assert outcomes(text) == {"add": ["passed"], "mul": ["failed"]}
    assert codes(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "name,status\nnpu0,OK\nnpu1,OK\n",
        "case,status\n17,open\n18,closed\n",
        "a,b\n1,2\n",
        "the test, result\nwas good\n",
    ],
)
def test_other_tables_are_not_claimed(text):
    assert decoded(text)["kind"] is None


def test_attempts():
    assert outcomes("case,outcome\na,fail\nb,skip\na,pass\n") == {"a": ["failed", "passed"], "b": ["skipped"]}
    assert outcomes("case,attempt,outcome\na,2,pass\na,1,timed out\n") == {"a": ["timeout", "passed"]}


def test_unknown_word_is_reported():
    tables = decoded("case,outcome\na,pass\nb,maybe\nc,\n")
    assert [row["test_id"] for row in tables["cases"]] == ["a"]
    assert [(row["code"], row["line_no"]) for row in tables["problems"]] == [
        ("unknown_outcome", 3),
        ("unknown_outcome", 4),
    ]


def test_timing_columns():
    text = "case,status,dyn_perf_us,Time (ms),dyn_block_dim,timeout_s,tokens/s\n"
    text += "a,pass,12.5,1500,8,60,9\nb,pass,UNKNOWN,2s,8,60,9\n"
    assert timings(text) == [
        ("a", "dyn_perf_us", "us", 12.5),
        ("a", "time_ms", "ms", 1500),
        ("b", "time_ms", "ms", 2000),
    ]
    assert [row["duration_s"] for row in decoded(text)["cases"]] == [1.5, 2]
    assert codes(text) == []


@pytest.mark.parametrize(
    "row", ["a;pass;1234,5", "a;pass;1.234,5", 'a,pass,"1,234.5"', "a,pass,1.2345E+03", "a,pass,0:20:34.5"]
)
def test_spellings_of_a_number(row):
    assert timings(row[1].join(("case", "result", "duration_s")) + "\n" + row) == [("a", "duration_s", "s", 1234.5)]


@pytest.mark.parametrize("cell", ["1,5", "-3", "1.2.3", "5 parsecs"])
def test_doubtful_time_keeps_the_outcome(cell):
    text = f"case,result,time_ms\na,pass,{cell}\n"
    assert (outcomes(text), timings(text), codes(text)) == ({"a": ["passed"]}, [], ["doubtful_time"])


def test_status_table_with_a_date():
    tables = decoded("name,result,commit,soc,time\njob,success,0123abcd,a3,2026-03-01T08:00:00+08:00\n")
    assert {row["name"]: row["value"] for row in tables["run_facts"]} == {"commit": "0123abcd", "soc": "A3"}
    assert (tables["cases"][0]["duration_s"], tables["problems"]) == (None, [])


def test_quotes():
    text = 'case,result,message\na,fail,"two\nlines"\nb,fail,"open\nc,pass,\n'
    tables = decoded(text)
    assert [(row["test_id"], row["line_no"], row["message"]) for row in tables["cases"]] == [("a", 2, "two\nlines")]
    assert [(row["code"], row["line_no"]) for row in tables["problems"]] == [("truncated", 4)]


def test_json_list_of_cases():
    cases = [
        {"nodeid": "a.py::test_a", "status": "passed", "first_attempt_status": "timeout", "duration": 2},
        {"nodeid": "a.py::test_b", "status": "timeout"},
    ]
    assert outcomes(json.dumps({"cases": cases})) == {
        "a.py::test_a": ["timeout", "passed"],
        "a.py::test_b": ["timeout"],
    }


def test_json_of_one_job():
    tables = decoded(json.dumps({"hardware": "A2", "tasks": [], "pass_fail": "fail"}), "out/big-model.json")
    assert [(row["test_id"], row["outcome"]) for row in tables["cases"]] == [("big-model", "failed")]
    assert [(row["name"], row["value"]) for row in tables["run_facts"]] == [("soc", "A2")]


def test_rows_that_differ_in_a_parameter_are_not_attempts():
    text = "case,dtype,shape,result\nadd,fp16,8,FAIL\nadd,fp32,8,PASS\nmul,fp16,8,FAIL\nmul,fp16,8,PASS\n"
    assert outcomes(text) == {"add[fp16]": ["failed"], "add[fp32]": ["passed"], "mul": ["failed", "passed"]}


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("PRECISION_FAIL", "failed"),
        ("FAIL (max diff 3)", "failed"),
        ("CompileError", "error"),
        ("exec timeout", "timeout"),
        ("passed: cached", "passed"),
        ("no error", None),
        ("expected failure", None),
        ("pass/fail", None),
    ],
)
def test_an_outcome_can_carry_its_cause(word, expected):
    assert outcomes(f"case,outcome\nadd,{word}\n").get("add") == (expected and [expected])


@pytest.mark.parametrize("text", ["用例,结果\n加法,通过\n", "case,result\n加法,fail\n减法,pass\n"])
@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-32"])
def test_a_table_reads_the_same_in_any_encoding(text, encoding):
    assert "加法" in outcomes(text)
    assert outcomes(text.encode(encoding)) == outcomes(text)
    assert codes(text.encode(encoding)) == []


@pytest.mark.parametrize("heading", ["case", "name"])
@pytest.mark.parametrize("length", [20_000, 200_000, 2_000_000])
def test_a_long_cell_costs_nothing(heading, length):
    text = f'{heading},note,result\nmul,,pass\nadd,"{"x" * length}\nmore",fail\nsub,,pass\n'
    assert outcomes(text) == {"mul": ["passed"], "add": ["failed"], "sub": ["passed"]}
    assert codes(text) == []


@pytest.mark.parametrize("form", ["{}", "// exported today\n{}", "```json\n{}\n```\n"])
def test_json_may_stand_under_a_comment_or_in_a_fence(form):
    tests = decoded(form.format(json.dumps([{"nodeid": "t.py::a", "status": "failed", "duration": "1.5"}])))
    assert [(row["outcome"], row["duration_s"]) for row in tests["cases"]] == [("failed", 1.5)]
    metrics = decoded(form.format(json.dumps({"case": "chat", "metric": "ttft_ms", "value": 2})))
    assert [row["value"] for row in metrics["metrics"]] == [2] and not tests["problems"] + metrics["problems"]


def test_a_pasted_table_may_have_a_fence_wide_characters_and_a_line_break_in_a_cell():
    tables = decoded('```\ncase,metric,value\n"long\nchat",ttft_ms,\uff11\uff0e\uff15\ncode,ttft_ms,2\n```\n')
    found = [(row["test_id"], row["value"], row["line_no"]) for row in tables["metrics"]]
    assert found == [("long\nchat", 1.5, 3), ("code", 2, 5)] and not tables["problems"]
    tables = decoded("```\ncase,result\nadd,pass\nmul,\uff26\uff21\uff29\uff2c\n```\n")
    assert [row["outcome"] for row in tables["cases"]] == ["passed", "failed"] and not tables["problems"]
