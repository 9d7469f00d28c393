"""The list of packages. Discovery in pyproject.toml cannot follow its `package-dir` mapping."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["kdump_etl*"]), "kdump_etl.pipelines", "kdump_etl.sql"])
