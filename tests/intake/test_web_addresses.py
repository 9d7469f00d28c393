import pytest

from kdump_etl.facts import checked


@pytest.mark.parametrize(
    "given",
    [
        "https://git.example.com/team/ops/",
        "https://ci-token:p@ss@git.example.com/team/ops.git",
        "git@git.example.com:team/ops.git",
        "ssh://git@git.example.com:2222/team/ops.git",
    ],
)
def test_a_repository_is_stored_as_its_web_address_with_no_secret(given):
    assert checked("repository", given) == "https://git.example.com/team/ops"
