"""Our reading against what the installed pytest really writes."""

import os
import subprocess
import sys

import pytest

from support.outcomes import codes, outcomes

SUITE = """
import pytest

def test_ok(): print("FAILED\\nto warm up", end="")

@pytest.mark.parametrize("x", ["a b", "c] [d - e", "f::g"])
def test_odd(x): print("[INFO] got", [x]); assert "c" not in x

@pytest.mark.xfail(reason="known")
def test_expected(): assert 0

@pytest.mark.skip(reason="no card")
def test_skip(): pass

@pytest.fixture
def up(): raise RuntimeError("up")

@pytest.fixture
def down():
    yield
    raise RuntimeError("down")

class TestCard:
    def test_up(self, up): pass
    def test_down(self, down): pass
    def test_both(self, down): assert 0
"""
EXPECTED = {
    f"ops/test_a.py::{name}": [outcome]
    for name, outcome in {
        "test_ok": "passed",
        "test_odd[a b]": "passed",
        "test_odd[c] [d - e]": "failed",
        "test_odd[f::g]": "passed",
        "test_expected": "skipped",
        "test_skip": "skipped",
        "TestCard::test_up": "error",
        "TestCard::test_down": "error",
        "TestCard::test_both": "failed",
    }.items()
}


def run(folder, source, *options):
    (folder / "ops").mkdir()
    (folder / "ops/test_a.py").write_text(source)
    command = [sys.executable, "-m", "pytest", "--rootdir=.", "--junitxml=report.xml", *options]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
    return subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


@pytest.mark.parametrize("options", ["-v -rA --durations=0", "-sv --color=yes", "-v -p xdist.plugin -n1"])
def test_console_and_report_agree(tmp_path, options):
    console = run(tmp_path, SUITE, *options.split())
    assert outcomes(console) == EXPECTED
    assert outcomes((tmp_path / "report.xml").read_bytes()) == EXPECTED
    assert codes(console) == []


def test_quiet_console_names_only_failures(tmp_path):
    console = run(tmp_path, SUITE, "-q")
    assert outcomes(console) == {name: found for name, found in EXPECTED.items() if found[0] in ("failed", "error")}
    assert codes(console) == ["unnamed_tests"]


def test_module_that_cannot_be_collected(tmp_path):
    console = run(tmp_path, "import not_installed", "-v")
    assert outcomes(console) == outcomes((tmp_path / "report.xml").read_bytes()) == {"ops/test_a.py": ["error"]}


def test_session_that_dies(tmp_path):
    console = run(tmp_path, "import os\ndef test_a(): pass\ndef test_b(): os._exit(9)\ndef test_c(): pass", "-v")
    assert outcomes(console) == {"ops/test_a.py::test_a": ["passed"], "ops/test_a.py::test_b": ["error"]}
    assert codes(console) == ["unfinished_session"]


def test_interrupted_test_did_not_pass(tmp_path):
    console = run(tmp_path, "def test_a(): pass\ndef test_b(): raise KeyboardInterrupt", "-v")
    assert outcomes(console) == {"ops/test_a.py::test_a": ["passed"], "ops/test_a.py::test_b": ["error"]}
    assert codes((tmp_path / "report.xml").read_bytes()) == []


def test_listing_tests_runs_none(tmp_path):
    assert outcomes(run(tmp_path, SUITE, "--collect-only", "-q")) == {}
