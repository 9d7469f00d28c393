"""The manual cannot drift from the product."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from kdump_etl import ingest
from kdump_etl.decoders import registry
from kdump_etl.derive.config import RELATIONS
from kdump_etl.derive.opening import open_session
from support.cli import kdump
from support.manual import blocks, not_printed
from support.rows import decode_bytes

ROOT = Path(__file__).parents[1]
GENERATE = runpy.run_path(str(ROOT / "docs/generate.py"))
PAGES = sorted(page for page in ROOT.glob("docs/**/*.md") if page.parent != GENERATE["FOLDER"])
GUIDES = [*sorted(ROOT.glob("README*.md")), ROOT / "data/README.md", *PAGES]
TASK_PAGES = sorted(ROOT.glob("docs/[1-9]-*/*.md"))
COMMANDS = {context.command_path: context.command for context in GENERATE["commands"]()}
#: The SQL of the architecture page is files of the product, which test_architecture.py adds to it.
WITH_QUERIES = [page for page in GUIDES if blocks(page, "sql") and page.name != "architecture.md"]
#: A `console` block is one command on the sample lake, and its output.
TRANSCRIPTS = [block.removeprefix("$ ").split("\n", 1) for page in TASK_PAGES for block in blocks(page, "console")]
TEAM_FILES = [block for page in TASK_PAGES for block in blocks(page, "toml") if re.match(r"# \w+\.toml\n", block)]


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


@pytest.fixture(scope="module")
def generated():
    return GENERATE["pages"]()


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    lake = tmp_path_factory.mktemp("lake")
    ingest((ROOT / "data/nightlies").iterdir(), lake)
    return lake


@pytest.fixture(scope="module")
def session(lake):
    return open_session(lake)


def test_the_reference_is_current(generated):
    written = {page.name: page.read_text(encoding="utf-8") for page in GENERATE["FOLDER"].iterdir()}
    assert written == generated, "run: python docs/generate.py"


def test_every_column_is_explained(generated):
    assert [line for text in generated.values() for line in text.splitlines() if line.endswith("|  |")] == []


def test_every_command_has_help_and_a_place_in_the_guide():
    guide = "".join(page.read_text(encoding="utf-8") for page in GUIDES)
    assert [path for path, command in COMMANDS.items() if not command.help or path not in guide] == []


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: str(page.relative_to(ROOT)))
def test_flags_and_links_exist(page):
    text = page.read_text(encoding="utf-8")
    for words in re.findall(r"kdump (?:(?!&&)[^`#|;\n])*", text):
        if named := [path for path in COMMANDS if f"{words} ".startswith(f"{path} ") and path != "kdump"]:
            flags = {flag for option in COMMANDS[max(named, key=len)].params for flag in option.opts}
            assert set(re.findall(r" (--[a-z-]+)", words)) <= {*flags, "--help"}, words
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES if f"({page.relative_to(ROOT)})" not in readme] == []


@pytest.mark.parametrize(("command", "shown"), TRANSCRIPTS, ids=[command for command, _ in TRANSCRIPTS])
def test_shown_output_is_real(lake, command, shown):
    assert not_printed(shown, kdump(*shlex.split(command)[1:], "--lake", lake).out) == []


@pytest.mark.parametrize("text", TEAM_FILES, ids=lambda text: text.split()[1])
def test_the_team_files_take_effect(tmp_path, text):
    without = [statement(tmp_path) for statement in RELATIONS.values()]
    (tmp_path / text.split()[1]).write_text(text, encoding="utf-8")
    assert [statement(tmp_path) for statement in RELATIONS.values()] != without


@pytest.mark.parametrize("page", WITH_QUERIES, ids=lambda page: page.name)
def test_recipes_run_on_the_sample_nights(session, page):
    for recipe in blocks(page, "sql"):
        for statement in filter(str.strip, re.split(r";(?: *--.*)?\n", recipe)):
            assert session.arrow(statement).num_columns


def test_the_python_example_runs(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks(ROOT / "docs/5-look-up/python.md", "python")[0], names)
    assert (names["values"] != names["values"]).any()
    assert names["tables"]["aic_errors"].num_rows
    assert names["arrays"]


def test_the_example_format_decodes(monkeypatch):
    names = {}
    [example] = [block for block in blocks(ROOT / "docs/architecture.md", "python") if "DECODER =" in block]
    exec(example, names)
    monkeypatch.setattr(registry, "decoders", lambda: (names["DECODER"],))
    rows = decode_bytes(b"MARK one\noops\n")
    assert ([row["message"] for row in rows["prints"]], [row["line_no"] for row in rows["problems"]]) == (["one"], [2])
