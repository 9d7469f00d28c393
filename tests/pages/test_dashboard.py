"""The served pages, in a browser."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from kdump_etl import ingest
from kdump_etl.output.dashboard import NOTEBOOKS, PAGES
from support import pages
from support.cli import kdump
from support.manual import blocks
from synth import results

WIDTH = "document.documentElement.scrollWidth"
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
FAILURE_COUNT = 450
SLOW_CELLS = "@app.cell\ndef _():\n    bar = view = None\n@app.cell\ndef _():\n    'At last'\n"


def follow(tab, link):
    with tab.expect_navigation():
        link.click()


def named(scope, text):
    return scope.get_by_role("link", name=text).first


def section(tab, title):
    return tab.locator(".k-section").filter(has=tab.get_by_role("heading", name=re.compile(f"^{title}"), level=2))


def submit(tab, box, text, key="Enter"):
    box.fill(text)
    with tab.expect_navigation():
        box.press(key)


def choose(tab, name, text):
    tab.locator(f"#choose-{name} summary").click()
    submit(tab, tab.locator(f"#choose-{name}").get_by_role("searchbox"), text)


def chosen(tab):
    return [text for text in tab.locator(".k-choice summary b").all_inner_texts() if not text.endswith(" runs")]


def assert_fits_a_phone(tab):
    size = tab.viewport_size
    tab.set_viewport_size({"width": 390, "height": 800})
    assert tab.evaluate(WIDTH) == 390
    tab.set_viewport_size(size)


def status_of(address, path="/alive", **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=60)
    connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse().status


def test_links_lead_from_the_verdict_to_the_log_line_and_on_to_the_card(site, tab, tmp_path):
    tab.goto(site)
    expect(tab.locator(".k-verdict")).to_contain_text("6 new regressions")
    assert_fits_a_phone(tab)
    assert tab.evaluate(BACKGROUND) == "rgb(245, 246, 248)"
    tab.emulate_media(color_scheme="dark")
    assert max(map(int, re.findall(r"\d+", tab.evaluate(BACKGROUND)))) < 50

    follow(tab, named(tab.locator(".k-incidents"), "GatherV2"))
    expect(tab.locator(".k-cause")).to_contain_text("used freed memory")
    expect(section(tab, "What changed when it began")).to_contain_text("8.2.RC1")
    expect(section(tab, "History").locator("td:nth-child(2)")).to_have_text(["Back", "Fixed", "Ongoing", "New"])
    assert_fits_a_phone(tab)
    with tab.expect_download() as saved:
        named(tab, "Save page").click()
    saved.value.save_as(tmp_path / "saved.html")

    follow(tab, named(tab, "Read the log"))
    expect(tab.locator("#cited")).to_contain_text("there is an aivec error exception")
    expect(tab.locator("#cited")).to_be_in_viewport()
    assert_fits_a_phone(tab)
    submit(tab, tab.get_by_role("searchbox"), "AIVEC core id is 26")
    expect(tab.locator(".k-log tr")).to_have_count(1)

    follow(tab, named(tab.locator(".k-trail"), "gather"))
    assert chosen(tab) == ["2026-09-14", "ops-910b: gather"]
    assert_fits_a_phone(tab)
    follow(tab, tab.locator("dd div", has_text="frees the block").get_by_role("link"))
    expect(tab.locator(".k-notice")).to_contain_text("does not keep the text of line 17")
    expect(section(tab, "What was read")).to_contain_text("0x12c0c1e00000")

    follow(tab, named(tab.locator(".k-menu"), "Jobs"))
    assert_fits_a_phone(tab)
    follow(tab, section(tab, "Cards").locator("tr", has_text="SoftmaxV2").get_by_role("link", name="5", exact=True))
    assert chosen(tab) == ["2026-09-07", "npu-ci-01"]
    expect(section(tab, "Failures").locator("tbody tr")).to_contain_text(["add", "softmax", "transpose"])
    follow(tab, named(section(tab, "Failures"), "ops-910b"))
    expect(tab.locator(".k-heading")).to_have_text("ops-910b failed")
    assert_fits_a_phone(tab)

    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto((tmp_path / "saved.html").as_uri())
    expect(tab.locator(".k-incident .k-chart svg").first).to_be_visible()
    assert requests == [tab.url]
    assert named(tab, "Read the log").evaluate("link => link.href").startswith(f"{site}lines/?run=2026-09-14")


def test_an_ongoing_fault_is_ongoing_and_a_fixed_one_has_the_commits_of_its_fix(site, tab, lake):
    query = "select left(commit_sha, 10) as sha from runs where run_id in ('2026-09-04', '2026-09-05') order by run_id"
    commits = [row["sha"] for row in kdump("sql", query, "--lake", lake, "--format", "json").json]
    tab.goto(f"{site}?run=2026-09-04")
    follow(tab, named(tab.locator(".k-incidents"), "GatherV2"))
    expect(tab.locator(".k-incident > header")).to_contain_text("Ongoing")
    assert "New" not in tab.locator(".k-incident > header").inner_text()
    follow(tab, named(tab, "Next run"))
    expect(tab.locator(".k-incident > header")).to_contain_text("Fixed")
    expect(section(tab, "What changed when it was fixed").locator("td")).to_have_text(["ops-910b", "commit", *commits])
    follow(tab, named(tab, "Next run"))
    expect(tab.locator(".k-notice")).to_contain_text("2026-09-06 has no incident")
    expect(section(tab, "Runs that have it").locator("tbody tr")).to_have_count(4)


def test_the_address_is_the_whole_view(site, tab):
    tab.goto(f"{site}case/")
    assert chosen(tab) == ["2026-09-14", "ops-910b: gather"]
    named(tab, "Previous run").evaluate("link => link.click()")  # And another run, before that page has come.
    tab.locator("#choose-run a", has_text="2026-09-05").evaluate("link => link.click()")
    tab.wait_for_url(re.compile("run=2026-09-05"))
    assert chosen(tab) == ["2026-09-05", "ops-910b: gather"]
    choose(tab, "case", "910b MATMUL")
    tab.reload()
    assert chosen(tab) == ["2026-09-05", "ops-910b: matmul"]
    expect(named(tab.locator(".k-menu"), "Timing")).to_have_attribute("href", re.compile("run=2026-09-05.*=matmul"))
    tab.go_back()
    assert chosen(tab) == ["2026-09-05", "ops-910b: gather"]
    choose(tab, "run", "2026-01-01")
    expect(tab.locator(".k-notice")).to_contain_text("2026-01-01 has no result or file for “ops-910b: gather”")

    unknown = f"case/?{urlencode({'run': pages.SCRIPT})}"
    assert status_of(site, f"/{unknown}") == 404
    tab.goto(site + unknown)
    expect(tab.locator(".k-notice")).to_contain_text(f"The lake has no run “{pages.SCRIPT}”")


def test_awkward_names_stay_text_and_their_links_work(site, tab):
    tab.goto(f"{site}faults/?{urlencode({'run': pages.AWKWARD_RUN})}")
    assert_fits_a_phone(tab)
    follow(tab, tab.locator(".k-grid td.k-failed a"))
    assert chosen(tab) == [pages.AWKWARD_RUN, pages.IMAGE]
    follow(tab, named(section(tab, "Files"), "plog"))
    expect(tab.locator(".k-log")).to_contain_text(pages.SCRIPT)


def test_queries(site, tab):
    def ask(query):
        submit(tab, tab.get_by_label("Query"), query, "Control+Enter")
        expect(tab.get_by_label("Query")).to_have_value(query)

    def csv(link):
        with tab.expect_download() as download:
            named(section(tab, "Result"), link).click()
        return download.value.suggested_filename, download.value.path().read_text().splitlines()

    tab.goto(f"{site}query/")
    ask("select message, case_name from prints\nwhere run_id = '2026-01-01' order by 1; -- </textarea>")
    expect(section(tab, "Result").locator("td")).to_have_text([pages.SCRIPT, pages.IMAGE, pages.FORMULA, pages.IMAGE])
    assert csv("CSV")[1][2] == f"'{pages.FORMULA},{pages.IMAGE}"
    ask("explain from runs")
    assert len(section(tab, "Plan").locator("pre").inner_text().splitlines()) > 3
    assert_fits_a_phone(tab)
    ask("select outcme from cases")
    expect(tab.locator(".k-notice")).to_have_text("there is no column 'outcme'; the nearest is outcome")
    ask("from range(200000) order by 1 desc")
    expect(tab.locator(".k-notice")).to_contain_text("more than 100,000 rows")
    name, lines = csv("CSV of the first 100,000 rows")
    assert (name, len(lines), lines[1]) == ("kdump-result-first-100000-rows.csv", 100_001, "199999")
    follow(tab, named(section(tab, "Result"), "Next page"))
    expect(section(tab, "Result").locator("td").first).to_have_text("199899")


def test_a_query_in_a_link_from_another_site_waits_for_the_reader(site, tab, tmp_path):
    (tmp_path / "other.html").write_text(f'<a href="{site}query/?q=select+6*7">go</a>')
    tab.goto((tmp_path / "other.html").as_uri())
    follow(tab, named(tab, "go"))
    expect(tab.locator(".k-notice")).to_contain_text("another site")
    expect(section(tab, "Result")).to_have_count(0)
    follow(tab, tab.get_by_role("button", name="Run"))
    expect(section(tab, "Result").locator("td")).to_have_text("42")


def test_pages_that_are_asked_for_together_do_not_mix(site):
    def answer(number):
        return httpx.get(f"{site}query/", params={"q": f"select 1000 + {number}"}, trust_env=False, timeout=120).text

    with ThreadPoolExecutor(3) as pool:
        assert all(f">{1000 + number}</td>" in text for number, text in enumerate(pool.map(answer, range(4))))


def test_it_answers_only_its_own_pages(site):
    assert status_of(site, Origin=site.rstrip("/")) == 200
    assert status_of(site, Origin="http://elsewhere.test") == 403
    assert status_of(site, Host="elsewhere.test") == 400
    assert status_of(site, Sec_Fetch_Site="same-site", Sec_Fetch_Dest="image") == 403
    assert status_of(site, "/nothing/") == 404


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A red series with many failures, a green one that ran later, a known issue, and a folder for notebooks."""
    root = tmp_path_factory.mktemp("team")
    words = ["".join("ghijklmnop"[int(digit)] for digit in f"{number:03}") for number in range(FAILURE_COUNT)]
    for run, suite in (("01 red", "red"), ("02 red", "red"), ("01 green", "green"), ("03 green", "green")):
        (folder := root / "runs" / f"2026-05-{run}").mkdir(parents=True)
        (folder / "run.toml").write_text(f"suite = '{suite}'")
        outcome = "failed" if run == "02 red" else "passed"
        tests = [results.Result(f"test_{word}", outcome, message=f"KeyError: no {word}") for word in words]
        (folder / "junit.xml").write_text(results.junit(tests))
    ingest(sorted((root / "runs").iterdir()), root / "lake", jobs=1)
    (root / "lake/known_issues.toml").write_text('[[issue]]\ncase = "*test_ggg"\nreason = "being mended"\n')
    (root / "lake/owners.toml").write_text('[[owner]]\nname = "Li Wei"\n')
    (root / "own").mkdir()
    with pages.dashboard("--lake", root / "lake", "--notebooks", root / "own") as (_, address):
        yield address, root / "own"


