import pytest

from support.github import GitHubStandIn


@pytest.fixture
def github(monkeypatch):
    with GitHubStandIn() as server:
        monkeypatch.delenv("GH_TOKEN", raising=False)
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server
