import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["support.bucket_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real samples beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "samples").is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{folder} is missing")
        pytest.skip("the real samples are not beside this checkout")
    return folder
