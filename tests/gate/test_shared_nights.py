"""The nights in `shared/cases/nights`, each against its `expected.json`.

Each is loaded into a lake of its own. To conclude once and not thirty times, the rows of all those lakes are then asked
as one, in which each night is a series. Commands that need more than the verdict run on the night's own lake.
"""

import json
from collections import defaultdict
from functools import cache

import pyarrow.parquet as pq
import pytest

from kdump_etl.answers.gate.judging import judge_runs
from kdump_etl.lake.layout import Layout
from kdump_etl.lake.manifest import read_manifests
from kdump_etl.output.gate.rendering import to_text
from support.cli import kdump
from support.rows import session_of

PLAIN_CHECK = ["check"]


def arguments(folder, words):
    return [found for word in words for found in (sorted(folder.glob(word)) if "/" in word else [word])]


def is_like(value, wanted):
    if isinstance(wanted, list):
        return any(is_like(value, one) for one in wanted)
    if isinstance(wanted, str):
        return value is not None and wanted.lower() in str(value).lower()
    return value in (None, "") if wanted is None else value == wanted


def needs_own_lake(folder, command):
    """It has arguments, or which run is the latest is the question."""
    return command["args"] != PLAIN_CHECK or "future" in folder.name


def assert_says(text, command, name):
    assert [wanted for wanted in command.get("says", []) if wanted not in text] == [], name
    assert [unwanted for unwanted in command.get("never_says", []) if unwanted in text] == [], name


@pytest.fixture(scope="module")
def nights(shared, tmp_path_factory):
    """By name: the folder, what it expects, and its lake."""
    found = {}
    for path in sorted(shared.glob("cases/nights/*/expected.json")):
        folder, expected, lake = path.parent, json.loads(path.read_text()), tmp_path_factory.mktemp("lake")
        for load in expected["loads"]:
            assert kdump("ingest", *arguments(folder, load), "--lake", lake, "--jobs", 1).status == 0
        found[folder.name] = folder, expected, lake
    assert len(found) >= 30
    return found


@pytest.fixture(scope="module")
def together(nights, tmp_path_factory):
    config = tmp_path_factory.mktemp("config")
    issues = (path.read_text() for folder, _, _ in nights.values() for path in folder.glob("known_issues.toml"))
    (config / "known_issues.toml").write_text("\n".join(issues))
    tables = defaultdict(list)
    for name, (_, _, lake) in nights.items():
        for file in (file for run in read_manifests(Layout.existing(lake))[0] for file in run.files):
            for row in pq.ParquetFile(lake / file.path).read().to_pylist():
                tables[file.table].append(
                    row | {key: f"{name}/{row[key]}" for key in ("run_id", "file_id", "series") if key in row}
                )
    return session_of(config_folder=config, **tables)


def test_rows(nights, together):
    rows_of = cache(lambda view: together.rows(f"from {view}"))
    wrong = []
    for name, (_, expected, _) in nights.items():
        for wanted in expected["rows"]:
            rows = rows_of(wanted["view"].replace("('", f"('{name}/").replace(", '", f", '{name}/"))
            run = f"{name}/{expected['run']}"
            own = [
                row
                for row in rows
                if row.get("run_id", run) == run
                and row.get("series", run).startswith(f"{name}/")
                and (wanted["view"] != "card_health" or row["last_run_id"].startswith(f"{name}/"))
            ]
            count = sum(all(is_like(row[key], value) for key, value in wanted["like"].items()) for row in own)
            if count != wanted["count"] and not (count and wanted["count"] == "some"):
                wrong.append((name, wanted, count))
    assert wrong == []


def test_verdicts(nights, together):
    commands = {
        f"{name}/{night['run']}": night["commands"][0]
        for name, (folder, night, _) in nights.items()
        if not needs_own_lake(folder, night["commands"][0])
    }
    verdicts = judge_runs(together, list(commands))
    assert {verdict.run_id: int(not verdict.passed) for verdict in verdicts} == {
        run: command["exit"] for run, command in commands.items()
    }
    for verdict in verdicts:
        assert_says(to_text(verdict), commands[verdict.run_id], verdict.run_id)


def test_commands(nights, tmp_path):
    for name, (folder, expected, lake) in nights.items():
        if texts := expected.get("dry_run_says"):
            preview = kdump("ingest", *arguments(folder, expected["loads"][0]), "--lake", tmp_path, "--dry-run").out
            assert [text for text in texts if text not in preview] == [], name
        for command in expected["commands"]:
            if needs_own_lake(folder, command):
                result = kdump(*command["args"], "--lake", lake)
                assert result.status == command["exit"], (name, result)
                assert_says(result.out, command, name)
