"""The files that people type: an ordinary form reads like a clean one, and a mistake is named."""

from datetime import date

import duckdb
import pytest

from kdump_etl.answers.comparison.map_file import read_map
from kdump_etl.decoders.messages.wordings import team_rules
from kdump_etl.derive.config import RELATIONS
from kdump_etl.derive.known_issues import KnownIssue, read_known_issues
from kdump_etl.derive.opening import empty_session
from kdump_etl.derive.settings import DEFAULTS, read_settings
from kdump_etl.derive.typed_queries import typed_query
from kdump_etl.errors import KdumpError
from kdump_etl.facts import moment
from support.rows import decode_bytes


def selected(relation, query):
    def read(path):
        with duckdb.connect() as connection:
            connection.execute("create schema internal; " + RELATIONS[relation](path.parent))
            return connection.sql(query).fetchall()

    return read


def facts(path):
    rows = decode_bytes(path.read_bytes(), name="run.toml")
    if rows.get("problems"):
        raise KdumpError(f"run.toml: {rows['problems'][0]['message']}")
    return {row["name"]: row["value"] for row in rows["run_facts"]}


READERS = {
    "run.toml": facts,
    "settings.toml": lambda path: (
        {name: value for name, value in read_settings(path).items() if value != DEFAULTS[name]},
        selected("internal.metric_rules", "select better, threshold from internal.metric_rules")(path),
        selected("internal.stated_tolerance", "select internal.stated_tolerance('float16', '', '', '', '').rtol")(path),
    ),
    "known_issues.toml": read_known_issues,
    "known.csv": read_known_issues,
    "owners.toml": selected("internal.owners", "select name, kind from internal.owners"),
    "rules.toml": lambda path: [(one.pattern, one.kind) for one in team_rules(path.parent).wordings],
    "map.csv": lambda path: [(one.tested, one.reference) for one in read_map(path).entries],
}
SETTINGS = ({"slower_ratio": 0.2, "history_runs": 30}, [("lower", 0.1)], [(0.02,)])
ISSUES = [KnownIssue(case="test_a", kind="case_failed", until=date(2026, 10, 31), reason="尾块错误")]
CLEAN = {
    "run.toml": ('suite = "算子测试 ops"\nbranch = "main"\n', {"suite": "算子测试 ops", "branch": "main"}),
    "settings.toml": (
        "# 阈值设置\nslower_ratio = 0.2\nhistory_runs = 30\nrtol = 0.02\n"
        '[[metric]]\nbetter = "lower"\nthreshold = 0.1\n',
        SETTINGS,
    ),
    "known_issues.toml": (
        '[[issue]]\ncase = "test_a"\nkind = "case_failed"\nuntil = 2026-10-31\nreason = "尾块错误"\n',
        ISSUES,
    ),
    "known.csv": ("case,kind,until,reason\ntest_a,case_failed,2026-10-31,尾块错误\n", ISSUES),
    "owners.toml": ('[[owner]]\nname = "算子团队"\nkind = "out_of_memory"\n', [("算子团队", "out_of_memory")]),
    "rules.toml": (
        "[[wording]]\npattern = '内存不足 here'\nkind = 'out_of_memory'\n",
        [("内存不足 here", "out_of_memory")],
    ),
    "map.csv": ("a.b.0, c.d.0\n", [("a.b.0", "c.d.0")]),
}
SAVED = {
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "GBK": lambda text: text.encode("gbk"),
    "pasted": lambda text: f"```toml\n{text}```\n".replace(" ", "\N{NO-BREAK SPACE}").encode(),
    "wide spaces": lambda text: text.replace(" ", "\N{IDEOGRAPHIC SPACE}").encode(),
}


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return READERS[name](folder / name)


