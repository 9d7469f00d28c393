"""The notebooks on lakes with little in them, with no browser."""

import runpy

import marimo as mo
import pytest

from kdump_etl import KdumpError, ingest
from kdump_etl.output.dashboard import NOTEBOOKS, PAGES, free_sql, page
from kdump_etl.output.dashboard.lake import ShownRuns
from support.pages import NIGHTLIES


@pytest.fixture
def notes_of(monkeypatch):
    """Runs a notebook on a lake, and gives the notes that it showed in place of data."""

    def run(name, lake):
        notes = []
        monkeypatch.setenv("KDUMP_LAKE", str(lake))
        monkeypatch.setattr(page, "note", lambda text: notes.append(text) or mo.plain_text(text))
        runpy.run_path(str(NOTEBOOKS / f"{name}.py"))["app"].run()
        return " ".join(notes)

    return run


@pytest.fixture(scope="module")
def logs_only(shared, tmp_path_factory):
    lake = tmp_path_factory.mktemp("logs")
    ingest(shared / "cases" / "console" / "torch_rank_prefix_910b.log", lake)
    return lake


@pytest.mark.parametrize("name", PAGES)
def test_an_empty_lake_says_so(name, notes_of, tmp_path):
    assert notes_of(name, tmp_path).startswith("No rows" if name == "query" else "The lake holds no runs")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("tensors", "DumpTensor"), ("timing", "PrintTimeStamp"), ("memory", "ASCEND_GLOBAL_LOG_LEVEL=1")],
)
def test_a_lake_of_logs_says_how_to_record_the_rest(name, advice, notes_of, logs_only):
    notes = notes_of(name, logs_only)
    assert notes.startswith("Not recorded")
    assert advice in notes


def test_a_page_opens_only_recent_tensors(lake, monkeypatch):
    monkeypatch.setenv("KDUMP_LAKE", str(lake))
    shown = ShownRuns("2026-09-10", 2)
    assert shown.labels == ["09-09", "09-10"]
    assert shown.values("select distinct run_id from tensors order by 1") == shown.labels


class TestFreeSql:
    @pytest.fixture(autouse=True)
    def in_lake(self, lake, monkeypatch):
        monkeypatch.setenv("KDUMP_LAKE", str(lake))

    def test_it_reads_the_lake_up_to_a_number_of_rows(self):
        assert free_sql.answer("select run_id, run_id from runs order by 1 desc;", 1).fetchall() == [
            ("2026-09-14",) * 2
        ]
        assert "passed" in free_sql.answer("pivot cases on outcome using count(*) group by case_name", 5).columns
        assert ("run_id", "VARCHAR") in [row[:2] for row in free_sql.answer("describe runs", 50).fetchall()]

    def test_it_neither_writes_nor_reads_elsewhere(self, lake, tmp_path):
        (tmp_path / "other.csv").write_text("a\n1\n")
        copy = f"copy runs to '{lake}/out.csv'"
        for query in (copy, f'with "算子" as ({copy}) select 1', f"from '{tmp_path}/other.csv'", "", "selec 1"):
            with pytest.raises(KdumpError):
                free_sql.answer(query, 1)
        assert not (lake / "out.csv").exists()

    def test_an_endless_query_is_stopped(self, monkeypatch):
        monkeypatch.setattr(free_sql, "MOST_SECONDS", 0.5)
        with pytest.raises(KdumpError, match="Stopped after"):
            free_sql.answer("select sum(hash(range)) from range(1000000000000000)", 1)


def test_the_jupyter_lines_of_the_manual_run(lake, monkeypatch):
    manual = (NIGHTLIES.parents[1] / "docs" / "report.md").read_text(encoding="utf-8")
    monkeypatch.chdir(lake.parent)
    names = {}
    exec(manual.partition("```python")[2].partition("```")[0], names)
    assert "slower" in names["regressions"]["kind"]
    assert names["times"]["run_id"].n_unique() == 14
