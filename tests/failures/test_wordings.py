"""Every entry of the wordings, on its own example; and a team's `rules.toml`."""

import re
from pathlib import Path

import pytest

from kdump_etl.decoders.messages.wordings import Pattern, built_in_rules, kinds, team_rules
from kdump_etl.errors import KdumpError
from support.cli import kdump
from support.logs import read_console
from support.manual import blocks
from support.rows import session_of

RULES = built_in_rules()


def toml_block(page):
    return blocks(Path(__file__).parents[2] / "docs" / page, "toml")[0]


def classified(examples, **options):
    """What each text gives, as the lines of a console of its own."""
    rows = [
        {"source": str(number), "line_no": line_no, "line_pos": 0, "origin": "console", "writer": "", "message": line}
        for number, example in enumerate(examples)
        for line_no, line in enumerate(example.split("\n"), 1)
    ]
    found = session_of(error_lines=rows, **options).rows("select source, wording, kind from internal.worded_reports")
    return [[(row["wording"], row["kind"]) for row in found if row["source"] == str(n)] for n in range(len(examples))]


def test_each_example_gives_its_own_wording_or_nothing():
    entries = [*RULES.wordings, *RULES.harmless]
    found = dict(zip((it.name for it in entries), classified([it.example for it in entries]), strict=True))
    harmless = {it.name: [] for it in entries if getattr(it, "role", "harmless") == "harmless"}
    assert found == {it.name: [(it.name, it.kind)] for it in RULES.wordings} | harmless


def test_each_example_matches_its_pattern():
    entries = [*RULES.wordings, *RULES.harmless, *RULES.wrappers, *RULES.details]
    assert [it for it in entries if not re.search(it.pattern, it.example, re.MULTILINE)] == []


def test_a_console_keeps_each_example_however_far_from_its_end():
    def is_kept(example):
        text = "Traceback (most recent call last):\n" + "step\n" * 40 + example + "\nstep" * 40
        return set(example.split("\n")) <= {row["message"] for row in read_console(text)["error_lines"]}

    assert [wording.name for wording in RULES.wordings if not is_kept(wording.example)] == []


def test_groups_are_numbered_as_python_numbers_them():
    odd = Pattern(pattern=r"\((a)[(\]](?:b)[^](](?i:(?P<subject>c))")
    for entry in (odd, *built_in_rules().wordings, *built_in_rules().details):
        numbers = re.compile(entry.pattern).groupindex
        assert [entry.group_no(name) for name in ("subject", "value")] == [numbers.get("subject"), numbers.get("value")]


def test_every_kind_has_a_wording():
    assert {wording.kind for wording in RULES.wordings} == set(kinds())


def test_the_recipes_wording_works(tmp_path):
    (tmp_path / "rules.toml").write_text(toml_block("architecture.md"))
    [wording] = team_rules(tmp_path).wordings
    assert classified([wording.example], config_folder=tmp_path) == [[("ring is full", "out_of_memory")]]


def test_the_manuals_rules_explain_a_line_that_looks_like_no_failure(tmp_path):
    (tmp_path / "lake").mkdir()
    (tmp_path / "lake" / "rules.toml").write_text(toml_block("4-tune-the-gate/wordings.md"))
    lines = ["[rank3]: no seat for profiler on the licence server", "lost heartbeat, retrying the download"]
    (tmp_path / "job.log").write_text("".join(f"{line}\n" + "step\n" * 50 for line in lines))
    assert kdump("ingest", tmp_path / "job.log", "--lake", tmp_path / "lake").status == 0
    [failure] = kdump("diagnose", "--lake", tmp_path / "lake", "--format", "json").json
    assert failure["cause"] == "The licence server refused the job: no seat for profiler on the licence server"
    assert (failure["signature"], failure["rank"], failure["consequences"]) == ("other:licence server:profiler", 3, [])
    assert failure["next_step"] == "Ask the platform team for a seat."


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[[rule]]\npattern = 'x'", "expected entries under [[wording]]"),
        ("[[wording]]\nname = 'a'", "[[wording]] 1 (a): it has no pattern"),
        ("[[wording]]\npattern = 'x'\nkind = 'oom'", "kind must be one of core_error,"),
        ("[[wording]]\npattern = 'x'\ntitel = 'a'", "there is no key 'titel'"),
        ("[[wording]]\npattern = 3", "pattern must be text"),
        ("[[wording]]\npattern = 'x('", "is no regular expression"),
        ("[[wording]]\npattern = 'x(?!y)'", "look-ahead"),
        ("[[harmless]]\npattern = 'x*'", "matches an empty line"),
        ("[[wording]]\npattern = 'x'\nexample = 'y'", "does not match the example"),
        ('[[wording]]\npattern = "\\d"', "between single quotes"),
    ],
)
def test_a_mistake_in_the_rules_is_named(tmp_path, text, said):
    (tmp_path / "rules.toml").write_text(text)
    with pytest.raises(KdumpError, match=r"rules\.toml: .*" + re.escape(said)):
        team_rules(tmp_path)
