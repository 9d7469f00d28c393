"""Fixtures of a lake in a bucket."""

import os
from uuid import uuid4

import pytest

from kdump_etl.lake.layout import Layout
from support import buckets


@pytest.fixture(scope="session")
def s3_port(tmp_path_factory):
    if not buckets.weed():
        pytest.skip("SeaweedFS (`weed`) is not on the PATH")
    with buckets.seaweed(tmp_path_factory.mktemp("seaweed")) as port:
        yield port


@pytest.fixture
def proxy(s3_port, tmp_path, monkeypatch):
    """Every `AWS_*` variable points at it."""
    with buckets.Proxy(s3_port) as proxy:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in buckets.variables(proxy.port, tmp_path / "cache").items():
            monkeypatch.setenv(name, value)
        yield proxy


@pytest.fixture
def bucket(proxy):
    """The address of a lake that does not exist yet."""
    return f"s3://{buckets.BUCKET}/team 甲/{uuid4().hex}"


@pytest.fixture
def new_machine(bucket, tmp_path, monkeypatch):
    """Go on with an empty cache and no locks. Gives the lake as that machine sees it."""

    def move():
        monkeypatch.setenv("KDUMP_CACHE", str(tmp_path / f"cache-{uuid4().hex}"))
        return Layout(bucket)

    return move