@pytest.mark.parametrize("name", CLEAN)
def test_how_a_file_was_saved_changes_nothing(tmp_path, name):
    text, expected = CLEAN[name]
    assert {form: read(tmp_path, name, save(text)) for form, save in SAVED.items()} == dict.fromkeys(SAVED, expected)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "settings.toml",
            'Slower-Ratio = "20%"\nHISTORY_RUNS = 30.0\nRtol = "0.02"\n[[Metric]]\nBetter = "Lower"\nthreshold = "10%"',
        ),
        (
            "known_issues.toml",
            '[[Issue]]\nCase = "test_a"\nkind = "Case failed"\nuntil = "2026年10月31号"\nreason = "尾块错误"',
        ),
        ("known.csv", "case，kind，until，reason\n“test_a”，case_failed，2026/10/31，尾块错误"),
        ("known.csv", "case,kind,until,reason\ntest_a，case_failed，2026/10/31，尾块错误"),
        ("owners.toml", '[[owner]]\nname = "算子团队"\nkind = "Out of memory"'),
        ("rules.toml", "[Wording]\nPattern = '内存不足 here'\nKind = 'Out of memory'"),
        ("map.csv", "“a.b.0”，“c.d.0”"),
        ("map.csv", "a.b.0：c.d.0"),
    ],
)
def test_another_spelling_changes_nothing(tmp_path, name, text):
    assert read(tmp_path, name, text) == CLEAN[name][1]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("run.toml", 'soc = "910B3"\nsuite = “ops”', 'line 2 is not valid TOML: `suite = “ops”`; type " in place of “'),
        ("run.toml", 'suite = "算子，融合" x # 注释：', "check its quotes"),
        ("run.toml", "soc = 910B3", "put text and dates in quotes"),
        ("run.toml", "soc: 910B3", 'write it like my_key = "value"'),
        ("run.toml", 'brnach = "main"', "the key 'brnach' is ignored"),
        ("settings.toml", "[settings]\nslower_ratio = 0.2", "remove the line [settings]"),
        ("settings.toml", "[[metric]]\nbetter = 'lower'\nslower_ratio = 0.2", "move it to the top of the file"),
        ("settings.toml", "live_days = 1\nLive_Days = 2", "live_days is given in two spellings"),
        ("settings.toml", "live_days = 1.5", "must be a whole number"),
        ("settings.toml", "live_days = true", "must be a whole number"),
        ("settings.toml", "live_days = 1e30", "too large"),
        (
            "known_issues.toml",
            "[issue]\ncase = 'a'\n[issue]",
            "line 3 is not valid TOML: `[issue]`; this name is given twice",
        ),
        ("known_issues.toml", "[[issue]]\ncsae = 'a'\njob = 'ops'", "'csae' is not a key; write case"),
        ("known_issues.toml", "[[issue]]\ntests = 'a'\njob = 'ops'", "'tests' is not a key; write case"),
        ("known_issues.toml", "[[owner]]\nname = 'li'\njob = 'ops'", "[[owner]] belongs in another file"),
        ("owners.toml", "[[owner]]\nname = 'li'\nkind = 'slowr'", "owner 1: there is no kind 'slowr'"),
        ("rules.toml", '[[wording]]\npattern = "\\bfull\\b"', "write it between single quotes"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(tmp_path, name, text, said):
    with pytest.raises(KdumpError) as error:
        read(tmp_path, name, text)
    assert name in str(error.value)
    assert said in str(error.value)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("settings.toml", "slower_ratio = 20", "slower_ratio = 20 means 2000%; for 20%, write 0.2"),
        ("known_issues.toml", "[[issue]]\ncase = 'a'\nbranch = 'dev'\nticket = 'J-1'", "'branch' is ignored"),
    ],
)
def test_what_would_silently_loosen_the_gate_is_told_once(tmp_path, caplog, name, text, said):
    assert read(tmp_path, name, text) == read(tmp_path, name, text)
    [warning] = caplog.messages
    assert said in warning


def test_a_time_from_a_chinese_keyboard():
    assert moment("2026年9月14日 02：30").isoformat() == "2026-09-14T02:30:00"


@pytest.mark.parametrize(
    ("query", "said"),
    [("from runs where branch = ‘main’", "type ' in place of ‘"), ("from runs；", "; in place of ；")],
)
def test_a_query_from_a_chinese_keyboard_names_the_character(query, said):
    with pytest.raises(KdumpError, match=said):
        typed_query(empty_session(), query)
