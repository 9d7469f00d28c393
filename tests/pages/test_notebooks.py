"""The notebooks with no browser: on lakes with little in them, and as marimo's editor runs them."""

import runpy
from types import SimpleNamespace

import pytest

from kdump_etl import KdumpError, ingest
from kdump_etl.derive.opening import open_session
from kdump_etl.output.dashboard import NOTEBOOKS, PAGES, free_sql
from kdump_etl.output.dashboard.address import Address
from kdump_etl.output.dashboard.blocks import markup
from kdump_etl.output.dashboard.frame import Site
from kdump_etl.output.dashboard.shown_runs import ShownRuns
from support import manual
from support.pages import NIGHTLIES

ON_LOGS_ALONE = {
    "overview": "1 incident",
    "incident": "Likely cause",
    "case": "Failures",
    "lines": "torch_rank_prefix_910b.log",
    "tensors": "DumpTensor",
    "timing": "PrintTimeStamp",
    "memory": "ASCEND_GLOBAL_LOG_LEVEL=1",
}


@pytest.fixture(scope="module")
def logs_only(shared, tmp_path_factory):
    lake = tmp_path_factory.mktemp("logs")
    ingest(shared / "cases" / "console" / "torch_rank_prefix_910b.log", lake)
    return lake


@pytest.mark.parametrize("name", PAGES)
def test_an_empty_lake_says_so(name, tmp_path, monkeypatch):
    monkeypatch.setenv("KDUMP_LAKE", str(tmp_path))
    page = Site().page(Address(name))
    assert page.status == 200
    assert ("No rows" if name == "query" else "The lake holds no runs") in page.content


@pytest.mark.parametrize("name", PAGES)
def test_a_lake_of_logs_fills_every_page_or_says_how_to_record_the_rest(name, logs_only, monkeypatch):
    monkeypatch.setenv("KDUMP_LAKE", str(logs_only))
    page = Site().page(Address(name))
    assert page.status == 200
    assert ON_LOGS_ALONE.get(name, "</h2>" if name != "performance" else "Not recorded") in page.content


def test_in_the_editor_the_first_cell_chooses_the_run_and_the_case(lake, monkeypatch):
    monkeypatch.setenv("KDUMP_LAKE", str(lake))
    app = runpy.run_path(str(NOTEBOOKS / "job.py"))["app"]
    outputs, names = app.run()
    assert names["bar"].value == {"run": "2026-09-14", "address": ""}
    assert 'href="/' not in markup(outputs)
    pasted = SimpleNamespace(value={"run": "2026-09-08", "address": "http://127.0.0.1:2718/job/?job=ops-310p#top"})
    assert "ran into a time limit" in markup(app.run(defs={"bar": pasted})[0])


def test_a_page_opens_only_recent_tensors(lake):
    shown = ShownRuns(open_session(lake), "2026-09-10", 2)
    assert shown.runs == {"2026-09-09": "09-09", "2026-09-10": "09-10"}
    assert shown.values("select distinct run_id from tensors order by 1") == list(shown.runs)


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
        hidden = (f'with "算子" as ({copy}) select 1', f"explain analyze attach '{lake}/out.csv' as other")
        for query in (copy, *hidden, f"from '{tmp_path}/other.csv'", "", "selec 1"):
            with pytest.raises(KdumpError):
                free_sql.answer(query, 1)
        assert not (lake / "out.csv").exists()

    def test_an_endless_query_is_stopped(self, monkeypatch):
        monkeypatch.setattr(free_sql, "MOST_SECONDS", 0.5)
        with pytest.raises(KdumpError, match="Stopped after"):
            free_sql.answer("select sum(hash(range)) from range(1000000000000000)", 1)


def test_the_jupyter_lines_of_the_manual_run(lake, monkeypatch):
    monkeypatch.chdir(lake.parent)
    names = {}
    exec(manual.blocks(NIGHTLIES.parents[1] / "docs/5-look-up/python.md", "python")[1], names)
    assert "slower" in names["regressions"]["kind"]
    assert names["times"]["run_id"].n_unique() == 14
