import re
from html import escape

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from kdump_etl.answers.gate.judging import judge
from kdump_etl.derive.opening import open_session
from kdump_etl.output.gate.rendering import to_text
from kdump_etl.output.parts.diagnoses import told
from kdump_etl.output.parts.links import Links
from kdump_etl.output.parts.night import night_of
from kdump_etl.output.parts.templating import part
from kdump_etl.output.report import report_on
from kdump_etl.output.report.rendering import to_html, to_markdown
from support import pages
from support.cli import kdump
from support.gate import facts, failed, fault, log, passed, session_of_histories

CONTROLS = "a\x1b[2Jb\x07\x9b\uffff"
COMMITS = [f"{digit}" * 40 for digit in range(1, 5)]
REPOSITORY = "https://git.example.com/team/ops"
TICKET = "https://bugs.example.com/41"
ADDRESSES = """() => {
    const ids = [...document.querySelectorAll('[id]')].map(one => '#' + one.id), known = new Set(ids);
    const links = [...document.querySelectorAll('a[href]')].map(one => one.getAttribute('href'));
    return {twice: ids.length - known.size, elsewhere: [...new Set(links.filter(link => !known.has(link)))]};
}"""


def both_forms(session, run_id=None):
    """Rendered from one report, which halves the time."""
    report = report_on(session, run_id)
    return to_html(report), to_markdown(report)