def test_the_red_series_is_first_and_every_long_list_has_pages(served, tab):
    tab.goto(served[0])
    expect(tab.locator(".k-series > li")).to_contain_text([re.compile("Fails.*red", re.DOTALL), "green"])
    expect(section(tab, "Known issues").locator("li").last).to_contain_text(re.compile("Known.*mended", re.DOTALL))
    expect(tab.locator("#incidents .k-count")).to_have_text(f"1–25 of {FAILURE_COUNT - 1}")
    expect(tab.locator("#cases .k-count")).to_have_text(f"1–25 of {FAILURE_COUNT}")
    expect(section(tab, "Incidents").locator(".k-owner").first).to_have_text("Li Wei")
    submit(tab, tab.locator("#incidents").get_by_role("searchbox"), "test_kkp")
    expect(section(tab, "Incidents").locator(".k-title")).to_contain_text(["kkp"])
    expect(tab.locator(".k-series > li")).to_have_count(2)

    follow(tab, named(section(tab, "Known issues").locator("p"), "test_ggg"))
    expect(tab.locator(".k-grid td").last).to_have_class("k-known")

    tab.goto(f"{served[0]}faults/?run=2026-05-02+red&diagnoses.from=9999")
    expect(tab.locator("#diagnoses .k-count")).to_have_text(f"441–450 of {FAILURE_COUNT}")
    expect(tab.locator(".k-diagnosis")).to_have_count(10)

    follow(tab, named(tab.locator(".k-menu"), "Cases"))
    expect(tab.locator("#choose-case .k-count")).to_contain_text(f"400 of {FAILURE_COUNT}")
    choose(tab, "case", "kkp")
    expect(tab.locator("#choose-case li a")).to_have_text([re.compile("test_kkp")])
    expect(tab.locator("#choose-case li a")).to_be_visible()


