"""An installed copy has all that the checkout has."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
INSTALLED_AS = {"kdump_etl": "kdump_etl", "pipelines": "kdump_etl/pipelines", "sql": "kdump_etl/sql"}


def test_a_wheel_holds_every_source_file_and_works_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    for folder in INSTALLED_AS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", "__marimo__"))
    expected = {
        f"{package}/{path.relative_to(source / folder)}"
        for folder, package in INSTALLED_AS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(tmp_path / "site")
    use = (
        "import sys, kdump_etl.sql; kdump_etl.ingest(sys.argv[1], 'lake');"
        "print(kdump_etl.sql.__file__, kdump_etl.Lake('lake').sql('select count(*) from faults').fetchall())"
    )
    command = [sys.executable, "-c", use, ROOT / "data/nightlies/2026-09-14"]
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    said = subprocess.run(command, cwd=tmp_path, env=env, check=True, capture_output=True, text=True).stdout
    assert said == f"{tmp_path}/site/kdump_etl/sql/__init__.py [(1,)]\n"