def as_html(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


def pattern(text):
    return re.compile(text, re.DOTALL)


def failing(case, message):
    return [(table, row | {"message": message}) for table, row in failed(case)]


def word(number):
    """Numbers in a message do not make it another cause."""
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


@pytest.fixture(scope="module")
def last_night(lake):
    return both_forms(open_session(lake), "2026-09-14")


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    """Each ends on the same day, and the green one runs last."""
    folder = tmp_path_factory.mktemp("config")
    (folder / "known_issues.toml").write_text(
        f'[[issue]]\ncase = "muted"\nreason = "being mended"\nlink = "{TICKET}"\n'
    )
    (folder / "owners.toml").write_text('[[owner]]\nname = "Li"\ncase = "broken"\n')
    well, faulted = passed() + log(), failed() + log() + fault()
    many = [row for number in range(2000) for row in passed(f"c{number}")]
    histories = {
        "fault": [well, faulted, faulted, well],
        "known": [passed("muted")] * 3 + [failed("muted")],
        "red": [passed("broken") + passed(CONTROLS)] * 3 + [failing("broken", "wrong") + failing(CONTROLS, CONTROLS)],
        "one": [[], [], many, [row for n in range(2000) for row in failing(f"c{n}", "KeyError: x")]],
        "many": [[], [], many, [row for n in range(2000) for row in failing(f"c{n}", f"no {word(n)}")]],
        "card": [passed()] * 3 + [[row for n in range(25) for row in fault(f"K{word(n)}", word(n), pid=n + 1)]],
        "green": [passed()] * 4,
    }
    for name, nights in histories.items():
        stated = {"suite": name, "repository": REPOSITORY, "url": "https://ci.example.com/1"}
        for number, commit in enumerate(COMMITS):
            nights[number] = nights[number] + log("") + facts(**stated, commit_sha=commit)
    return session_of_histories(histories, config_folder=folder)


@pytest.fixture(scope="module")
def all_series(series):
    return both_forms(series)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report from a file, as a CI server that forbids scripts would show it."""
    context = browser.browser.new_context(java_script_enabled=False, viewport={"width": 1200, "height": 800})
    context.set_default_timeout(30_000)
    tab, requests = context.new_page(), []
    tab.on("request", lambda request: requests.append(request.url))

    def opened(html):
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        tab.goto((tmp_path / "report.html").as_uri())
        found = tab.evaluate(ADDRESSES)
        assert found["twice"] == 0
        assert [link for link in found["elsewhere"] if not re.match(r"https://\w+\.example\.com/", link)] == []
        return tab

    yield opened
    context.close()
    assert all(url.startswith("file:") for url in requests)


def follow(tab, link):
    """Where a click leads, which must be on the screen."""
    link.first.click()
    expect(tab.locator(":target")).to_be_in_viewport()
    return tab.locator(":target")


def test_the_first_screen_leads_to_an_incident_and_on_to_its_log_lines(last_night, show):
    tab = show(last_night[0])
    expect(tab.locator("h1")).to_contain_text("3 incidents (6 new regressions), 4 ongoing")
    assert tab.locator(".k-incidents .k-badge").all_inner_texts() == ["Back", "New", "New", *["Ongoing"] * 4]
    expect(tab.locator(".k-incidents li", has_text="used freed memory")).to_be_in_viewport()
    assert tab.locator(".k-title a").count() == tab.locator("article .k-chart").count() == 7
    incident = follow(tab, tab.locator(".k-title a", has_text="GatherV2"))
    for text in ("use_after_free", "Try next", "CANN 8.1.RC1 to 8.2.RC1", "kind = 'fault_back'"):
        expect(incident).to_contain_text(text)
    lines = follow(tab, incident.locator(".k-diagnosis a", has_text="console.log"))
    expect(lines.locator(".k-cited")).to_contain_text("aivec error")
    tab.go_back()
    expect(tab.locator("article:target h3")).to_be_visible()
    ranks = tab.locator("article", has_text="Rank 2 on npu-ci-03").locator(".k-diagnosis tbody tr")
    assert [row.split()[:2] for row in ranks.all_inner_texts()][:2] == [["2", "root"], ["0", "waiting"]]


def test_every_cell_point_job_and_card_leads_to_its_place(last_night, show):
    tab = show(last_night[0])
    assert tab.locator(".k-grid td:not(:has(a)), .k-mark:not([href])").count() == 0
    assert tab.locator(".k-grid tr", has_text="all_reduce").locator("td").all_inner_texts() == list("·↻··↻··↻·×··↻·")
    night = follow(tab, tab.locator(".k-grid tr", has_text="ops-910b: softmax").locator("td a").nth(6))
    expect(night).to_contain_text(pattern("2026-09-07.*device fault"))
    expect(follow(tab, night.locator(".k-code a"))).to_contain_text("chipId:5")
    for link, text in [
        (tab.locator("article", has_text="matmul").locator(".k-mark").nth(8), "2026-09-09.*new regression"),
        (tab.locator(".k-trends .k-mark").nth(12), "2026-09-13.*worse"),
        (tab.locator(".k-series .k-strip a").nth(4), "2026-09-05.*Fixed"),
        (tab.locator("article td").get_by_text("train-910b", exact=True), "train-910b.*1 of 1 failed"),
        (tab.locator("table", has_text="lone kernels").locator("a", has_text="npu-ci"), "chip 5.*suspect"),
    ]:
        follow(tab, tab.locator(".k-menu a"))
        expect(follow(tab, link)).to_contain_text(pattern(text))
    assert len(last_night[0]) < 300_000


def test_it_fits_a_phone_and_has_a_dark_theme(last_night, show):
    tab = show(last_night[0])
    tab.set_viewport_size({"width": 390, "height": 800})
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    row = tab.locator(".k-grid tbody tr").first
    for cell in (row.locator("th"), row.locator("td").last):
        assert 0 <= cell.bounding_box()["x"] <= 390 - cell.bounding_box()["width"]
    for scheme, is_dark in (("light", False), ("dark", True)):
        tab.emulate_media(color_scheme=scheme)
        colours = tab.evaluate("['backgroundColor', 'color'].map(name => getComputedStyle(document.body)[name])")
        assert [int(re.search(r"\d+", colour)[0]) < 60 for colour in colours] == [is_dark, not is_dark]


def test_it_can_be_read_where_a_server_forbids_its_style_sheet(last_night, show):
    tab = show(last_night[0].replace("style-src 'unsafe-inline'", "style-src 'self'"))
    expect(follow(tab, tab.locator(".k-title a", has_text="GatherV2"))).to_contain_text("used freed memory")
    expect(tab.locator(".k-column").first).to_have_css("opacity", "0")


def test_markdown_says_the_same(last_night):
    markdown = last_night[1]
    assert markdown.startswith("# ❌ 2026-09-14")
    assert markdown.count("```sql") == markdown.count("**Trend:**") == 7
    for text in ("used freed memory", "> 19 21:01:05", "| 2 | root |", "Showing 9 of 12 metrics", "**Fixed**"):
        assert text in markdown
    assert not re.search(r"<p>[^<]*\|", as_html(markdown)), "a table is broken"


def test_one_red_series_makes_the_report_red_and_comes_first(all_series, show):
    tab = show(all_series[0])
    assert tab.title().startswith("Fails: 4 of 7 series fail")
    expect(tab.locator(".k-verdict")).to_contain_class("k-bad")
    assert tab.locator(".k-series .k-badge").all_inner_texts() == ["Fails"] * 4 + ["Passes"] * 3
    assert all_series[1].startswith("# ❌ 4 of 7 series fail")
    first = tab.locator(".k-incidents .k-muted b").all_inner_texts()[:4]
    assert sorted(first) == ["card", "many", "one", "red"]
    row = tab.locator(".k-incidents li", has_text="broken")
    expect(row).to_contain_text(pattern(r"wrong.*1 case.*red:4.*Li.*CI job"))
    expect(row.get_by_text("commits")).to_have_attribute("href", f"{REPOSITORY}/compare/{COMMITS[2]}...{COMMITS[3]}")


def test_a_muted_regression_is_known_everywhere(all_series, show):
    tab = show(all_series[0])
    row = tab.locator(".k-incidents li", has_text="being mended")
    expect(row.locator(".k-badge")).to_have_text("Known")
    expect(row.get_by_role("link", name="known issue")).to_have_attribute("href", TICKET)
    assert "New" not in tab.locator("article", has_text="being mended").inner_text()
    expect(tab.locator(".story li", has_text="muted")).to_contain_text(pattern("Passes.*Known muted"))
    cell = tab.locator(".k-grid tr", has_text="muted").locator("td").last
    expect(cell).to_have_class("k-known")
    expect(follow(tab, cell.locator("a"))).to_contain_text("Known: Failed")


def test_a_fault_that_lasts_is_ongoing(series, show):
    html, markdown = both_forms(series, "fault:3")
    expect(show(html).locator("article header")).to_contain_text("Ongoing Fault")
    assert "New fault" not in html + markdown


def test_a_fixed_fault_has_the_commits_that_fixed_it(series, all_series, show):
    address, commits = f"{REPOSITORY}/compare/{COMMITS[2]}...{COMMITS[3]}", f"commit {'3' * 10}..{'4' * 10}"
    incident = show(all_series[0]).locator("article.k-good")
    expect(incident).to_contain_text(commits)
    expect(incident.get_by_text("commits that fixed it")).to_have_attribute("href", address)
    assert f"[commits that fixed it]({address})" in all_series[1]
    assert all(text in to_text(judge(series, "fault:4")) for text in (address, commits))
    changes = series.sql("select status, changes from fault_history where run_id like 'fault:%' order by run_id")
    broke = f"commit {'1' * 10}..{'2' * 10}"
    assert changes.fetchall() == [("new", broke), ("ongoing", broke), ("fixed", commits)]


@pytest.mark.parametrize(
    ("run_id", "cuts"),
    [
        ("one:4", ["300 of 2,000 regressions", "100 of 2,001 cases"]),
        ("many:4", ["20 of 2,000 incidents", "300 of 1,980 further incidents", "100 of 2,001 cases"]),
    ],
)
def test_a_bad_night_makes_a_small_page_that_says_what_it_left_out(series, show, run_id, cuts):
    html, markdown = both_forms(series, run_id)
    assert len(html) < 400_000
    for page in (show(html).locator("main").inner_text(), markdown):
        assert [cut for cut in cuts if f"Showing {cut}." not in page] == []


def test_an_incident_of_many_cases_is_drawn_by_its_size(all_series, show):
    incident = show(all_series[0]).locator("article", has_text="KeyError")
    expect(incident.locator("header")).to_contain_text("c0, c1 and 1,998 more")
    assert incident.locator(".k-mark title").all_text_contents()[-2:] == ["one:3: 0", "one:4: 2,000"]


def test_diagnoses_that_are_cut_say_so(series, show):
    diagnoses = told(night_of(series, "card:4").explained, [], 20)
    tab = show(part("diagnoses.diagnoses", Links(), diagnoses))
    assert tab.locator(".k-diagnosis").count() == 20
    expect(tab.locator(".k-cut")).to_contain_text("Showing 20 of 25 diagnoses.")


def test_control_characters_are_spelled_out(all_series):
    for page in all_series:
        assert "x1b" in page
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\uffff]", page)


def test_names_and_messages_stay_text(lake, tab):
    html, markdown = both_forms(open_session(lake), pages.AWKWARD_RUN)
    for page in (html, as_html(markdown)):
        tab.set_content(page)
        assert tab.locator("script, img, a[href]:not([href^='#'])").count() == 0
        text = tab.locator("body").text_content()
        for name in (pages.SCRIPT, pages.IMAGE, pages.MARKDOWN, pages.FORMULA, pages.AWKWARD_RUN):
            assert name in text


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