def test_a_changed_copy_is_served_and_its_mistake_is_shown(served, tab):
    address, own = served
    [cell] = blocks(pages.NIGHTLIES.parents[1] / "docs/dashboard.md", "python")
    head = "@app.cell\n".join((NOTEBOOKS / "jobs.py").read_text(encoding="utf-8").split("@app.cell\n")[:3])
    notebook = head + "@app.cell\ndef _(view):\n" + "".join(f"    {line}\n" for line in cell.splitlines())
    (own / "slowest.py").write_text(notebook, encoding="utf-8")
    tab.goto(f"{address}slowest/")
    expect(section(tab, "Slowest cases").locator("tbody tr")).to_have_count(25)
    (own / "slowest.py").write_text(notebook.replace("view.tonight", "view.tonite"), encoding="utf-8")
    follow(tab, named(tab.locator(".k-menu"), "slowest"))
    expect(tab.locator(".k-notice")).to_contain_text(re.compile("slowest.py failed: AttributeError.*tonite"))


def test_a_slow_page_says_that_it_is_coming(served, tab):
    address, own = served
    waits = f"import os, time\nwhile not os.path.exists({str(own / 'go')!r}):\n    time.sleep(0.05)\n"
    (own / "slow.py").write_text(waits + "import marimo\napp = marimo.App()\n" + SLOW_CELLS, encoding="utf-8")
    tab.goto(f"{address}slow/", wait_until="commit")
    expect(tab.get_by_role("status")).to_contain_text("working on this page")
    (own / "go").touch()
    expect(tab.locator("main")).to_contain_text("At last")
    expect(tab.locator("#working")).to_be_hidden()
    assert tab.title() == "slow · kdump"


