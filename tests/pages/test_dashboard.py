"""The served pages, in a browser."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kdump_etl.output.dashboard import NOTEBOOKS, PAGES
from support import pages
from support.cli import kdump


@pytest.fixture(scope="module")
def address(lake):
    with pages.dashboard("--lake", lake) as (process, address):
        yield address
    assert process.returncode == 0


def follow(tab, title, *texts, charts):
    tab.locator(".k-menu").get_by_text(title).click()
    for text in texts:
        expect(tab.get_by_text(text).first).to_be_visible()
    expect(tab.locator(".vega-embed canvas, .vega-embed svg.marks")).to_have_count(charts)


def status_of(address, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=60)
    connection.request("GET", f"/?{parts.query}", headers=headers)
    return connection.getresponse().status


def test_the_menu_leads_through_the_story(address, tab):
    tab.goto(address)
    expect(tab.locator(".k-verdict")).to_contain_text("6 new regressions")
    expect(tab.locator(".k-card svg")).to_have_count(7)
    tab.get_by_placeholder("Filter cases").fill("910b: MAT")
    tab.keyboard.press("Enter")
    expect(tab.locator(".k-grid tbody th")).to_have_text(["ops-910b: matmul"])
    follow(tab, "Faults", "used freed memory", "Add, SoftmaxV2, Transpose", charts=1)
    follow(tab, "Tensors", "block0/gelu", "Error map", charts=4)
    follow(tab, "Timing", "Slowest core", charts=2)
    follow(tab, "Memory", "Never freed", "plog-", charts=2)

    tab.locator("select").first.select_option("2026-09-02")
    expect(tab.get_by_text("Every block was freed.")).to_be_visible()
    expect(tab.locator(".k-menu").get_by_text("Timing")).to_have_attribute("href", "/timing/?run=2026-09-02")


def test_what_a_query_returns_stays_text_on_the_page_and_in_its_csv(address, tab):
    tab.goto(f"{address}query/")
    tab.locator(".cm-content").fill("select message, case_name from prints where run_id = '2026-01-01' order by 1")
    tab.wait_for_timeout(500)  # The editor passes its text on after a pause.
    tab.get_by_role("button", name="Run").click()
    cells = [pages.SCRIPT, pages.IMAGE, pages.FORMULA, pages.IMAGE]
    expect(tab.locator(".k-table").first.locator("td")).to_have_text(cells)
    with tab.expect_download() as download:
        tab.get_by_text("CSV", exact=True).click()
    assert download.value.path().read_text().splitlines()[2] == f"'{pages.FORMULA},{pages.IMAGE}"


def test_it_answers_only_its_own_pages(address):
    assert status_of(address, Origin=address.rstrip("/")) == 200
    assert status_of(address, Origin="http://elsewhere.test") == 403
    assert status_of(address, Host="elsewhere.test") == 400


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
