"""The SQL recipes of docs/architecture.md, each as one more file in a copy of `sql/`, and nothing else."""

import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from kdump_etl import Lake, ingest
from kdump_etl.answers.gate.kinds import kinds
from kdump_etl.derive import definitions
from support.cli import kdump
from support.faults import Night
from synth.kernel import Print, fifo_file, fifo_name
from synth.logs import Fault

ROOT = Path(__file__).parents[1]
RECIPE = re.compile(r"^Write `(sql/[\w/]+\.sql)`.*?```sql\n(.*?)```", re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """On the second night one case prints ten times as much, and another faults on one core."""
    folder = tmp_path_factory.mktemp("recipes")
    shutil.copytree(ROOT / "sql", folder / "sql")
    for name, text in RECIPE.findall((ROOT / "docs/architecture.md").read_text(encoding="utf-8")):
        (folder / name).write_text(text, encoding="utf-8")
    first = Night(folder / "drop", "night", datetime(2026, 1, 5, 2), "ops")
    second = first.next_night()
    for night, counts in ((first, {"loud": 2, "quiet": 2}), (second, {"loud": 20, "quiet": 3})):
        for case, count in counts.items():
            night.write(f"{case}/{fifo_name('aiv', 0)}", fifo_file([Print("step %d", n) for n in range(count)]))
    second.log().fault(Fault("Add")).write(second.root / "faulty")
    ingest([first.root, second.root], folder / "lake", tz="+08:00", jobs=1)

    def forget():
        definitions.definitions.cache_clear()
        kinds.cache_clear()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(definitions, "files", lambda _: folder / "sql")
        forget()
        yield folder / "lake"
    forget()


def test_the_view_is_stored(lake):
    counts = Lake(lake).sql("select print_count from chatty_cases order by run_id, case_name").fetchall()
    assert counts == [(2,), (2,), (20,), (3,)]
    assert (lake / "_derived/chatty_cases").is_dir()


def test_the_kind_is_a_regression_and_fails_the_gate(lake):
    query = "select case_name, detail, baseline_run_id from regressions where kind = 'chattier'"
    assert Lake(lake).sql(query).fetchall() == [("loud", "printed 20 lines", "night")]
    checked = kdump("check", "--lake", lake)
    assert (checked.status, "printed 20 lines" in checked.out) == (1, True)


def test_the_finding_is_the_cause(lake):
    assert Lake(lake).sql("select finding, confidence from findings").fetchall() == [("lone_core", "possible")]
    assert "The kernel failed on one core only." in kdump("diagnose", "--lake", lake).out


def test_the_report_has_both(lake, tmp_path):
    assert kdump("report", "--lake", lake, "-o", tmp_path / "report.html").status == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [text for text in ("Prints more", "printed 20 lines", "failed on one core only") if text not in page] == []