def test_an_open_page_says_that_the_server_has_stopped(tab, tmp_path):
    with pages.dashboard("--lake", tmp_path) as (process, address), tab.expect_response("**/alive"):
        tab.goto(address)
        expect(tab.get_by_text("The lake holds no runs")).to_be_visible()
        expect(tab.locator("#stopped")).to_be_hidden()
    expect(tab.locator("#stopped")).to_be_visible()
    assert process.returncode == 0


def test_edit_opens_copies_and_keeps_those_that_exist(lake, tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks" / "memory.py").write_text("# mine")
    with pages.dashboard("--lake", lake, "--edit", cwd=tmp_path) as (_, address):
        assert "access_token=" in address
    copies = {path.stem: path.read_text(encoding="utf-8") for path in (tmp_path / "notebooks").glob("*.py")}
    shipped = {name: (NOTEBOOKS / f"{name}.py").read_text(encoding="utf-8") for name in PAGES}
    assert copies == shipped | {"memory": "# mine"}


def test_a_busy_port_or_a_missing_lake_gets_one_line(lake, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        refused = kdump("dashboard", "--lake", lake, "--port", busy.getsockname()[1])
    assert (refused.status, "choose another --port" in refused.err) == (2, True)
    missing = kdump("dashboard", "--lake", tmp_path / "none")
    assert (missing.status, "there is no lake" in missing.err) == (2, True)
