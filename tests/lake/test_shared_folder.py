import os
import stat

import pytest

from kdump_etl import ingest
from support.cli import kdump
from support.runs import small_run, write


@pytest.fixture(autouse=True)
def private_umask():
    before = os.umask(0o077)
    yield
    os.umask(before)


def rights(lake):
    return {(path.is_dir(), stat.S_IMODE(path.stat().st_mode) & 0o1077) for path in lake.rglob("*")}


@pytest.mark.parametrize(("mode", "lake", "wanted"), [(0o2770, "lake", 0o070), (0o770, "", 0o070), (0o1777, "", 0o077)])
def test_all_that_is_written_in_a_shared_folder_is_the_teams(tmp_path, mode, lake, wanted):
    write(tmp_path / "team", {}).chmod(mode)
    ingest(write(tmp_path / "night", small_run()), tmp_path / "team" / lake)
    kdump("runs", "--lake", tmp_path / "team" / lake)
    assert rights(tmp_path / "team") == {(True, wanted), (False, wanted & 0o066)}


@pytest.mark.parametrize("mode", [0o755, 0o1777])
def test_a_lake_made_elsewhere_is_as_private_as_the_umask_says(tmp_path, mode):
    write(tmp_path / "place", {}).chmod(mode)
    ingest(write(tmp_path / "night", small_run()), tmp_path / "place/lake")
    assert rights(tmp_path / "place") == {(True, 0), (False, 0)}
