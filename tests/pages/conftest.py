import fcntl
import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from kdump_etl import ingest
from support.pages import NIGHTLIES, dashboard, write_awkward_runs


@pytest.fixture(scope="session")
def lake(tmp_path_factory, worker_id):
    """The sample nights, and an earlier series of two runs with awkward names.

    Parallel workers share it, and so the conclusions that it stores.
    """
    own = tmp_path_factory.getbasetemp()
    root = (own if worker_id == "master" else own.parent) / "sample-pages"
    with root.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            ingest([*sorted(NIGHTLIES.iterdir()), *write_awkward_runs(root)], root / "lake", jobs=1)
    return root / "lake"


@pytest.fixture(scope="session")
def site(lake):
    """The address of a dashboard on that lake, which ends in a slash."""
    with dashboard("--lake", lake) as (process, address):
        yield address
    assert process.returncode == 0


@pytest.fixture(scope="module")
def browser():
    """A browser that can resolve no name. It lives for one module, since Playwright occupies the event loop."""
    chromium = shutil.which("chromium")
    if not chromium:
        if os.environ.get("CI"):
            pytest.fail("chromium is not on PATH")
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[offline]).new_context()


@pytest.fixture
def tab(browser):
    """A page that must never ask for anything beyond this machine, nor run or load what the inputs say."""
    page = browser.new_page()
    page.set_default_timeout(120_000)
    addresses, errors = [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("websocket", lambda socket: addresses.append(socket.url))
    page.on("pageerror", errors.append)
    yield page
    assert page.evaluate("window.ran") is None
    page.close()
    assert not [
        url for url in addresses if urlsplit(url).hostname not in (None, "127.0.0.1") or url.endswith("missing")
    ]
    assert not errors
