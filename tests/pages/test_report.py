from html import escape

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from kdump_etl.derive.opening import open_session
from kdump_etl.output.report.content import Report
from kdump_etl.output.report.templating import HTML, MARKDOWN
from support import pages
from support.cli import kdump
from support.rows import session_of


def both_forms(session, run_id):
    """Rendered from one report, which halves the time."""
    report = Report(session, run_id)
    markdown = MARKDOWN.get_template("report.md.j2").render(report=report)
    return HTML.get_template("report.html.j2").render(report=report), markdown


def as_html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


@pytest.fixture(scope="module")
def last_night(lake):
    return both_forms(open_session(lake), "2026-09-14")


def test_the_page_gives_the_verdict_and_then_each_incident_with_its_evidence(last_night, tab, tmp_path):
    (tmp_path / "report.html").write_text(last_night[0], encoding="utf-8")
    tab.goto((tmp_path / "report.html").as_uri())
    expect(tab.locator("main > :first-child h1")).to_contain_text("3 incidents (6 new regressions), 4 ongoing")
    assert tab.locator("h2").all_inner_texts() == [
        *("New", "Ongoing", "Other failures", "Benchmarks", "Kernels", "Jobs", "Cases by night"),
        *("Cards with faults", "Flaky cases", "Not judged", "Load problems"),
    ]
    assert tab.locator("article").count() == tab.locator("article svg").count() == 7
    fault = tab.locator("article", has_text="Fault is back")
    assert fault.locator(".k-mark rect").count() == 3
    fault.locator("summary").click()
    for text in ("use_after_free", "Try next", "kind = 'fault_back'"):
        assert text in fault.inner_text()
    assert tab.locator(".k-grid tr", has_text="all_reduce").locator("td").all_inner_texts() == list("·↻··↻··↻·×··↻·")
    for width in (1280, 390):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") == width
    assert len(last_night[0]) < 150_000


def test_markdown_says_the_same(last_night):
    markdown = last_night[1]
    assert markdown.startswith("# 2026-09-14")
    assert markdown.count("```sql") == markdown.count("**Trend:**") == 7
    assert "used freed memory" in markdown
    assert as_html(markdown).count("<table>") == 7 + 7


def test_names_and_messages_stay_text(lake, tab):
    html, markdown = both_forms(open_session(lake), pages.AWKWARD_RUN)
    for page in (html, as_html(markdown)):
        tab.set_content(page)
        assert tab.locator("script, img, a, i:not([class])").count() == 0
        text = tab.locator("body").text_content()
        for name in (pages.SCRIPT, pages.IMAGE, pages.MARKDOWN, pages.FORMULA, pages.AWKWARD_RUN):
            assert name in text


def test_a_night_when_everything_broke_still_makes_a_small_page():
    outcomes = {"a": "passed", "b": "failed"}
    rows = [{"run_id": run, "case_name": f"c{n}", "outcome": outcomes[run]} for run in outcomes for n in range(2000)]
    html, markdown = both_forms(session_of(cases=rows), "b")
    assert html.count("<article") == 15
    assert len(html) < 150_000
    for page in (html, markdown):
        assert "2,000 new regressions" in page
        assert "Only the first 500 rows" in page
        assert "1,850 more cases" in page


def test_a_run_of_logs_says_what_was_not_recorded_and_what_was_damaged(shared, tmp_path):
    (tmp_path / "night").mkdir()
    (tmp_path / "night" / "job.log").write_bytes((shared / "cases" / "console" / "oom_two_forms.log").read_bytes())
    (tmp_path / "night" / "cut.gz").write_bytes(b"\x1f\x8b\x08")
    kdump("ingest", tmp_path / "night", "--lake", tmp_path / "lake")
    result = kdump("report", "--lake", tmp_path / "lake", "-o", tmp_path / "new folder" / "Report.HTML")
    assert (result.status, result.out) == (0, "")
    page = (tmp_path / "new folder" / "Report.HTML").read_text(encoding="utf-8")
    for text in (
        "nothing to compare with",
        "Other failures",
        "Not recorded: tensor dumps",
        "ASCEND_DUMP_PATH",
        "cut.gz",
    ):
        assert escape(text) in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-o", "report.pdf"], "must end in .html or .md"), (["2020-01-01"], "no run '2020-01-01'")],
)
def test_a_wrong_argument_gets_one_line(lake, arguments, message):
    result = kdump("report", "--lake", lake, *arguments)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert message in result.err


def test_an_empty_lake_has_no_report(tmp_path):
    result = kdump("report", "--lake", tmp_path, "-o", "-")
    assert result.status == 2
    assert "holds no runs" in result.err
