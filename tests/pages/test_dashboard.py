"""The served pages, in a browser."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from kdump_etl.output.dashboard import NOTEBOOKS, PAGES
from support import pages
from support.cli import kdump


@pytest.fixture(scope="module")
def address(lake):
    with pages.dashboard("--lake", lake) as (process, address):
        yield address
    assert process.returncode == 0


def status_of(address, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=60)
    connection.request("GET", f"/?{parts.query}", headers=headers)
    return connection.getresponse().status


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
