"""The notebooks on lakes with little in them, with no browser."""

import pytest

from kdump_etl import KdumpError
from kdump_etl.output.dashboard import free_sql
from kdump_etl.output.dashboard.lake import ShownRuns
from support.pages import NIGHTLIES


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
